#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test {
namespace {

template <class T>
T parsed(const std::string& text) {
  return document_of("<a>" + text + "</a>").root().get<T>("a");
}

template <class T>
void expect_refused(const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    EXPECT_TRUE(refuses([&] { parsed<T>(text); }, {"in.ups:1", "<a>", "Give it"})) << text;
  }
}

TEST(Values, RealsAreReadAsPeopleTypeThem) {
  const std::map<std::string, double> cases{{"1.", 1},
                                            {"1.e-6", 1e-6},
                                            {".5", 0.5},
                                            {"-.35", -0.35},
                                            {"1.d-3", 1e-3},
                                            {"2D+2", 200},
                                            {"1<!-- c -->.5", 1.5},
                                            {"+20.e-3", 0.02},
                                            {"8.33E6", 8.33e6},
                                            {"05.0e-3", 5e-3},
                                            {"\n\t 7 \r\n", 7}};
  for (const auto& [text, value] : cases) EXPECT_EQ(parsed<double>(text), value) << text;
}

TEST(Values, AreTakenWholeOrRefused) {
  expect_refused<double>({"", "1,5", "1.5x", "1.2.3", "1 2", "nan", "inf", "1e999", "1/3", "+-1"});
  expect_refused<int>({"1.5", "2147483648", "ten", "1 0"});
  expect_refused<bool>({"maybe", "2"});
  expect_refused<Vec3>({"[1,2]", "[1,2,3,4]", "[1,,3]", "[0,5 1]", "[1,2,z]"});
  expect_refused<Int3>({"[1,2,3.5]"});
}

TEST(Values, IntegersAreDecimalAndMayBeWide) {
  EXPECT_EQ(parsed<int>("010"), 10);
  EXPECT_EQ(parsed<int>("1e3"), 1000);
  EXPECT_EQ(parsed<Int3>("1.d1 2. +3"), (Int3{10, 2, 3}));
  EXPECT_EQ(parsed<std::int64_t>("5000000000"), 5'000'000'000);
}

TEST(Values, BooleansMayHaveCapitals) {
  EXPECT_TRUE(parsed<bool>("True"));
  EXPECT_FALSE(parsed<bool>(" FALSE "));
}

TEST(Values, ADecimalCommaIsNamed) {
  EXPECT_TRUE(refuses([] { parsed<double>("-1,5e-3"); }, {"decimal comma"}));
  for (const char* text : {"[0,5 1 1]", "[0,5, 1, 1]", "0,5;1,5;2"}) {
    EXPECT_TRUE(refuses([&] { parsed<Vec3>(text); }, {"decimal comma"})) << text;
  }
  const Document document = document_of("<a>0,5, 1,5</a><b>0,5,1</b><c>0, 5</c>");
  for (const char* name : {"a", "b", "c"}) document.root().get<std::vector<double>>(name);
  ASSERT_EQ(document.notices().size(), 1U);
  EXPECT_TRUE(mentions(document.notices()[0], {"'0,5, 1,5' is read as 4 numbers"}));
}

TEST(Values, ListsTakeCommasOrBlanks) {
  for (const char* text : {"[1, 2.5,3]", "1,2.5,3", "[1 2.5 3]", "1 2.5\n3"}) {
    EXPECT_EQ(parsed<Vec3>(text), (Vec3{1, 2.5, 3})) << text;
  }
}

TEST(Input, GivesDefaultsAttributesAndFlags) {
  const Document document = document_of(R"(<b n=" 3 "><on/><off>false</off></b>)");
  const Input block = document.root().child("b");
  EXPECT_EQ(block.get<int>("@n"), 3);
  EXPECT_EQ(block.get("absent", 7), 7);
  EXPECT_TRUE(block.flag("on"));
  EXPECT_FALSE(block.flag("off"));
  EXPECT_FALSE(block.flag("absent"));
}

TEST(Input, NamesTheLineOfAFault) {
  const Document document =
      document_of("<b>\n<twice>1</twice>\n<twice>2</twice>\n<radis>1</radis>\n<n>-1</n></b>");
  const Input block = document.root().child("b");
  EXPECT_TRUE(refuses([&] { block.get<int>("twice"); }, {"in.ups:3", "first at in.ups:2"}));
  EXPECT_TRUE(refuses([&] { block.get<int>("radius"); }, {"in.ups:1", "<radius> is missing"}));
  EXPECT_TRUE(refuses([&] { block.non_negative<int>("n"); }, {"in.ups:5", "negative"}));
  EXPECT_TRUE(refuses([&] { block.get<int>("depth"); }, {"in.ups:1", "Add it to <b>"}));
}

TEST(Input, AChoiceListsTheAlternatives) {
  const Document document = document_of("<a>rk4</a><b>Eular</b>");
  EXPECT_EQ(document.root().choice("a", {"Euler", "RK4"}), "RK4");
  EXPECT_TRUE(refuses([&] { document.root().choice("b", {"Euler", "RK4"}); },
                      {"Did you mean 'Euler'", "Euler, RK4"}));
}

TEST(Document, RefusesAllThatNobodyRead) {
  const Document document = document_of("<b x='1'>\n<delta>1</delta>\n</b><c>stray</c>");
  document.root().child("b").find<double>("delt");
  document.root().child("c");
  EXPECT_TRUE(refuses([&] { refuse_unread(document); },
                      {"attribute 'x'", "in.ups:2: <delta>", "Did you mean 'delt'", "'stray'"}));
}

TEST(Document, AnIgnoredElementLeavesOneNotice) {
  const Document document = document_of("<b x='1'><c>2</c></b>");
  document.root().ignore("b", "of reasons");
  document.root().ignore("b", "of reasons");
  refuse_unread(document);
  EXPECT_EQ(document.notices(),
            std::vector<std::string>{"in.ups:1: <b> has no effect: of reasons."});
}

TEST(Document, OverridesChangeAddAndRemove) {
  Document document = document_of("<b t='x'><c>1</c><c>2</c><d>3</d></b>");
  for (const char* change : {"b/c[2]=5", "b/@t=y<", "b/e/f=6", "b/d="}) document.set(change);
  const Document reread = read_files({{"in.ups", document.to_xml()}});
  const Input block = reread.root().child("b");
  EXPECT_EQ(block.children("c")[0].value<int>(), 1);
  EXPECT_EQ(block.children("c")[1].value<int>(), 5);
  EXPECT_EQ(block.get<std::string>("@t"), "y<");
  EXPECT_EQ(block.child("e").get<int>("f"), 6);
  EXPECT_FALSE(block.find_child("d"));
}

TEST(Document, RefusesUnclearOverrides) {
  for (const std::string change : {"b/c=1", "b/c[4]=1", "b", "b//c=1", "b/none=", "b/@t/u=1"}) {
    Document document = document_of("<b t='x'><c>1</c><c>2</c></b>");
    EXPECT_TRUE(refuses([&] { document.set(change); }, {"--set " + change}));
  }
}

}  // namespace
}  // namespace selvage::test
