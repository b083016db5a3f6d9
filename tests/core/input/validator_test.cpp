// Readers that know nothing of the validator, as users' components do not.
#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test {
namespace {

using Lines = std::vector<std::string>;

/// The faults of a block <b>, whose content starts on line 1.
Lines faults_of(const std::string& content, const std::function<void(const Input&)>& read) {
  const Document document = document_of("<b>" + content + "</b>");
  Lines lines;
  try {
    document.validate([&](Validator& validator) {
      if (validator.section([&] { read(document.root().child("b")); }) >= Doubt::structure) {
        validator.pass_over("b");
      }
    });
  } catch (const InputError& error) {
    std::istringstream text(error.what());
    for (std::string line; std::getline(text, line);) lines.push_back(line);
  }
  return lines;
}

testing::AssertionResult are_just(const Lines& faults, const Lines& parts) {
  if (faults.size() != parts.size())
    return testing::AssertionFailure() << testing::PrintToString(faults);
  for (std::size_t n = 0; n < parts.size(); ++n) {
    if (auto result = mentions(faults[n], {parts[n]}); !result) return result;
  }
  return testing::AssertionSuccess();
}

void read_range(const Input& block) {
  const auto low = block.get<double>("t_min");
  if (block.get<double>("t_max") <= low)
    block.child("t_max").fail("the range is empty", "Widen it");
  block.get("points", 10);
}

void read_law(const Input& block) {
  block.get<double>(block.choice("law", {"linear", "power"}) == "linear" ? "slope" : "exponent");
  block.get<double>("scale");
}

TEST(Validator, ReadsASoundInputOnce) {
  int readings = 0;
  EXPECT_EQ(faults_of("<a>1</a>", [&](const Input& block) { readings += block.get<int>("a"); }),
            Lines{});
  EXPECT_EQ(readings, 1);
}

TEST(Validator, ListsTheFaultsOfABlockInTheOrderOfTheFile) {
  EXPECT_TRUE(are_just(
      faults_of("<points>1.5</points>\n<colour>1</colour>\n<t_max>0,5</t_max>\n<t_min>0</"
                "t_min>\n<t_min>0</t_min>",
                read_range),
      {"1: <points> cannot be '1.5'",
       "2: <colour> is unknown in <b>. Remove it, or use one of: points, t_max, t_min",
       "3: <t_max> cannot be '0,5', which has a decimal comma", "5: <t_min> is given twice"}));
}

TEST(Validator, ComparesWhatWasMeantButNotWhatWasGuessed) {
  EXPECT_TRUE(are_just(faults_of("<t_min>0,7</t_min><t_max>0.5</t_max>", read_range),
                       {"decimal comma", "the range is empty"}));
  EXPECT_TRUE(are_just(faults_of("<t_min>low</t_min><t_max>0.5</t_max><points/>", read_range),
                       {"'low'", "<points> is empty"}));
}

TEST(Validator, TellsAMisspeltTagFromAMissingOne) {
  EXPECT_TRUE(are_just(faults_of("<t_max>2</t_max>", read_range), {"<t_min> is missing"}));
  EXPECT_TRUE(are_just(faults_of("<tmin>x</tmin><t_max>2</t_max>", read_range),
                       {"<tmin> is unknown in <b>. Did you mean 't_min'? That is missing", "'x'"}));
}

TEST(Validator, ABadChoiceHidesOnlyWhatDependsOnIt) {
  EXPECT_TRUE(are_just(faults_of("<law>cubic</law><exponent>3</exponent><colour/>", read_law),
                       {"<scale> is missing", "'cubic'", "<colour> is unknown"}));
  EXPECT_TRUE(
      are_just(faults_of("<law>cubic</law><exponent>0,5</exponent><scale>1</scale>", read_law),
               {"'cubic'", "decimal comma"}));
  EXPECT_TRUE(are_just(faults_of("<law>powr</law><scale>1</scale>", read_law),
                       {"<exponent> is missing", "Did you mean 'power'"}));
}

TEST(Validator, AReaderThatCannotGoOnLeavesNoFalseFault) {
  const auto read_table = [](const Input& block) {
    if (block.get<std::string>("file") != "table") throw std::runtime_error("no such file");
    block.get<int>("column");
  };
  EXPECT_TRUE(are_just(faults_of("<file/><column>1</column>", read_table), {"<file> is empty"}));
  EXPECT_TRUE(are_just(faults_of("<flie>table</flie><column>1</column>", read_table), {"'file'"}));
  EXPECT_THROW(faults_of("<file>other</file>", read_table), std::runtime_error);
}

TEST(Validator, AFloodOfFaultsIsCutShort) {
  std::string flood;
  for (int n = 0; n < 1000; ++n) flood += "<a>x</a>";
  const Lines faults = faults_of(flood + flood, [](const Input&) {});
  ASSERT_EQ(faults.size(), 101U);
  EXPECT_TRUE(mentions(faults.back(), {"more errors"}));
}

}  // namespace
}  // namespace selvage::test
