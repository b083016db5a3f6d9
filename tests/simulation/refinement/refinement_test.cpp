// Refined grids, with the component of drift.hpp.
#include <nlohmann/json.hpp>

#include <cmath>
#include <set>

#include "scheduler/backend/backend.hpp"
#include "simulation/io/snapshot_format.hpp"
#include "simulation/results/output_file.hpp"
#include "tests/support/resuming.hpp"

namespace selvage::test {
namespace {

std::string drift_input() { return source_folder() / "tests/programs/drift.ups"; }

Arguments regridder_with(const Arguments& tags) {
  Arguments changes;
  for (const std::string& tag : tags) changes.push_back("AMR/Regridder/" + tag);
  return changes;
}

std::string box_of(const std::string& lower, const std::string& upper,
                   const std::string& resolution, const std::string& patches = "1 1 1") {
  return "<Box><lower>" + lower + "</lower><upper>" + upper + "</upper><resolution>" + resolution +
         "</resolution><patches>" + patches + "</patches></Box>";
}

/// Writes drift.ups with a fixed level for each text of boxes.
std::string static_input(const Workspace& workspace, const std::vector<std::string>& levels) {
  std::string text = contents_of(drift_input());
  const std::size_t block = text.find("<AMR>");
  text.replace(block, text.find("<Grid>") - block, R"(<AMR type="StaticGridML"/>)");
  for (const std::string& boxes : levels) {
    text.insert(text.find("</Grid>"), "<Level>" + boxes + "<periodic>1 1 1</periodic></Level>");
  }
  workspace.write("static.ups", text);
  return "static.ups";
}

/// Two boxes that meet across a periodic side, and a finer one within the first.
std::string three_static_levels(const Workspace& workspace) {
  return static_input(workspace,
                      {box_of("0.5 0.5 0.25", "1 1 1", "12 12 18", "2 1 3") +
                           box_of("0 0.5 0.5", "0.25 1 0.75", "6 12 6"),
                       box_of("0.625 0.625 0.5", "0.875 0.875 0.75", "24 12 6", "2 2 1")});
}

nlohmann::json reported(const Workspace& workspace, const std::string& input,
                        const Arguments& changes, int ranks = 1, const Arguments& options = {}) {
  workspace.simulate(input, changes, ranks, options + Arguments{"--report", "report"});
  return nlohmann::json::parse(workspace.read("report"));
}

/// By level.
std::vector<BoxSet> cells_at(const Workspace& workspace, int step) {
  std::vector<BoxSet> levels;
  for (const auto& file :
       inspect::open_levels(workspace.path() / "out" / snapshot::file_name(step))) {
    levels.push_back(BoxSet::of_disjoint(file.blocks()));
  }
  return levels;
}

Values values_at(const Workspace& workspace, const std::string& field, int level, int step = 12) {
  return workspace.values(field,
                          {"--level", std::to_string(level), "--step", std::to_string(step)});
}

void expect_invariants(const Workspace& workspace) {
  const std::vector<double> total = workspace.reduction("total");
  ASSERT_EQ(total.size(), 13U);
  for (const double each : total) EXPECT_NEAR(each / total.front(), 1, 1e-14);
  for (const double error : workspace.reduction("error")) EXPECT_LT(error, 1e-14);
  const Values coarsest = values_at(workspace, "age", 0);
  for (int level = 1; level < std::ssize(cells_at(workspace, 12)); ++level) {
    for (const auto& [index, age] : values_at(workspace, "age", level))
      ASSERT_EQ(age, coarsest.begin()->second);
  }
}

TEST(Refinement, ConservesAndInterpolatesExactlyThroughRegrids) {
  for (const Arguments& changes :
       {Arguments{}, Arguments{"AMR/useLockStep=true"},
        regridder_with(
            {"cell_refinement_ratio=[[3,1,2],[1,2,2]]", "min_patch_size=[[6,4,4],[4,8,6]]"}),
        regridder_with({"max_levels=2", "cell_refinement_ratio=[[4,4,4]]",
                        "min_timestep_interval=3", "cell_stability_dilation=[0,0,0]"})}) {
    SCOPED_TRACE(testing::PrintToString(changes));
    const Workspace workspace("probe");
    EXPECT_GT(reported(workspace, drift_input(), changes)["regrids"], 0);
    expect_invariants(workspace);
  }
}

TEST(Refinement, ConservesAndInterpolatesExactlyOnStaticLevels) {
  const Workspace workspace("probe");
  const nlohmann::json report = reported(workspace, three_static_levels(workspace), {});
  EXPECT_EQ(report["cells_by_level"], (std::vector{1728, 3024, 1728}));
  EXPECT_EQ(report["updates_per_step"], 1728 + 2 * 3024 + 8 * 1728);
  expect_invariants(workspace);
  EXPECT_EQ(values_at(workspace, "age", 0).begin()->second, 12 * 8);
}

TEST(Refinement, ALevelThatCoversTheDomainEqualsAUniformGrid) {
  const Workspace workspace("probe");
  workspace.simulate(static_input(workspace, {box_of("0 0 0", "1 1 1", "24 24 24", "2 3 1")}), {},
                     2);
  const Values fine = values_at(workspace, "cloud", 1);
  for (const auto& [index, value] : values_at(workspace, "cloud", 0)) {
    double sum = 0;
    for_each_index({{}, Int3::filled(2)}, [&](Int3 at) {
      sum += fine.at({2 * index[0] + at[0], 2 * index[1] + at[1], 2 * index[2] + at[2]});
    });
    ASSERT_EQ(value, sum / 8);
  }
  workspace.simulate(drift_input(),
                     {"AMR=", "Grid/Level/Box/resolution=24 24 24", "Time/max_Timesteps=24"});
  EXPECT_EQ(values_at(workspace, "cloud", 0, 24), fine);
}

TEST(Refinement, ALevelOfRatioOneEqualsTheOneBeforeAtTheSidesToo) {
  const Workspace workspace;
  const Arguments walled{"Grid/Level/Box/resolution=16 16 8",
                         "Grid/Level/periodic=0 0 0",
                         "Wave/radius=0.2",
                         "Wave/refine_threshold=0.5",
                         "Time/maxTime=1",
                         "DataArchiver/outputLastTimestep=true"};
  const Arguments patches =
      regridder_with({"max_levels=2", "cell_refinement_ratio=[[1,1,1]]", "min_patch_size=[[4,4,4]]",
                      "min_boundary_cells=1 1 1", "cell_stability_dilation=1 1 1"});
  EXPECT_GT(reported(workspace, shipped_input("wave"), walled + patches)["regrids"], 0);
  const Values coarse = workspace.values("phi");
  for (const auto& [index, value] : workspace.values("phi", {"--level", "1"}))
    ASSERT_EQ(value, coarse.at(index));
}

TEST(Refinement, SaysWhatHasNoEffect) {
  const Workspace workspace("probe");
  const Arguments one_level =
      regridder_with({"max_levels=1", "cell_refinement_ratio=[[2,2,2]]", "min_patch_size=[[4,4,4]]",
                      "min_boundary_cells=1 1 1"});
  Finished run = succeed(workspace, Arguments{three_static_levels(workspace), "--check", "--set",
                                              "AMR/@type=Dynamic"} +
                                        with_changes(one_level));
  EXPECT_TRUE(mentions(run.errors, {"the regridder makes the finer levels"}));
  EXPECT_FALSE(mentions(run.out, {"refinement:"}));
}

TEST(Refinement, GivesTheSameBitsOnAnyRanksThreadsAndDevices) {
  const std::string devices = two_devices();
  for (const bool is_static : {false, true}) {
    const Workspace workspace("probe");
    const std::string input = is_static ? three_static_levels(workspace) : drift_input();
    const Arguments brief{"Time/max_Timesteps=4"};
    workspace.simulate(input, brief, 1, {"--threads", "1"});
    for (const auto& [ranks, options] :
         std::vector<std::pair<int, Arguments>>{{3, {"--set", "Grid/Level[1]/Box/patches=3 1 2"}},
                                                {1, {"--threads", "3"}},
                                                {2, {"--devices", devices, "--host-share", "0.3"}},
                                                {1, {"--devices", "cacheless"}}}) {
      SCOPED_TRACE(testing::PrintToString(options));
      workspace.simulate(input, brief, ranks, options);
      expect_rest_of(workspace, "out.000", "out", -1, -1);
    }
  }
}

TEST(Refinement, RestartsToTheSameBits) {
  const Workspace workspace("probe");
  const Arguments rare =
      regridder_with({"min_timestep_interval=4", "cell_regrid_dilation=[1,1,1]"});
  workspace.simulate(drift_input(), rare + Arguments{"DataArchiver/outputInitTimestep="}, 2);
  succeed(workspace, {"--restart", "out.000", "--checkpoint", "0"}, 3);
  expect_rest_of(workspace, "out.000", "out", 6);

  for (const char* change : {"AMR=", "AMR/useLockStep=true", "AMR/Regridder/max_levels=2",
                             "AMR/Regridder/min_patch_size=[[8,8,8]]"}) {
    const Finished run = workspace.run({"--restart", "out.000", "--set", change});
    EXPECT_EQ(run.status, 2);
    EXPECT_TRUE(mentions(run.errors, {"its refinement is by [2, 2, 2] in tiles of [4, 4, 4] and"}));
  }
}

TEST(Refinement, RefinesJustThePatchesAroundFlagsAndNestsTheLevels) {
  const Workspace workspace("probe");
  workspace.simulate(drift_input(),
                     regridder_with({"max_levels=2", "cell_stability_dilation=[2,0,1]",
                                     "cell_regrid_dilation=[1,1,0]"}) +
                         Arguments{"drift/threshold=0.05"});
  // Averaging has flagged no further cell by then, since the cloud is concave.
  std::set<std::array<int, 3>> patches;
  for (const auto& [index, value] : values_at(workspace, "cloud", 0, 0)) {
    const Int3 cell{index[0], index[1], index[2]};
    double squared = 0;
    for (int axis = 0; axis < 3; ++axis) squared += std::pow((cell[axis] + 0.5) / 12 - 0.7, 2);
    if (1 - 25 * squared <= 0.05) continue;
    for_each_index(Box{cell, cell + Int3::filled(1)}.grown({3, 1, 1}), [&](Int3 near) {
      patches.insert({near[0] % 12 / 2, near[1] % 12 / 2, near[2] % 12 / 2});
    });
  }
  BoxSet expected;
  for (const auto& [i, j, k] : patches)
    expected |= Box{Int3{i, j, k} * 4, Int3{i + 1, j + 1, k + 1} * 4};
  EXPECT_EQ(cells_at(workspace, 0).at(1).volume(), expected.volume());
  EXPECT_TRUE((expected - cells_at(workspace, 0).at(1)).empty());

  workspace.simulate(drift_input(), regridder_with({"min_boundary_cells=[5,1,3]"}));
  const Level middle(
      {.origin = {}, .spacing = Vec3::filled(1), .cells = {}, .periodic = Int3::filled(1)},
      {{{{}, Int3::filled(24)}}});
  for (const int step : {0, 4, 8, 12}) {
    const std::vector<BoxSet> levels = cells_at(workspace, step);
    for (const Box& block : levels.at(2)) {
      const Box footprint =
          Box{coarse_index(block.lo, Int3::filled(2)), coarse_index(block.hi, Int3::filled(2))}
              .grown({5, 2, 3});
      EXPECT_EQ(middle.images(levels[1], footprint).volume(), footprint.volume());
    }
  }
}

TEST(Refinement, KeepsToTheIntervals) {
  const Workspace workspace("probe");
  const auto regrids = [&](const Arguments& tags) {
    return reported(workspace, drift_input(), regridder_with(tags))["regrids"];
  };
  EXPECT_EQ(regrids({"min_timestep_interval=5"}), 2);
  const Arguments roomy{"max_levels=2", "cell_stability_dilation=[0,0,0]",
                        "cell_regrid_dilation=[4,3,3]"};
  EXPECT_EQ(regrids(roomy), 0);
  EXPECT_EQ(regrids(roomy + Arguments{"max_timestep_interval=9"}), 1);
}

TEST(Refinement, LevelsMayBeEmptyAndVanish) {
  const Workspace workspace("probe");
  workspace.simulate(drift_input(),
                     {"drift/threshold=0.8", "AMR/Regridder/max_timestep_interval=1",
                      "DataArchiver/outputInitTimestep=", "DataArchiver/outputTimestepInterval=1",
                      "DataArchiver/compression=gzip"},
                     2);
  EXPECT_EQ(cells_at(workspace, 1).size(), 3U);
  EXPECT_EQ(cells_at(workspace, 12).size(), 1U);
  succeed(workspace, {"--restart", "out.000"});
  expect_rest_of(workspace, "out.000", "out", 11);
  workspace.simulate(drift_input(), {"drift/threshold=5"});
  EXPECT_EQ(cells_at(workspace, 0).size(), 1U);
  expect_invariants(workspace);
}

TEST(Refinement, OnlyTheFlagsLeaveTheDevice) {
  const Workspace workspace("probe");
  const nlohmann::json report =
      reported(workspace, drift_input(),
               {"DataArchiver/outputTimestepInterval=0", "DataArchiver/checkpoint="}, 1,
               {"--devices", Backend::has_gpus() ? "0" : "emulated:1"});
  EXPECT_GT(report["regrids"], 6);
  // A flag has 4 bytes and is read twice, and the state has 28 bytes a cell on each level.
  const double flagged = 1728 + report["cells_by_level"][1].get<double>();
  EXPECT_LT(report["copied_bytes_per_step"], 10 * flagged);
}

TEST(Refinement, BalancesEachLevel) {
  const Workspace workspace("probe");
  workspace.simulate(drift_input(), {"Time/max_Timesteps=4"}, 3);
  for (const auto& file : inspect::open_levels(workspace.path() / "out" / snapshot::file_name(4))) {
    const auto owners = file.decomposition().value_or(inspect::Decomposition{}).owners;
    std::array<std::int64_t, 3> load{};
    for (std::size_t n = 0; n < owners.size(); ++n)
      load.at(owners[n].rank) += file.blocks()[n].volume();
    const std::int64_t patches = (load[0] + load[1] + load[2]) / 64;
    EXPECT_EQ(std::max({load[0], load[1], load[2]}), (patches + 2) / 3 * 64) << file.level();
  }
}

TEST(Refinement, SavesAndComparesByLevel) {
  const Workspace workspace("probe");
  workspace.simulate(drift_input(), {"DataArchiver/save[2]/@levels=-1"});
  EXPECT_FALSE(values_at(workspace, "slope", 2).empty());
  EXPECT_TRUE(mentions(workspace.run({"extract", "out", "slope"}).errors,
                       {"not saved on level 0", "--level 2"}));

  workspace.simulate(drift_input(), {});
  EXPECT_TRUE(mentions(workspace.run({"compare", "out.000", "out.001"}).out,
                       {"slope on level 1: only in out.001"}));
  workspace.simulate(drift_input(), {"AMR/Regridder/max_levels=2"});
  const Finished run = workspace.run({"compare", "out.001", "out.002"});
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(mentions(run.out, {"3 levels against 2 levels"}));
}

TEST(Refinement, FindsTheFirstValueThatIsNotFiniteAcrossRegrids) {
  const Workspace workspace("probe");
  for (const char* checkpoints : {"DataArchiver/checkpoint=", "DataArchiver/checkpoint/@cycle=2"}) {
    const Finished run = workspace.run(
        Arguments{drift_input()} + with_changes({"drift/spoiled_from=0.16", checkpoints}), 2);
    EXPECT_EQ(run.status, 1);
    EXPECT_TRUE(mentions(run.errors, {"'ramp' is inf at", "of level 2 after step 8"}));
  }
}

TEST(Refinement, RefusesBadInput) {
  const Workspace workspace("probe");
  const auto refused = [&](const Arguments& arguments, const Arguments& words) {
    const Finished run = workspace.run(arguments);
    EXPECT_EQ(run.status, 2) << run.errors;
    EXPECT_TRUE(mentions(run.errors, words));
  };
  for (const auto& [change, words] : std::vector<std::pair<std::string, std::string>>{
           {"AMR/Regridder=", "Regridder"},
           {"AMR/Regridder/@type=BNR", "Tiled"},
           {"AMR/Regridder/max_levels=0", "Use 1 to 20"},
           {"AMR/Regridder/max_levels=12", "2048 steps"},
           {"AMR/Regridder/max_levels=20", "2^60 cells"},
           {"AMR/Regridder/cell_refinement_ratio=[[2,2]]", "2 numbers"},
           {"AMR/Regridder/min_patch_size=[[4,5,4]]", "5 cells along y"},
           {"AMR/Regridder/min_boundary_cells=[1,-1,1]", "from 0 to"},
           {"DataArchiver/save[1]/@levels=3", "Use 0 or 1 or 2"},
           {"SimulationComponent/@type=probe", "not supported by probe"},
           {"drift/threshold=0", "flags no cells"}}) {
    refused({drift_input(), "--set", change}, {words});
  }
  const std::string half = box_of("0 0 0", "0.5 0.5 0.5", "12 12 12");
  refused({static_input(workspace, {box_of("0 0 0", "0.5 0.5 0.5", "9 12 12")})},
          {"1.5 times finer"});
  refused({static_input(workspace, {box_of("0 0 0", "0.5 0.5 0.5", "12 12 12", "4 1 1")})},
          {"ends within a cell"});
  refused({static_input(workspace, {half, box_of("0.125 0.125 0", "0.25 0.25 0.25", "6 6 12")})},
          {"needs the cell", "[2, 2, 2] of its cells"});
  refused(
      Arguments{drift_input()} +
          with_changes({"AMR/Regridder/max_levels=11", "Grid/BoundaryConditions/Face/@circle=x-",
                        "Grid/BoundaryConditions/Face/@origin=0 0.5 0.5",
                        "Grid/BoundaryConditions/Face/@radius=0.2",
                        "Grid/BoundaryConditions/Face[2]/@side=x-", "Grid/Level/periodic=0 0 0"}),
      {"2^26 cells"});
  refused({static_input(workspace, {half}), "--set", "AMR="}, {"several levels, but no <AMR>"});
}

TEST(Refinement, StreamsLevelsThatExceedTheDevice) {
  const Workspace workspace("probe");
  workspace.simulate(drift_input(), {});
  const std::string device = Backend::has_gpus() ? "0" : "emulated:1";
  workspace.simulate(drift_input(), {}, 1,
                     {"--devices", device, "--device-memory", "1MiB", "--report", "report"});
  const nlohmann::json report = nlohmann::json::parse(workspace.read("report"));
  EXPECT_GT(report["field_bytes"], 1 << 20);
  EXPECT_LE(report["peak_device_bytes"], 1 << 20);
  succeed(workspace, {"compare", "out.000", "out.001"});
}

}  // namespace
}  // namespace selvage::test
