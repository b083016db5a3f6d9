#include <cmath>

#include "tests/support/tamper.hpp"
#include "tests/support/workspace.hpp"

namespace selvage::test {
namespace {

/// Runs of positions.ups have outputs at steps 1 and 4, and total.dat holds 72 times the step.
class Compare : public testing::Test {
 protected:
  /// The first run is then in out.000, and the second in out.001.
  void simulate(const Arguments& overrides = {}, int ranks = 1,
                const std::string& input = "positions.ups") const {
    workspace_.simulate(source_folder() / "tests/programs" / input, overrides, ranks);
  }
  void simulate_and_copy(const Arguments& overrides = {},
                         const std::string& input = "positions.ups") const {
    simulate(overrides, 1, input);
    std::filesystem::copy(at("out.000"), at("out.001"));
  }
  std::filesystem::path at(const std::string& name) const { return workspace_.path() / name; }
  void set_ramp(const std::string& run, int cell, double value) const {
    set_stored_value(at(run) / "step_000004.vtkhdf", "VTKHDF/Level0/CellData/ramp", cell, value);
  }

  testing::AssertionResult ends(Arguments arguments, int status, const Arguments& parts) const {
    arguments.insert(arguments.begin(), "compare");
    const Finished run = workspace_.run(arguments);
    if (run.status == status)
      return mentions(status == 2 ? run.errors : run.out + run.errors, parts);
    return testing::AssertionFailure() << "status " << run.status << ": " << run.out << run.errors;
  }
  testing::AssertionResult runs_end(Arguments options, int status, const Arguments& parts) const {
    options.insert(options.begin(), {"out.000", "out.001"});
    return ends(options, status, parts);
  }

