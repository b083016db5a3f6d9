#include "tests/support/workspace.hpp"

namespace selvage::test {
namespace {

int occurrences(const std::string& part, const std::string& text) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// A shipped input with one piece of text replaced.
std::string edited(const std::string& input, const std::string& from, const std::string& to) {
  std::string text = contents_of(shipped_input(input));
  return text.replace(text.find(from), from.size(), to);
}

void expect_bad_input(const std::string& input, const Arguments& options, const Arguments& parts,
                      int ranks = 1) {
  const Workspace workspace;
  workspace.write("in.ups", input);
  Arguments arguments{"in.ups"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  const Finished run = workspace.run(arguments, ranks);
  EXPECT_EQ(run.status, 2);
  EXPECT_TRUE(mentions(run.errors, parts));
  EXPECT_EQ(occurrences("selvage: error:", run.errors), 1) << run.errors;
  EXPECT_EQ(workspace.list(), Arguments{"in.ups"});
  EXPECT_EQ(workspace.read("in.ups"), input);
}

TEST(BadInput, IsReportedOnceOnSeveralRanks) {
  expect_bad_input(edited("diffusion", "<diffusivity>1", "<diffusivity>fast"), {},
                   {"in.ups:26", "'fast'", "Give it a finite number"}, 3);
  expect_bad_input(contents_of(shipped_input("diffusion")), {"--threds", "2"}, {"--threds"}, 2);
}

TEST(BadInput, HasAllItsFaultsListedInOneRun) {
  const Finished run =
      Workspace().run({shipped_input("diffusion"), "--set", "Time/maxTime=0,5", "--set",
                       "Diffusion/dlet=1", "--set", "Scheduler/device_policy=best"},
                      2);
  EXPECT_EQ(run.status, 2);
  EXPECT_TRUE(mentions(run.errors, {"decimal comma", "Did you mean 'delt'", "'best'"}));
  EXPECT_EQ(occurrences("selvage: error:", run.errors), 3) << run.errors;
}

TEST(BadInput, GetsFileLineCauseAndRemedy) {
  const auto refused = [](const std::string& from, const std::string& to, const Arguments& parts) {
    expect_bad_input(edited("diffusion", from, to), {}, parts);
  };
  refused("\"diffusion\"", "\"wasatch\"", {"in.ups:7", "'wasatch' is not supported", "burgers3d"});
  refused("\"temperature\"", "\"Temperature\"", {"in.ups:22", "Did you mean 'temperature'"});
  refused("</Diffusion>", "<dlet>1</dlet></Diffusion>", {"in.ups:27", "Did you mean 'delt'"});
  refused("</Diffusion>", "<delt>0</delt></Diffusion>", {"in.ups:13", "positive step"});
  refused("</Time>", "</Tim>", {"in.ups:16", "not well-formed"});
  refused("<Grid>", "<AMR/><Grid>", {"in.ups:29", "Regridder"});
  expect_bad_input(edited("poisson1", R"(var="Dirichlet")", R"(var="Neumann")"), {}, {"'Neumann'"});
  expect_bad_input(edited("poisson1", R"(y+"><BCType id="all")", R"(y+"><BCType id="1")"), {},
                   {"face y+ has no boundary condition labelled 'Phi'"});
}

TEST(BadInput, IncludesAGridThatCannotFit) {
  expect_bad_input(edited("diffusion", "[64, 64, 64]", "[40000, 40000, 40000]"), {},
                   {"in.ups:29", "the fields need", "TiB", "coarser grid"});
}

TEST(BadInput, IncludesTheCommandLine) {
  const std::string input = contents_of(shipped_input("diffusion"));
  expect_bad_input(input, {"--threads", "0"}, {"--threads"});
  expect_bad_input(input, {"--set", "Time/maxtime=2"}, {"--set Time/maxtime=2", "'maxTime'"});
  expect_bad_input(input, {"--report", "in.ups"}, {"that is the input"});
  expect_bad_input(input, {"--graph", "no/such/folder"}, {"cannot be written"});
  expect_bad_input(input, {"--report", "in.ups/r.json"}, {"cannot be written"});
}

TEST(BadInput, IncludesRunsThatCouldNotGetUnderWay) {
  expect_bad_input(edited("diffusion", "diffusion.uda", "in.ups/a/b"), {"--graph", "g.dot"},
                   {"in.ups:19", "no folder can be made"});
  expect_bad_input(edited("diffusion", "<initTime>0", "<initTime>-1e20"), {},
                   {"in.ups:10", "lost in rounding"});
}

TEST(DoubtfulInput, GetsAWord) {
  const std::map<std::string, std::string> cases{
      {"Time/initial_delt_range=1", "there is no <delt_init>"},
      {"DataArchiver/outputInterval=0", "<outputInitTimestep> has no effect"},
      {"Grid/Level/Box/resolution=40000 40000 40000", "cannot run here"}};
  for (const auto& [change, part] : cases) {
    EXPECT_TRUE(mentions(
        Workspace().simulate(shipped_input("diffusion"), {change}, 1, {"--check"}).errors, {part}));
  }
}

TEST(DoubtfulInput, IncludesAShapeThatMissesItsSideAndALandingWithoutTimes) {
  const Finished run =
      Workspace().simulate(shipped_input("poisson1"),
                           {"Grid/BoundaryConditions/Face[7]/@origin=0 8 5",
                            "Time/clamp_time_to_output=true", "Time/end_at_max_time_exactly=true"},
                           1, {"--check"});
  EXPECT_TRUE(mentions(
      run.errors, {"covers no point", "nothing is written by simulated time", "<maxTime> is 0"}));
}

Finished run_with_fault(const Workspace& workspace, const std::string& fault) {
  return workspace.run(
      {source_folder() / "tests/programs/probe.ups", "--set", "Probe/fault=" + fault}, 3);
}

TEST(Failure, OnOneRankEndsAllAndNamesIt) {
  const std::map<std::string, Arguments> cases{
      {"set-up", {"rank 1", "the table is missing"}},
      {"task", {"rank 1", "task 'sabotage'", "negative density"}},
      {"output", {"rank 1", "cannot write", "step_000001.vtkhdf"}},
      {"declaration", {"task 'orphan'", "'pressure'"}}};
  for (const auto& [fault, parts] : cases) {
    const Workspace workspace("probe");
    const Finished run = run_with_fault(workspace, fault);
    EXPECT_EQ(run.status, 1) << fault;
    EXPECT_TRUE(mentions(run.errors, parts));
    if (fault != "task") {
      EXPECT_FALSE(std::filesystem::exists(workspace.path() / "out/step_000001.vtkhdf"));
    }
  }
}

TEST(Failure, AStepThatCannotAdvanceEndsTheRun) {
  const Finished run = Workspace("probe").run(
      {source_folder() / "tests/programs/probe.ups", "--set", "Probe/growth=-0.5"});
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(mentions(run.errors, {"after step 2 the step size is 0"}));
}

TEST(Failure, ASavedFieldThatIsOnlyModifiedBlamesTheComponentAndNotTheInput) {
  const Workspace workspace("awkward");
  workspace.write("in.ups", R"(<Uintah_specification><SimulationComponent type="ring"/>
    <Time><maxTime>1</maxTime><initTime>0</initTime><delt_min>0</delt_min><delt_max>1</delt_max>
      <timestep_multiplier>1</timestep_multiplier></Time>
    <DataArchiver><filebase>out</filebase><outputTimestepInterval>1</outputTimestepInterval>
      <save label="angle"/></DataArchiver>
    <Grid><Level><periodic>1 1 1</periodic><Box><lower>0 0 0</lower><upper>1 1 1</upper>
      <resolution>4 4 4</resolution></Box></Level></Grid></Uintah_specification>)");
  EXPECT_TRUE(mentions(workspace.run({"in.ups"}).errors, {"'turn'", "'angle'", "in initialize"}));
}

}  // namespace
}  // namespace selvage::test
