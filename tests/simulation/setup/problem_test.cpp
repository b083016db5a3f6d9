#include <regex>

#include "tests/support/problems.hpp"

namespace selvage::test {
namespace {

/// Replaces each `from`, and should give one line that has `part`.
struct Slip {
  std::string from;
  std::string to;
  std::string part;
};

Verdict verdict_on_text(const std::string& text, const Problem::Context& context = {}) {
  return verdict_on(
      "in.ups", [&](const std::filesystem::path&, std::size_t) { return text; }, context);
}

std::string with_slips(const std::string& input, const std::vector<Slip>& slips) {
  std::string text = contents_of(shipped_input(input));
  for (const Slip& slip : slips) {
    EXPECT_TRUE(mentions(text, {slip.from}));
    for (auto at = text.find(slip.from); at != std::string::npos;
         at = text.find(slip.from, at + slip.to.size())) {
      text.replace(at, slip.from.size(), slip.to);
    }
  }
  return text;
}

void expect_a_line_each(const Arguments& lines, const std::vector<Slip>& slips) {
  const std::string all = testing::PrintToString(lines);
  ASSERT_EQ(lines.size(), slips.size()) << all;
  for (std::size_t n = 0; n < slips.size(); ++n)
    EXPECT_TRUE(mentions(lines[n], {slips[n].part})) << all;
}

void expect_faults(const std::string& input, const std::vector<Slip>& slips) {
  expect_a_line_each(verdict_on_text(with_slips(input, slips)).faults, slips);
}

TEST(Faults, AnyMixGivesOneLineForEach) {
  const std::vector<Slip> slips{
      {"\"diffusion\"", "\"difusion\"",
       ":7: the component 'difusion' is not supported. Did you mean 'diffusion'"},
      {"initTime>", "inittime>",
       ":10: <inittime> is unknown in <Time>. Did you mean 'initTime'? That is missing"},
      {">0.02<", ">0,02<", ":11: <maxTime> cannot be '0,02', which has a decimal comma"},
      {">true<", ">yes<", ":12: <end_at_max_time_exactly> cannot be 'yes'"},
      {"</delt_max>", "</delt_max><delt_max>2</delt_max>", ":14: <delt_max> is given twice"},
      {"</Time>", "<colour/></Time>", ":16: <colour> is unknown in <Time>"},
      {"outputInterval>", "outputIntervall>", ":20: <outputIntervall> is unknown"},
      {"\"temperature\"", "\"temprature\"",
       ":22: diffusion computes no 'temprature'. Did you mean 'temperature'"},
      {"</DataArchiver>", "<save label='temperature' levels='1-3'/></DataArchiver>",
       ":23: 'temperature' is saved for no level that exists"},
      {">1</diffusivity>", ">1,5</diffusivity>", ":26: <diffusivity> cannot be '1,5'"},
      {"</diffusivity>", "</diffusivity><delt>-1</delt>", ":26: <delt> is negative"},
      {"<Grid>", "<AMR type='StaticGridML'><ICE/></AMR><Grid>", ":29: <ICE> asks for refinement"},

      {"<Grid>", "<MPM><a/></MPM><Grid>", ":29: <MPM> asks for the material point method"},
      {"[1, 1, 1]", "[1,0; 1; 1]",
       ":33: <upper> cannot be '[1,0; 1; 1]', which has a decimal comma"},
      {"[64, 64, 64]", "[64, 64]", ":34: <resolution> cannot be"},
      {"patches>", "pathces>", ":35: <pathces> is unknown in <Box>. Did you mean 'patches'"},
      {"</Grid>",
       "<BoundaryConditions><Face side='x-'><BCType id='0' label='Temperature' "
       "var='symmetry'/></Face>"
       "</BoundaryConditions></Grid>",
       ":38: the label 'Temperature' is unknown. Did you mean 'temperature'"}};
  expect_faults("diffusion", slips);
  for (const Slip& slip : slips) expect_faults("diffusion", {slip});
  Dice dice(1);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<Slip> some = slips;
    std::erase_if(some, [&](const Slip&) { return dice.one_in(2); });
    expect_faults("diffusion", some);
  }
}

TEST(Faults, AnyMisspeltNameIsToldOnceForEachPlace) {
  for (const char* input : {"diffusion", "poisson1", "wave"}) {
    const std::string text = contents_of(shipped_input(input));
    const std::string body = text.substr(text.find("</Meta>"));
    const std::regex name(R"(<(\w+)|(\w+)=")");
    std::set<std::string> names;
    for (std::sregex_iterator each(body.begin(), body.end(), name), end; each != end; ++each) {
      if (!names.insert(each->str()).second) continue;
      const bool is_tag = (*each)[1].matched;
      const std::string word = (*each)[is_tag ? 1 : 2];
      const std::regex uses(is_tag ? "(</?" + word + R"()\b)" : R"((\b)" + word + R"()(?=="))");
      const Arguments faults = verdict_on_text(std::regex_replace(text, uses, "$1q")).faults;
      EXPECT_FALSE(faults.empty()) << word;
      for (const std::string& fault : faults) {
        EXPECT_TRUE(mentions(fault, {word + "q", "Did you mean '" + word + "'"})) << input;
      }
    }
  }
}

