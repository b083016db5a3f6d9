// RMCRT_Test against Uintah and against itself, and its answers to bad input.
#include <cmath>

#include "scheduler/backend/backend.hpp"
#include "tests/components/rmcrt/radiation.hpp"

namespace selvage::test::radiation {
namespace {

void expect_uintahs_run(const std::filesystem::path& folder, double in_sum, double in_cell) {
  const Workspace workspace;
  workspace.simulate(folder / "input.ups", {});
  const Table steps = table_of(contents_of(folder / "steps.csv"), ',');
  EXPECT_EQ(workspace.outputs().size(), steps.size() - 1);
  for (const auto& [step, time] : workspace.outputs())
    EXPECT_EQ(time, std::stod(steps.at(step)[1]));
  for (const char* field : {"color", "abskg", "sigmaT4"}) {
    expect_uintahs_sums(workspace, folder, field, 1e-13);
  }
  expect_uintahs_sums(workspace, folder, "divQ", in_sum);

  const Values div_q = workspace.values("divQ");
  const Values absorption = workspace.values("abskg");
  const Values emission = workspace.values("sigmaT4");
  for (const auto& row : table_of(contents_of(folder / "line.csv"), ',')) {
    if (row[4] != "0") continue;  // the header, or an extra cell
    const std::array cell{std::stoi(row[1]), std::stoi(row[2]), std::stoi(row[3])};
    EXPECT_NEAR(div_q.at(cell) / std::stod(row[5]), 1, in_cell);
    EXPECT_EQ(absorption.at(cell), std::stod(row[6]));
    EXPECT_DOUBLE_EQ(emission.at(cell), std::stod(row[7]));
  }
}

// Uintah's repeatable stream is so correlated that its sum is 0.3% off.
TEST(Radiation, RunsUintahsCasesUnchanged) {
  if (!std::filesystem::exists(uintah_case("RMCRT_bm1_1L"))) GTEST_SKIP() << "they are absent";
  expect_uintahs_run(uintah_case("RMCRT_bm1_1L"), 5e-3, 0.3);
  expect_uintahs_run(uintah_case("RMCRT_bm1_1L_200rays"), 1e-4, 0.035);
}

Arguments grey_box() {
  return one_trace("11 7 6", 9) + all_walls(400, 0.5) +
         Arguments{"benchmark=3", "Time/maxTime=0", "Time/max_Timesteps=6", "calc_frequency=3",
                   "Grid/Level/periodic=0 1 0"};
}

TEST(Radiation, TakesWallsThatVaryInSpaceAndTime) {
  const Arguments run = one_trace("8 4 4", 5) + Arguments{"Time/maxTime=0", "Time/max_Timesteps=2"};
  const std::string temperature = condition(Face::z_plus, 1) + "@value=";
  // Two steps of one cell's width end at 0.25.
  const Values by_formula = traced(run + Arguments{temperature + "400 * t + 50 * z - 50"});
  EXPECT_EQ(by_formula, traced(run + Arguments{temperature + "100"}));
  EXPECT_NE(by_formula, traced(run));

  const Finished failed = Workspace().run(Arguments{shipped_input("radiation")} +
                                          with_changes(run + Arguments{temperature + "x - 9 * t"}));
  EXPECT_EQ(failed.status, 1);
  EXPECT_TRUE(mentions(failed.errors, {"temperature of side z+ is negative or not finite. Check"}));
  const Finished refused = Workspace().run(Arguments{shipped_input("radiation")} +
                                           with_changes(run + Arguments{temperature + "x - 0.5"}));
  EXPECT_EQ(refused.status, 2);
  EXPECT_TRUE(mentions(refused.errors, {"radiation.ups:", "this temperature is negative"}));
}

TEST(Radiation, GivesTheSameBitsOnAnyLayout) {
  const auto results = [](const std::string& patches, int ranks, const Arguments& options) {
    const Workspace workspace;
    workspace.simulate(shipped_input("radiation"),
                       grey_box() + Arguments{"Grid/Level/Box/patches=" + patches}, ranks, options);
    return workspace.csv("divQ") + workspace.read("out/ray_steps.dat");
  };
  const std::string plain = results("1 1 1", 1, {"--threads", "1"});
  EXPECT_TRUE(results("3 2 2", 3, {"--threads", "2"}) == plain);
  const Arguments moving =
      with_changes({"LoadBalancer/@type=DLB", "LoadBalancer/dynamicAlgorithm=random",
                    "LoadBalancer/timestepInterval=1"});
  EXPECT_TRUE(results("4 3 2", Backend::has_gpus() ? 2 : 16,
                      moving + Arguments{"--threads", "1"}) == plain);
  EXPECT_TRUE(results("11 1 3", 2, {"--devices", two_devices()}) == plain);
}

TEST(Radiation, ResumesBetweenTraces) {
  const Workspace workspace;
  workspace.simulate(shipped_input("radiation"),
                     grey_box() + Arguments{"Grid/Level/Box/patches=2 1 2",
                                            "DataArchiver/checkpoint/@timestepInterval=4",
                                            "DataArchiver/checkpoint/@cycle=9"});
  succeed(workspace, {"--restart", "out.000", "--checkpoint", "0"}, 2);
  succeed(workspace, {"compare", "out.000", "out.001", "--common-steps"});
  EXPECT_EQ(workspace.outputs().rbegin()->first, 6);
}

TEST(Radiation, TracesInStepOneAndAtItsFrequency) {
  for (const bool varies : {true, false}) {
    const Workspace workspace;
    workspace.simulate(
        shipped_input("radiation"),
        grey_box() + Arguments{varies ? "RMCRT/randomSeed=true" : "RMCRT/randomSeed=false"});
    std::vector<bool> traces;
    for (const double steps : workspace.reduction("ray_steps")) traces.push_back(steps > 0);
    EXPECT_EQ(traces, (std::vector{true, false, true, false, false, true}));
    const auto at = [&](const char* step) { return workspace.csv("divQ", {"--step", step}); };
    EXPECT_TRUE(at("1") == at("2"));
    EXPECT_EQ(at("2") != at("3"), varies);
  }
}

TEST(Radiation, LeavesZeroWithoutSolveDivQ) {
  for (const char* none : {"RMCRT/solveDivQ=false", "RMCRT/nDivQRays=0"})
    EXPECT_EQ(traced(one_trace("3 3 3", 1) + Arguments{none}).at({1, 1, 1}), 0) << none;
}

TEST(Radiation, RefusesBadInput) {
  const std::map<std::string, std::string> cases{
      {"RMCRT/nDivQRays=-1", "<nDivQRays> cannot be -1"},
      {"calc_frequency=0", "<calc_frequency> cannot be 0"},
      {"RMCRT/Threshold=-1", "is negative"},
      {"RMCRT/@type=half", "Use one of: double, float"},
      {"RMCRT/sigmaScat=1e9", "free paths is not supported"},
      {"RMCRT/applyFilter=true", "smoothing"},
      {"RMCRT/algorithm/@type=radiometerOnly", "Add a <Radiometer>"},
      {"RMCRT/algorithm/@type=dataOnion", "not supported on one level"},
      {"benchmark=4", "benchmark 4 is not supported"},
      {"Grid/Level/Box/upper=2 1 1", "beyond a unit cube"},
      {"Grid/Level/Box/upper=1 1 1e-9", "cells thinner"},
      {condition(Face::x_plus, 1) + "@value=-1", "temperature is negative"},
      {condition(Face::y_plus, 2) + "@value=-1", "emissivity is negative"},
      {condition(Face::y_plus, 2) + "@var=Neumann", "'Neumann' is not supported"},
      {condition(Face::z_plus, 3) + "@value=-1", "without a wall"}};
  for (const auto& [change, complaint] : cases) {
    const Finished run = Workspace().run({shipped_input("radiation"), "--check", "--set", change});
    EXPECT_EQ(run.status, 2) << change;
    EXPECT_TRUE(mentions(run.errors, {complaint}));
  }
}

TEST(Radiation, RefusesAPeriodicDomainThatIsNotABox) {
  const std::string box = "Grid/Level/Box[2]/";
  const Finished run = Workspace().run(
      Arguments{shipped_input("radiation"), "--check"} +
      with_changes(one_trace("4 4 4", 1) + uniform_gas(1, 1) +
                   Arguments{box + "lower=1 0 0", box + "upper=2 0.5 1", box + "resolution=4 2 4",
                             "Grid/Level/periodic=0 0 1"}));
  EXPECT_EQ(run.status, 2);
  EXPECT_TRUE(mentions(run.errors, {"not a box is not supported"}));
}

}  // namespace
}  // namespace selvage::test::radiation