  Workspace workspace_{"probe"};
};

TEST_F(Compare, SeesThroughTheDecompositionAndTheColumns) {
  simulate();
  simulate({"Grid/Level/Box[1]/patches=[1,4,3]", "DataArchiver/compression=gzip",
            "DataArchiver/timeStep=true", "DataArchiver/simTime=false"},
           3);
  EXPECT_TRUE(runs_end({}, 0,
                       {"ramp: equal in 144 values", "nodes: equal in 888 values",
                        "total.dat: equal in 4 values", "The same: 3124 values"}));
  EXPECT_TRUE(runs_end({"--step", "3"}, 0, {"The same: 1 value "}));
  EXPECT_TRUE(runs_end({"--step", "4", "--variable", "ramp", "--variable", "total"}, 0,
                       {"The same: 73 values"}));
  EXPECT_TRUE(ends({"out.000/step_000004.vtkhdf", "out.001/step_000004.vtkhdf"}, 0,
                   {"The same: 1560 values"}));
  EXPECT_TRUE(ends({"out.000/step_000001.vtkhdf", "out.001/step_000004.vtkhdf"}, 1,
                   {"the steps differ: 1 against 4", "simulated time: differs", "cells: equal"}));
  EXPECT_TRUE(ends({"out", "out.001"}, 0, {"one and the same"}));
}

TEST_F(Compare, SinglePrecisionNeedsATolerance) {
  simulate();
  simulate({"DataArchiver/outputDoubleAsFloat=true"});
  EXPECT_TRUE(runs_end({}, 1, {"ramp: differs", "Different."}));
  EXPECT_TRUE(runs_end({"--rel-tolerance", "1e-8"}, 1, {"Different."}));
  EXPECT_TRUE(runs_end({"--rel-tolerance", "1e-7"}, 0, {"The same within tolerance"}));
}

TEST_F(Compare, LocatesTheLargestDifferences) {
  simulate_and_copy();
  const auto file = at("out.001/step_000004.vtkhdf");
  set_stored_value(file, "VTKHDF/Level0/CellData/cells", 1, 3.0);        // y = 2.25
  set_stored_value(file, "VTKHDF/Level0/CellData/cells", 3 * 3, -0.25);  // x = -0.125
  EXPECT_TRUE(runs_end(
      {}, 1,
      {"cells: differs in 2 of 432 values",
       "absolute difference 0.75 at step 4, index [0, 0, 0], component y: 2.25 against 3\n",
       "relative difference 0.5 at step 4, index [3, 0, 0], component x: -0.125 against -0.25\n"}));
  EXPECT_TRUE(runs_end({"--abs-tolerance", "0.74"}, 1, {"differs in 1 of"}));
  EXPECT_TRUE(runs_end({"--abs-tolerance", "0.75"}, 0, {"within tolerance", "difference 0.75"}));
  EXPECT_TRUE(runs_end({"--abs-tolerance", "0.1", "--rel-tolerance", "0.25"}, 0, {"The same"}));
  EXPECT_TRUE(runs_end({"--step", "1"}, 0, {"The same:"}));
  EXPECT_TRUE(runs_end({"--variable", "nodes"}, 0, {"The same:"}));
}

TEST_F(Compare, NoToleranceExcusesWhatIsNotFinite) {
  simulate_and_copy();
  const Arguments lax{"--abs-tolerance", "1e308", "--rel-tolerance", "2"};
  set_ramp("out.000", 1, NAN);
  EXPECT_TRUE(runs_end(lax, 1, {"first at step 4, index [1, 0, 0]: nan against "}));
  set_ramp("out.001", 1, NAN);
  EXPECT_TRUE(runs_end({}, 0, {"NaN or infinite in both: 1 value"}));
  set_ramp("out.000", 2, HUGE_VAL);
  EXPECT_TRUE(runs_end(lax, 1, {"[2, 0, 0]: inf against "}));
  set_ramp("out.001", 2, -HUGE_VAL);
  EXPECT_TRUE(runs_end(lax, 1, {"inf against -inf"}));
  set_ramp("out.000", 2, 1.5e308);
  set_ramp("out.001", 2, -1.5e308);
  EXPECT_TRUE(runs_end({}, 1, {"absolute difference 3e+308", "relative difference 2 "}));
}

TEST_F(Compare, IntegersAndVectorReductionsAreExact) {
  simulate_and_copy({"Time/maxTime=2"}, "probe.ups");
  set_stored_value(at("out.001/step_000001.vtkhdf"), "VTKHDF/Level0/CellData/big", 0,
                   (std::int64_t{1} << 60) + 1);
  workspace_.write("out.001/count.dat", "1\t 4 -nan 4 \n2\t 4 2 10 \n");
  EXPECT_TRUE(runs_end({}, 1,
                       {"1152921504606846976 against 1152921504606846977",
                        "difference 2 at step 2, component z: 8 against 10",
                        "first at step 1, component y: 2 against -nan"}));
}

TEST_F(Compare, AResumedRunAgreesInTheCommonSteps) {
  simulate_and_copy();
  std::filesystem::remove(at("out.001/step_000001.vtkhdf"));
  workspace_.write("out.001/total.dat", "1.5\t216\n2\t288\n");
  EXPECT_TRUE(runs_end({}, 1,
                       {"output: only in out.000 (step 1)",
                        "total.dat: only in out.000 (steps 1, 2)", "--common-steps"}));
  EXPECT_TRUE(runs_end({"--common-steps"}, 0, {"in the steps that both have: 1562 values"}));
  EXPECT_TRUE(runs_end({"--step", "1"}, 1, {"no value in common"}));

  workspace_.write("out.001/total.dat", "1.5\t217\n2\t28");
  EXPECT_TRUE(runs_end({"--common-steps"}, 1, {"216 against 217", "line 2 is unfinished"}));
  workspace_.write("out.001/total.dat", "2.5\t360\n");
  EXPECT_TRUE(runs_end({"--common-steps"}, 1, {"total.dat: no value was compared"}));
  std::filesystem::remove(at("out.001/step_000004.vtkhdf"));
  EXPECT_TRUE(runs_end({"--common-steps"}, 1, {"no value in common"}));
}

TEST_F(Compare, PairsLinesByTimeWhereStepsAreUnknown) {
  for (const char* run : {"out.000", "out.001"}) std::filesystem::create_directory(at(run));
  workspace_.write("out.000/mass.dat", "1\t10\n2\t20\n3\t30\n");
  workspace_.write("out.001/mass.dat", "2.0000000001\t20\n4\t40\n");
  EXPECT_TRUE(runs_end({"--common-steps"}, 1,
                       {"mass.dat: equal in 1 value", "simulated time: differs", "at line 2",
                        "only in out.000 (lines 1, 3)", "only in out.001 (line 2)"}));
  EXPECT_TRUE(runs_end({"--common-steps", "--rel-tolerance", "1e-9"}, 0, {"1 value compared"}));
  EXPECT_TRUE(runs_end({"--step", "2", "--variable", "mass"}, 1, {"no line is known to be of"}));
}

TEST_F(Compare, PairsBareLinesOnlyIfTheyAreAsMany) {
  simulate_and_copy({"DataArchiver/simTime=false"});
  EXPECT_TRUE(runs_end({"--variable", "total"}, 0, {"equal in 4 values"}));
  workspace_.write("out.001/total.dat", "72\n144\n");
  EXPECT_TRUE(runs_end({"--common-steps"}, 1, {"4 lines against 2"}));
}

TEST_F(Compare, AnotherGridOrVariableIsADifference) {
  simulate();
  const std::map<Arguments, Arguments> cases{
      {{"Grid/Level/spacing=[0.25,0.25,0.1]"}, {"the grids differ: 8 x 4 x 3", "8 x 8 x 3"}},
      {{"Grid/Level/Box[2]/upper=[1,3.5,0.8]"}, {"ramp: the domains differ in 12 points"}},
      {{"DataArchiver/save[7]=", "DataArchiver/save[6]="},
       {"ramp: only in out.000 (steps 1, 4)", "total.dat: only in out.000"}}};
  for (const auto& [overrides, parts] : cases) {
    simulate(overrides);
    EXPECT_TRUE(ends({"out.000", "out", "--common-steps", "--abs-tolerance", "1e9"}, 1, parts));
  }
}

TEST_F(Compare, CannotTellIsNeitherSameNorDifferent) {
  simulate_and_copy();
  const std::string file = "out.001/step_000004.vtkhdf";
  EXPECT_TRUE(runs_end({"--variable", "rmap"}, 2, {"Did you mean 'ramp'"}));
  EXPECT_TRUE(runs_end({"--step", "9"}, 2, {"at step 9"}));
  EXPECT_TRUE(runs_end({"--abs-tolerance", "nan"}, 2, {"finite number"}));
  EXPECT_TRUE(runs_end({"--rel-tolerance", "-1"}, 2, {"0 or more"}));
  EXPECT_TRUE(ends({"out", "nowhere"}, 2, {"nowhere does not exist"}));
  EXPECT_TRUE(ends({".", "."}, 2, {"no output or .dat file"}));
  EXPECT_TRUE(ends({"out", file}, 2, {"two folders or two files"}));
  EXPECT_TRUE(ends({file, file, "--step", "4"}, 2, {"with folders"}));

  workspace_.write("out.001/total.dat", "0.5\t72\n1\t14,4\n");
  EXPECT_TRUE(runs_end({}, 2, {"out.001/total.dat: line 2 should hold a time, a tab, a value"}));
  set_stored_value(at(file), "VTKHDF/Level0/AMRBox", 1, std::int64_t{2});
  EXPECT_TRUE(runs_end({}, 2, {"cannot read " + file, "do not fit its boxes"}));
  workspace_.write(file, "damaged");
  EXPECT_TRUE(runs_end({}, 2, {"cannot read " + file}));
}

}  // namespace
}  // namespace selvage::test