TEST(Faults, OfBoundaryConditionsAreListedTogether) {
  expect_faults(
      "poisson1",
      {{R"(x+"><BCType id="all" label="Phi")", R"(x+"><BCType id="all" label="Phy")",
        ":51: face x+ has no boundary condition labelled 'Phi', but one labelled 'Phy'"},
       {R"(y-"><BCType id="all")", R"(y-"><BCType)", ":52: this <BCType> names no material"},
       {"value=\"0.25\"", "value=\"0,25\"", ":54: attribute 'value' of <BCType> cannot be '0,25'"},
       {"radius=\"0.31\"", "radius=\"-1\"", ":56: attribute 'radius' of <Face> is negative"},
       {"</BoundaryConditions>", "<InteriorFace/></BoundaryConditions>", ":59: <InteriorFace>"}});
}

TEST(Faults, AnOptionThatIsLackingHidesNoOther) {
  expect_faults("wave", {{"Chombo", "Gaussian", "cannot be 'Gaussian'. Use one of: Chombo"},
                         {"</Wave>", "<damping>1</damping></Wave>", "<damping> is unknown"},
                         {"</Level>", "</Level><Level/>", "several levels"}});
  expect_faults("diffusion",
                {{"\"diffusion\"", "\"poisson3\"", "'poisson3' is not supported. Use one of"},
                 {">0.02<", ">soon<", "'soon'"}});
}

TEST(Faults, ABadChoiceHidesNoLabel) {
  expect_faults("wave", {{"\"phi\"/>", "\"phi1\"/><save label='psi'/>", "wave computes no 'psi'"},
                         {">RK4<", ">Leapfrog<", "'Leapfrog'"}});
}

TEST(Faults, AnUnknownComponentHidesOnlyItsOwnBlock) {
  expect_faults("diffusion",
                {{"\"diffusion\"", "\"plasma\"", "'plasma' is not supported"},
                 {"<Grid>", "<Plasma><a/></Plasma><Colour/><Grid>", "<Colour> is unknown"}});
}

TEST(Faults, ThatFollowFromAnotherAreLeftOut) {
  for (const Slip& slip : std::vector<Slip>{
           {"<delt_min>0</delt_min>", "", "<delt_min> is missing. Add it"},
           {"[0, 0, 0]", "here", "'here'"},
           {"[64, 64, 64]", "[64, 0, 64]", "is 0 along y"},
           {"<resolution>[64, 64, 64]</resolution>", "", "<resolution> is missing"},
           {"</Box>", "</Box><spacing>1 1 1</spacing>", "both <spacing> and"},
           {" label=\"temperature\"", "", "attribute 'label' of <save> is missing"},
           {">1</timestep_multiplier>", ">0</timestep_multiplier>", "not positive"},
           {"</Time>", "</Time><Time><a/></Time>", "<Time> is given twice"},
           {"</Diffusion>", "</Diffusion><Diffusion/>", "<Diffusion> is given twice"}}) {
    expect_faults("diffusion", {slip});
  }
}

