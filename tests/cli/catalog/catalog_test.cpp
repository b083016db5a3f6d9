#include "core/util/text.hpp"
#include "tests/support/workspace.hpp"

namespace selvage::test {
namespace {

/// What a program prints, with one blank between columns and a slash between rows.
std::string listing(const std::string& program, const Arguments& arguments) {
  const Finished run = Workspace(program).run(arguments);
  EXPECT_EQ(run.status, 0) << run.errors;
  std::string text;
  for (const auto& row : table_of(run.out, '\n')) {
    if (row.empty()) continue;
    EXPECT_LE(row[0].size(), 100U) << row[0];
    text += (row[0].starts_with("      ") ? " " : "/") + squeeze_blanks(row[0]);
  }
  return text + "/";
}

TEST(Catalog, ListsEachComponent) {
  const std::string all = listing("selvage", {"components"});
  EXPECT_TRUE(
      mentions(all, {"/poisson1 <Poisson>/Inputs: delt/Can save: phi, residual/",
                     "/diffusion <Diffusion>/Inputs: delt, diffusivity/Can save: temperature/"}));
  EXPECT_FALSE(mentions(all, {"DoGranularMPM"}));
  EXPECT_TRUE(
      mentions(listing("probe", {"components"}),
               {"/probe <probe>/Inputs: fault, first_weight, growth/Can save: place, big"}));
}

TEST(Catalog, LeavesOutWhatIsReadOnlyToBeRefused) {
  const std::string text =
      listing("selvage", {"describe", "mpm"}) + listing("selvage", {"describe", "RMCRT_Test"});
  EXPECT_TRUE(mentions(text, {"/withColor boolean", "/minimum_subcycles_for_F", "/allowReflect"}));
  for (const char* tag : {"DoGranularMPM", "is_active", "nodes8or27"})
    EXPECT_FALSE(mentions(text, {tag})) << tag;
}

TEST(Catalog, DescribesEachOptionOfAChoice) {
  EXPECT_TRUE(mentions(
      listing("selvage", {"describe", "Burgers3D"}),
      {"/Burgers3D/coefficients per_node | tabulated default per_node/",
       "/Burgers3D/delt number >= 0 default computed/", "/u node field double savable/",
       "/max_error reduction (maximum) double savable/",
       "/wx node line along x double with coefficients=tabulated/",
       "/update kernel reads old u (halo 1); computes u not with coefficients=tabulated/"}));
}

TEST(Catalog, DescribesWholeReadsAndPeriods) {
  EXPECT_TRUE(mentions(listing("selvage", {"describe", "RMCRT_Test", "--set", "calc_frequency=3"}),
                       {"/trace kernel reads whole medium;", "; every 3 steps"}));
}

TEST(Catalog, DescribesASettingThatIsIdleByDefault) {
  EXPECT_TRUE(mentions(listing("selvage", {"describe", "lulesh"}),
                       {"/Lulesh/cost whole number >= 0 default 1/"}));
}

TEST(Catalog, DescribesShapesWithoutTheirNesting) {
  for (const char* name : {"tracers", "mpm", "euler"}) {
    const Finished run = Workspace().run({"describe", name});
    EXPECT_LT(table_of(run.out, '\n').size(), name[0] == 'm' ? 1200U : 300U) << name;
    EXPECT_TRUE(mentions(squeeze_blanks(run.out),
                         {"/sphere/radius number", "/difference two shapes optional"}));
    EXPECT_FALSE(mentions(run.out, {"/union/"})) << name;
  }
}

TEST(Catalog, DescribesBoundaryConditions) {
  EXPECT_TRUE(mentions(listing("selvage", {"describe", "poisson1"}),
                       {"/Phi required on each side/", "/set z+ kernel modifies phi/",
                        "/Poisson/maxresidual no effect"}));
  EXPECT_TRUE(mentions(
      listing("selvage", {"describe", "diffusion"}),
      {"savable walls: Dirichlet 0/", "/temperature overrides the walls of temperature/"}));
}

TEST(Catalog, DescribesAUsersComponent) {
  EXPECT_TRUE(mentions(
      listing("awkward", {"describe", "it's \"odd\" <&>"}),
      {"/Awkward/flux number required/", "/Awkward/gravity three numbers default [0, 0, -9.81]/",
       "/Awkward/weights list of numbers default [0.5, 2]/", "/Awkward/seed whole number optional/",
       "/Awkward/damped boolean default false/",
       "/Awkward/damping number >= 0 default 0.1 with damped=true/",
       "/Awkward/source optional may be repeated/",
       "/Awkward/source/@cell three whole numbers required/", "walls: set by its inputs/",
       "host general computes"}));
}

TEST(Catalog, SaysWhenAComponentNeedsARealValue) {
  EXPECT_TRUE(mentions(listing("awkward", {"describe", "tabulated"}),
                       {"/tabulated/file text required/", "incomplete", "no table"}));
  const std::string whole = listing(
      "awkward", {"describe", "tabulated", "--set", "tabulated/file=" + shipped_input("wave")});
  EXPECT_TRUE(mentions(
      whole, {"/tabulated/file text required/", "/tabulated/column whole number required/"}));
  EXPECT_FALSE(mentions(whole, {"incomplete"}));
}

TEST(Catalog, DescribesAComponentThatNeedsAPeriodicGrid) {
  const std::string text = listing("awkward", {"describe", "ring"});
  EXPECT_TRUE(mentions(text, {"modifies angle"}));
  EXPECT_FALSE(mentions(text, {"incomplete"}));
}

TEST(Catalog, ListsTheComponentsOwnInputsFirstAndThoseWithoutEffectLast) {
  const std::string text = listing("selvage", {"describe", "incompressible"});
  EXPECT_LT(text.find("/Incompressible/viscosity"), text.find("/Solver/"));
  EXPECT_LT(text.find("/Solver/@type"), text.find("no effect"));
}

TEST(Catalog, RefusesWhatItDoesNotKnow) {
  const std::map<Arguments, std::string> cases{
      {{"describe", "wav"}, "Did you mean 'wave'"},
      {{"describe", "wave", "--set", "Wave/radus=1"}, "does not read this"}};
  for (const auto& [arguments, part] : cases) {
    const Finished run = Workspace().run(arguments);
    EXPECT_EQ(run.status, 2);
    EXPECT_TRUE(mentions(run.errors, {part}));
  }
}

}  // namespace
}  // namespace selvage::test
