#include <nlohmann/json.hpp>

#include "core/input/document.hpp"
#include "tests/support/workspace.hpp"

namespace selvage::test {
namespace {

TEST(UsersText, StaysTextInEveryFormat) {
  const std::string component = "it's \"odd\" <&>";
  const std::string field = R"(a,"b"\)";
  const std::string replaced = "\xef\xbf\xbd";
  const std::string task = "say \"a\\b\"\n&lt; " + replaced + '\x01';
  const Workspace workspace("awkward");
  workspace.write("in \"1\"\xe9.ups", contents_of(shipped_input("diffusion")));
  workspace.simulate("in \"1\"\xe9.ups",
                     {"SimulationComponent/@type=" + component, "Awkward/flux=0",
                      "Grid/Level/Box/resolution=4 4 4", "DataArchiver/save/@label=" + field,
                      "Meta/title=</title> & \xe9\x02"},
                     1, {"--report", "r.json", "--trace", "t.json", "--graph", "g.dot"});

  const auto report = nlohmann::json::parse(workspace.read("r.json"));
  EXPECT_EQ(report.at("component"), component);
  EXPECT_TRUE(report.at("task_seconds").contains(task)) << report;
  const auto trace = nlohmann::json::parse(workspace.read("t.json"));
  const auto& events = trace.at("traceEvents");
  EXPECT_TRUE(std::any_of(events.begin(), events.end(),
                          [&](const auto& event) { return event.at("name") == task; }));
  EXPECT_TRUE(mentions(workspace.read("g.dot"),
                       {R"([label="say \"a\\b\"\n&amp;lt; )" + replaced + replaced + "\","}));
  EXPECT_TRUE(workspace.csv(field).starts_with("i,j,k,\"a,\"\"b\"\"\\\"\n"));

  const Document written(workspace.path() / "out/input.xml");
  EXPECT_EQ(written.root().child("SimulationComponent").get<std::string>("@type"), component);
  EXPECT_EQ(written.root().child("Meta").get<std::string>("title"),
            "</title> & " + replaced + replaced);
}

TEST(UsersText, NamesNoFileThatIsThenLoaded) {
  const Workspace workspace;
  workspace.write("value", "secret");
  workspace.write("a.dtd", "<!ENTITY e 'secret'><!ATTLIST a b CDATA 'secret'>");
  const auto read = [&](const std::string& doctype, const std::string& body) {
    workspace.write("in.ups", "<!DOCTYPE Uintah_specification " + doctype +
                                  ">\n<Uintah_specification>" + body + "</Uintah_specification>");
    try {
      return Document(workspace.path() / "in.ups").to_xml();
    } catch (const InputError& error) {
      return std::string(error.what());
    }
  };
  const std::string dtd = "SYSTEM 'file://" + (workspace.path() / "a.dtd").string() + "'";
  const std::string value = "SYSTEM 'file://" + (workspace.path() / "value").string() + "'";
  for (const auto& [result, part] : std::vector<std::pair<std::string, std::string>>{
           {read("[<!ENTITY e " + value + ">]", "<a>&e;</a>"),
            "in.ups:2: the entity &e; is not expanded"},
           {read(dtd, "<a>&e;</a>"), "in.ups:2: the entity &e; is not expanded"},
           {read(dtd, "<a b='1&e;'/>"), "in.ups:2: the entity &e; is not expanded"},
           {read(dtd, "<a/>"), "<a/>"},
           {read("[<!ENTITY % p " + dtd + "> %p;]", "<a>&e;</a>"), "in.ups:2"},
           {read("", "<include href='file://" + (workspace.path() / "value").string() + "'/>"),
            "cannot read"}}) {
    EXPECT_TRUE(mentions(result, {part}));
    EXPECT_FALSE(mentions(result, {"secret"}));
  }
}

}  // namespace
}  // namespace selvage::test
