// The solver and loops, as users run them: solvertest and poisson2.
#include <nlohmann/json.hpp>

#include <cmath>

#include "tests/support/resuming.hpp"

namespace selvage::test {
namespace {

const std::string parameters = "SolverTest/Parameters/";

Arguments one_solve_on(const std::string& resolution) {
  return {"Grid/Level/Box/resolution=" + resolution, "Time/max_Timesteps=1"};
}

double iterations_on(const std::string& resolution) {
  const Workspace workspace;
  workspace.simulate(shipped_input("solvertest"),
                     one_solve_on(resolution) + Arguments{"DataArchiver/save[1]="});
  EXPECT_LE(workspace.reduction("pressure_residual").back(), 1e-10 / std::sqrt(6));
  return workspace.reduction("pressure_iterations").back();
}

TEST(SolverTest, GainsTenDigitsInFifteenIterations) {
  for (const char* size : {"32 32 32", "33 33 33", "45 31 59"}) EXPECT_LE(iterations_on(size), 15);
}

TEST(SolverTest, GainsTenDigitsInFifteenIterationsOnALargeGrid) {
  EXPECT_LE(iterations_on("256 256 256"), 15);
}

/// Of what the saved pressure leaves over, with a diagonal of 6.
std::map<std::string, double> norms_of_residual(const Values& pressure) {
  std::map<std::string, double> norms;
  for (const auto& [index, value] : pressure) {
    double r = (index == std::array{0, 0, 0} ? 1 : 0) - 6 * value;
    for (const Face face : all_faces) {
      std::array beside = index;
      beside.at(axis_of(face)) += is_high(face) ? 1 : -1;
      if (pressure.contains(beside)) r += pressure.at(beside);
    }
    norms["L2"] = std::hypot(norms["L2"], r / std::sqrt(6));
    norms["L1"] += std::abs(r) / 6;
    norms["LInfinity"] = std::max(norms["LInfinity"], std::abs(r) / 6);
  }
  return norms;
}

TEST(SolverTest, StopsByEachOfUintahsNormsAndCriteria) {
  for (const auto& [norm, at_start] :
       {std::pair("L2", 1 / std::sqrt(6)), {"L1", 1.0 / 6}, {"LInfinity", 1.0 / 6}}) {
    SCOPED_TRACE(norm);
    const Workspace workspace;
    const auto solve = [&, norm_setting = parameters + "norm=" + norm](const char* criteria,
                                                                       double tolerance) {
      workspace.simulate(
          shipped_input("solvertest"),
          one_solve_on("9 10 11") +
              Arguments{norm_setting, parameters + "criteria=" + criteria,
                        parameters + "tolerance=" + testing::PrintToString(tolerance)});
      return workspace.reduction("pressure_residual").back();
    };
    const double reached = solve("Absolute", 1e-5);
    EXPECT_LE(reached, 1e-5);
    EXPECT_NEAR(norms_of_residual(workspace.values("pressure")).at(norm), reached, 1e-6 * reached);
    EXPECT_EQ(solve("Relative", 1.01 * reached / at_start), reached);
    EXPECT_LT(solve("Relative", 0.99 * reached / at_start), reached);
  }
}

TEST(SolverTest, SaysThatItStandsInForHypreAndWhatHasNoEffect) {
  const Workspace workspace;
  const Finished run =
      workspace.simulate(shipped_input("solvertest"),
                         {"Solver/@type=hypre", parameters + "npre=3", parameters + "norm=L1"});
  EXPECT_TRUE(
      mentions(run.errors, {"stand in for hypre", "<npre> has no effect", "<norm> has no effect"}));
  EXPECT_TRUE(mentions(run.out, {"loop 'pressure'", "passes a step"}));
}

TEST(SolverTest, SkipsTheParametersOfAnotherVariable) {
  const std::string other = "SolverTest/Parameters[2]/";
  const Finished run = Workspace().simulate(shipped_input("solvertest"),
                                            {other + "@variable=heat", other + "maxiterations=1"});
  EXPECT_TRUE(mentions(run.errors, {"has no effect: nothing here solves for 'heat'"}));
}

TEST(SolverTest, KeepsItsWorkFieldsToItself) {
  const Workspace workspace;
  EXPECT_FALSE(mentions(succeed(workspace, {"describe", "solvertest"}).out, {".pressure."}));
  const Finished run = workspace.run(
      {shipped_input("solvertest"), "--set", "DataArchiver/save[1]/@label=.pressure.coupling"});
  EXPECT_EQ(run.status, 2);
}

TEST(SolverTest, IsPlannedWithAllItsPasses) {
  const Workspace workspace;
  workspace.simulate(shipped_input("solvertest"), {}, 2,
                     {"--threads", "1", "--devices", "none", "--report", "run.json"});
  succeed(workspace, {"plan", shipped_input("solvertest"), "--ranks", "2", "--rates", "run.json",
                      "--report", "plan.json"});
  const auto run = nlohmann::json::parse(workspace.read("run.json"));
  const auto plan = nlohmann::json::parse(workspace.read("plan.json"));
  double most = 0;
  for (const auto& sample : plan["counted"]["samples"]) {
    most = std::max<double>(most, sample["messages_per_step"]);
  }
  EXPECT_EQ(most, run["messages_per_step"]);
  // Each pass exchanges at least four iterates of the smoother and the direction.
  EXPECT_GE(most, 5 * run["passes_per_step"]["pressure"].get<double>());
}

TEST(SolverTest, FailsOnceWithTheHistoryOfTheResidual) {
  const Finished run =
      Workspace().run({shipped_input("solvertest"), "--set", parameters + "maxiterations=3"}, 2);
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(mentions(run.errors,
                       {"loop 'pressure' has not converged after 3 passes", "residual' went: 0."}));
  EXPECT_EQ(run.errors.find("went:"), run.errors.rfind("went:"));
}

TEST(SolverTest, RefusesSettingsThatCannotWork) {
  const std::vector<std::pair<Arguments, std::string>> cases{
      {{parameters + "tolerance=0"}, "not positive"},
      {{parameters + "maxiterations=0"}, "allows none"},
      {{parameters + "solveFrequency=2"}, "not supported"},
      {{"Solver/Parameters/tolerance=1"}, "has <Parameters> already"},
      {{parameters + "tolerence=1"}, "tolerence"},
      {{parameters + "norm=L3"}, "LInfinity"},
      {{parameters + "smoother=lines"}, "slabs"},
      {{"Solver/@type=petsc"}, "CGSolver"},
      {{"SolverTest/X_Laplacian=", "SolverTest/Y_Laplacian=", "SolverTest/Z_Laplacian="},
       "no axis"}};
  for (const auto& [changes, words] : cases) {
    const Finished run =
        Workspace().run(Arguments{shipped_input("solvertest")} + with_changes(changes));
    EXPECT_EQ(run.status, 2) << changes.back();
    EXPECT_TRUE(mentions(run.errors, {words}));
  }
}

TEST(SolverTest, GivesTheSameBitsOnAnyDecomposition) {
  const auto results = [](const std::string& patches, int ranks, const Arguments& options) {
    const Workspace workspace;
    workspace.simulate(shipped_input("solvertest"),
                       one_solve_on("70 45 41") + Arguments{"Grid/Level/Box/patches=" + patches},
                       ranks, options);
    return workspace.csv("pressure") + workspace.read("out/pressure_residual.dat");
  };
  const std::string plain = results("1 1 1", 1, {"--threads", "1", "--reuse", "off"});
  EXPECT_TRUE(results("3 1 2", 2, {"--threads", "1"}) == plain);
  EXPECT_TRUE(results("5 4 3", 3, {"--threads", "2"}) == plain);
  EXPECT_TRUE(results("4 4 4", 1, {"--devices", "emulated:2", "--device-memory", "6MiB"}) == plain);
}

TEST(SolverTest, SmoothsBySlabsIfAskedWithTheSameBitsAndWithinItsHalos) {
  const auto results = [](const std::string& patches, int ranks, const Arguments& options) {
    const Workspace workspace;
    workspace.simulate(shipped_input("solvertest"),
                       one_solve_on("7 19 4") + Arguments{"Grid/Level/Box/patches=" + patches,
                                                          parameters + "smoother=slabs"},
                       ranks, options);
    EXPECT_LE(workspace.reduction("pressure_iterations").back(), 6);
    EXPECT_LE(norms_of_residual(workspace.values("pressure")).at("L2"), 1e-10);
    return workspace.csv("pressure") + workspace.read("out/pressure_residual.dat");
  };
  const std::string plain = results("1 1 1", 1, {"--threads", "1", "--check-access"});
  EXPECT_TRUE(results("2 3 1", 2, {"--threads", "1", "--devices", "emulated:2"}) == plain);
}

TEST(Poisson2, TakesAsManySweepsAsPoisson1NeedsSteps) {
  const Workspace single;
  single.simulate(shipped_input("poisson1"), {"Time/max_Timesteps=100"});
  const std::vector<double> residuals = single.reduction("residual");
  const Workspace repeated;
  repeated.simulate(
      shipped_input("poisson1"),
      {"SimulationComponent/@type=poisson2", "Time/max_Timesteps=1",
       "DataArchiver/outputTimestepInterval=1",
       "Poisson/maxresidual=" + testing::PrintToString((residuals[99] + residuals[100]) / 2)},
      2, {"--report", "report.json"});
  EXPECT_EQ(nlohmann::json::parse(repeated.read("report.json"))["passes_per_step"]["relax"], 100);
  EXPECT_TRUE(repeated.csv("phi") == single.csv("phi"));
}

Arguments cascade(const Arguments& changes) {
  return Arguments{shipped_input("solvertest")} +
         with_changes(Arguments{"SimulationComponent/@type=cascade",
                                "SolverTest=", "DataArchiver/save[3]=", "DataArchiver/save[2]=",
                                "DataArchiver/filebase=out", "Grid/Level/Box/resolution=9 8 5",
                                "Time/max_Timesteps=8"} +
                      changes);
}

TEST(Cascade, ResumesWithItsCoarseState) {
  const Workspace workspace("probe");
  succeed(
      workspace,
      cascade({"DataArchiver/checkpoint/@timestepInterval=3", "DataArchiver/checkpoint/@cycle=9"}),
      3);
  const int step = steps_in(workspace, "out.000/checkpoints").at(1);
  succeed(workspace,
          {"--restart", "out.000", "--checkpoint", "1", "--set", "Grid/Level/Box/patches=1 3 1"},
          2);
  expect_rest_of(workspace, "out.000", "out.001", step);
}

TEST(Cascade, NamesTheFirstNanThatItsLoopMeets) {
  const Arguments spoilt = cascade({"Cascade/nan_step=3"});
  const Finished run = Workspace("probe").run(spoilt, 2);
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(mentions(run.errors, {"'pressure' is nan at [4, 2, 1] after step 3"}));
  const Finished allowed = Workspace("probe").run(spoilt + Arguments{"--allow-non-finite"});
  EXPECT_EQ(allowed.status, 1);
  EXPECT_TRUE(mentions(allowed.errors, {"in step 4, loop 'look' has broken down"}));
}

}  // namespace
}  // namespace selvage::test