TEST(Faults, AbsurdGridsGetAnEstimate) {
  const std::string given = "<resolution>[64, 64, 64]</resolution>";
  for (const Slip& slip : std::vector<Slip>{
           {"[64, 64, 64]", "1e9 1e9 1e9", "each field would need 6617.4 YiB"},
           {given, "<resolution>1e9 7e7 4</resolution>", "each field would need 1.9 EiB"},
           {given, "<resolution>1e9 1e7 4</resolution><extraCells>0 0 64</extraCells>", "9.2 EiB"},
           {given, "<resolution>1e9 1.7e7 4</resolution>", "the fields need 1.4 EiB"}}) {
    expect_faults("diffusion", {slip});
  }
  const Slip fine{"[0.05, 0.05, 0.05]", "1e-5 1e-5 1e-5", "each field needs 24.9 PiB"};
  expect_a_line_each(verdict_on_text(with_slips("poisson1", {fine}), {.memory = 1e12}).faults,
                     {fine});
}

TEST(Notices, EachSettingWithoutEffectGetsOne) {
  const std::vector<Slip> slips{
      {"<Uintah_specification>", "<!DOCTYPE a><Uintah_specification>", "DOCTYPE"},
      {"\"phi\"/>", "\"phi\" table_lookup='true'/>", "'table_lookup' of <save> has no effect"},
      {"</Poisson>", "<maxresidual>1</maxresidual></Poisson>", "<maxresidual> has no effect"},
      {"<Grid>", "<LoadBalancer type='DLB'><outputNthProc>2</outputNthProc></LoadBalancer><Grid>",
       "<outputNthProc> has no effect"},
      {"<Grid>", "<PhysicalConstants/><Grid>", "poisson1 does not read it"},
      {R"(x+"><BCType)", R"(x+"><BCType ids="1")", "attribute 'ids' of <BCType> has no effect"},
      {R"(y-">)", R"(y-"><BCType id="0" label="Phi" var="Dirichlet" value="2"/>)",
       "takes its place"},
      {R"(z+">)", R"(z+"><BCType id="0" label="Velocity" var="Neumann"/>)",
       "'Velocity' have no effect"}};
  expect_a_line_each(verdict_on_text(with_slips("poisson1", slips)).notices, slips);
}

TEST(Faults, AnyDamageEndsInAVerdict) {
  const Arguments values{"",     "0",     "-1",        "1e300", "1e-300", "1,5", "x",
                         "true", "0 0 0", "1e300 1 1", "3 1 2", "x+",     "all"};
  const std::regex value(R"(>[^<>\n]+<|"[^"<>=]*")");
  Dice dice(2);
  for (const char* input : {"burger", "burgers3d", "diffusion", "poisson1", "wave"}) {
    const std::string text = contents_of(shipped_input(input));
    const std::vector<std::smatch> places{std::sregex_iterator(text.begin(), text.end(), value),
                                          {}};
    for (int trial = 0; trial < 60; ++trial) {
      std::string damaged = text;
      for (auto place = places.rbegin(); place != places.rend(); ++place) {
        if (dice.one_in(8))
          damaged.replace(place->position() + 1, place->length() - 2, dice.pick(values));
      }
      for (const std::string& fault : verdict_on_text(damaged).faults) {
        // No tag was touched, and no stand-in may show.
        EXPECT_TRUE(fault.starts_with("in.ups:")) << fault;
        EXPECT_FALSE(mentions(fault, {"unknown in <"}) || mentions(fault, {"'unknown'"}) ||
                     mentions(fault, {"is missing"}))
            << fault << '\n'
            << damaged;
      }
    }
  }
}

}  // namespace
}  // namespace selvage::test
