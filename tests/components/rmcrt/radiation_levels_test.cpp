// RMCRT_Test on several levels.
#include "scheduler/backend/backend.hpp"
#include "tests/components/rmcrt/radiation.hpp"

namespace selvage::test::radiation {
namespace {

TEST(RadiationLevels, TheOnionMeetsBurnsAndChristonWithinTwoPerCent) {
  const Values div_q = traced_on(
      1, one_trace("13 5 5", 1024) + finer_levels({"39 15 15"}) + onion("haloCells=4 2 2") +
             Arguments{"RMCRT/CCRays=true", "RMCRT/rayDirSampleAlgo=LatinHyperCube"});
  for (int i = 0; i < 39; ++i) {
    EXPECT_NEAR(-div_q.at({i, 7, 7}) / burns_and_christon((i + 0.5) / 39), 1, 0.02) << i;
  }
}

/// A ray keeps its line from level to level, so uniform gas shows it the same on each.
TEST(RadiationLevels, InUniformGasTheOnionGivesWhatOneLevelDoes) {
  const Arguments scene = uniform_gas(300, 0.7) + all_walls(400, 0.5) +
                          wall(Face::x_plus, 900, 0.2) + wall(Face::z_minus, 0, 1) +
                          Arguments{"RMCRT/Threshold=1e-12"};
  const std::vector<std::tuple<Arguments, std::string, std::string>> cases{
      {{"12 8 6"}, "0 0 0", "haloCells=2 1 0"},
      {{"6 4 1", "12 8 6"}, "0 1 0", "haloCells=1 1 1"},
      {{"3 4 2", "6 4 2", "12 8 6"}, "1 1 0", "haloCells=0 9 1"}};
  for (const auto& [levels, periodic, halo] : cases) {
    const Values expected =
        traced(scene + one_trace("12 8 6", 7) + Arguments{"Grid/Level/periodic=" + periodic},
               "radiationVolq");
    const Values found =
        traced_on(static_cast<int>(levels.size()),
                  scene + one_trace("3 2 1", 7) + finer_levels(levels, periodic) + onion(halo),
                  "radiationVolq");
    EXPECT_LT(greatest_change(expected, found), 1e-9) << halo;
  }
}

TEST(RadiationLevels, AnIsothermalEnclosureIsInBalanceInThickAndThinGas) {
  for (const Arguments& algorithm : {onion("haloCells=1 1 1"), on_coarse_level(0)}) {
    for (const Arguments& scene :
         {uniform_gas(900, 5) + all_walls(900, 0.3), uniform_gas(900, 1e-5) + all_walls(0, 0)}) {
      const Values incident =
          traced_on(1,
                    scene + one_trace("2 2 2", 3) + finer_levels({"4 4 4"}, "0 1 0") + algorithm +
                        Arguments{"RMCRT/algorithm/coarsenExtraCells=true"},
                    "radiationVolq");
      EXPECT_EQ(incident.size(), 64U);
      for (const auto& entry : incident) ASSERT_NEAR(entry.second / sigma_t4(900), 4, 1e-10);
    }
  }
}

TEST(RadiationLevels, TheOnionNearsOneLevelAsItsHaloGrows) {
  for (const char* precision : {"RMCRT/@type=double", "RMCRT/@type=float"}) {
    const Arguments scene{"benchmark=3", precision};
    const Values expected = traced(scene + one_trace("12 12 12", 8), "radiationVolq");
    const auto with = [&](const std::string& halo) {
      return traced_on(
          2, scene + one_trace("3 3 3", 8) + finer_levels({"6 6 6", "12 12 12"}) + onion(halo),
          "radiationVolq");
    };
    const double wide = greatest_change(expected, with("haloCells=6 6 6"));
    EXPECT_GT(wide, 1e-4);
    EXPECT_LT(wide, greatest_change(expected, with("haloCells=1 1 1")));
    EXPECT_LT(greatest_change(expected, with("haloLength=1")), 1e-12);
  }
}

TEST(RadiationLevels, TheCoarseLevelsResultIsInterpolated) {
  for (const int order : {0, 1}) {
    const Workspace workspace;
    workspace.simulate(
        shipped_input("radiation"),
        one_trace("4 4 4", 5) + finer_levels({"8 4 4", "16 4 12"}) + on_coarse_level(order));
    for (const char* field : {"divQ", "radiationVolq"}) {
      const Values coarse = workspace.values(field);
      const Values fine = workspace.values(field, {"--level", "2"});
      const auto along_x = [&](int k) {
        return std::lerp(coarse.at({1, 2, k}), coarse.at({2, 2, k}), order * 3.0 / 8);
      };
      EXPECT_NEAR(fine.at({7, 2, 3}), std::lerp(along_x(1), along_x(0), order / 3.0), 1e-14);
      EXPECT_NEAR(fine.at({0, 1, 4}), coarse.at({0, 1, 1}) * (1 - order * 3.0 / 8), 1e-14);
    }
  }
}

// Uintah's repeatable stream is so correlated that its sums are 0.3% off.
TEST(RadiationLevels, RunsUintahsCasesUnchanged) {
  const std::filesystem::path folder = uintah_case("RMCRT_ML");
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  const Workspace workspace;
  workspace.simulate(folder / "input.ups", {});
  const Table steps = table_of(contents_of(folder / "steps.csv"), ',');
  EXPECT_EQ(workspace.outputs().size(), steps.size() - 1);
  for (const auto& [step, time] : workspace.outputs()) {
    EXPECT_EQ(time, std::stod(steps.at(step)[1]));
  }
  expect_uintahs_sums(workspace, folder, "color", 1e-13, "1");
  for (const char* level : {"0", "1"}) {
    expect_uintahs_sums(workspace, folder, "abskg", 1e-13, level);
    expect_uintahs_sums(workspace, folder, "sigmaT4", 1e-13, level);
    expect_uintahs_sums(workspace, folder, "divQ", 6e-3, level);
  }
}

TEST(RadiationLevels, TheBitsAreTheSameOnAnyLayoutAndAcrossARestart) {
  for (const Arguments& algorithm : {onion("haloCells=2 3 1"), on_coarse_level(1)}) {
    const Arguments changes = one_trace("4 3 2", 5) + all_walls(400, 0.5) +
                              Arguments{"benchmark=3", "Time/max_Timesteps=5", "calc_frequency=4",
                                        "DataArchiver/checkpoint/@timestepInterval=2",
                                        "DataArchiver/checkpoint/@cycle=9"} +
                              finer_levels({"8 6 4", "16 12 8"}, "0 1 0") + algorithm;
    const Workspace workspace;
    Arguments options{"--threads", "1"};
    // That check runs on the cores, whose last bits are not a GPU's.
    if (!Backend::has_gpus()) options.emplace_back("--check-access");
    workspace.simulate(shipped_input("radiation"), changes, 1, options);
    workspace.simulate(
        shipped_input("radiation"),
        changes + Arguments{"Grid/Level[1]/Box/patches=2 1 2", "Grid/Level[2]/Box/patches=2 3 1",
                            "Grid/Level[3]/Box/patches=4 2 2"},
        3, {"--threads", "2"});
    succeed(workspace, {"compare", "out.000", "out.001"});
    succeed(workspace, {"--restart", "out.001", "--checkpoint", "0", "--devices", two_devices()},
            2);
    succeed(workspace, {"compare", "out.000", "out.002", "--common-steps"});
  }
}

TEST(RadiationLevels, RefusesBadInput) {
  const Arguments two = one_trace("4 4 4", 1) + finer_levels({"8 8 8"});
  const Arguments good = two + onion("haloCells=1 1 1");
  const std::vector<std::pair<Arguments, std::string>> cases{
      {two, "singleLevel is not supported on several levels"},
      {two + on_coarse_level(2), "order 2 is not supported"},
      {two + onion("haloCells=1 -1 1"), "from 0 to 256"},
      {two + onion("haloLength=1e30"), "Shorten it"},
      {two + onion("ROI_extents/@type=dynamic"), "Use patch_based"},
      {good + Arguments{"RMCRT/algorithm/coarsenExtraCells=true",
                        condition(Face::y_plus, 1) + "@var=Neumann"},
       "averaging the walls"},
      {good + Arguments{"AMR/useLockStep=false"}, "Add <useLockStep>"},
      {good + Arguments{"Grid/Level[2]/Box/upper=0.5 1 1"}, "only part of the domain"},
      {good + finer_levels({"8 8 8", "8 8 16", "8 16 16", "16 16 16"}), "on 5 levels"}};
  expect_refusals(cases);
}

}  // namespace
}  // namespace selvage::test::radiation
