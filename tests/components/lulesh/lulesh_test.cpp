// lulesh against the original's results and against itself, and its answers to bad input.
#include <cmath>

#include "tests/support/resuming.hpp"

namespace selvage::test::sedov {
namespace {

Arguments blast_on(const std::string& cells, const std::string& patches = "1 1 1") {
  return {"Grid/Level/Box/resolution=" + cells, "Grid/Level/Box/patches=" + patches};
}

Arguments cube_of(int side) {
  const std::string count = std::to_string(side);
  return blast_on(count + " " + count + " " + count);
}

Arguments for_cycles(int count) {
  return {"Time/maxTime=0", "Time/max_Timesteps=" + std::to_string(count),
          "DataArchiver/outputInterval=1", "DataArchiver/outputLastTimestep=true"};
}

Finished run_blast(const Workspace& workspace, const Arguments& changes, int ranks = 1,
                   const Arguments& options = {"--threads", "1"}) {
  return workspace.simulate(shipped_input("lulesh"), changes, ranks, options);
}

/// From cycle 0 on.
std::vector<double> times_in(const Workspace& workspace) {
  std::vector<double> times{0};
  for (const auto& row : table_of(workspace.read("out/origin_energy.dat"), '\t')) {
    times.push_back(std::stod(row[0]));
  }
  return times;
}

struct Original {
  int side;
  std::size_t cycles;
  double energy;
  std::map<int, double> steps;
};

void expect_original(const Original& original, bool to_the_end = true) {
  const Workspace workspace;
  run_blast(workspace, cube_of(original.side) + (to_the_end ? Arguments{} : for_cycles(50)));
  const std::vector<double> times = times_in(workspace);
  for (const auto& [cycle, dt] : original.steps) {
    EXPECT_NEAR((times.at(cycle) - times.at(cycle - 1)) / dt, 1, 1e-11) << cycle;
  }
  if (!to_the_end) return;
  EXPECT_EQ(times.size() - 1, original.cycles);
  EXPECT_EQ(times.back(), 0.01);
  EXPECT_NEAR(workspace.reduction("origin_energy").back() / original.energy, 1, 1e-12);
}

Original row_of(int side, std::size_t cycles, double energy, std::array<double, 4> dt) {
  return {
      side, cycles, energy, {{1, dt[0]}, {2, 1.2 * dt[0]}, {3, dt[1]}, {10, dt[2]}, {50, dt[3]}}};
}

// The sanitizers make the larger sizes too slow to finish.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool finishes_large = false;
#else
constexpr bool finishes_large = true;
#endif

TEST(Lulesh, GivesTheOriginalsResultsAtSmallSizes) {
  expect_original(
      row_of(5, 72, 7.8536651021458447e+03,
             {3.417997095087e-04, 1.405870867444e-04, 8.596831504857e-05, 1.382184076972e-04}));
  expect_original(
      row_of(10, 231, 2.7205311684703469e+04,
             {6.042222310030e-05, 2.485252059605e-05, 1.519719463454e-05, 2.443381335210e-05}));
}

TEST(Lulesh, GivesTheOriginalsResultsAtMiddleSizes) {
  expect_original(
      row_of(15, 400, 5.7028937933283960e+04,
             {2.192646158820e-05, 9.018665819605e-06, 5.514869981688e-06, 8.866722249563e-06}),
      finishes_large);
  expect_original(
      row_of(20, 575, 9.6688559815778353e+04,
             {1.068124092215e-05, 4.393346460762e-06, 2.686509845274e-06, 4.319328778093e-06}),
      finishes_large);
}

TEST(Lulesh, GivesTheOriginalsResultsAtItsDefaultSize) {
  if (!finishes_large) GTEST_SKIP() << "it is too slow with a sanitizer";
  expect_original(
      row_of(30, 932, 2.0250747850719938e+05,
             {3.876087419110e-06, 1.594289939575e-06, 9.749004903534e-07, 1.567429857500e-06}));
}

TEST(Lulesh, GivesTheOriginalsEnergyAlongTheWay) {
  const Workspace workspace;
  EXPECT_TRUE(
      mentions(run_blast(workspace, cube_of(10) + for_cycles(50)).out, {"zone-cycles a second"}));
  const std::vector<double> energies = workspace.reduction("origin_energy");
  const std::map<int, double> original{{1, 4.333328943759e+05},
                                       {2, 3.805068695167e+05},
                                       {3, 3.606883901677e+05},
                                       {10, 2.596764195552e+05},
                                       {50, 8.104795751845e+04}};
  for (const auto& [cycle, energy] : original)
    EXPECT_NEAR(energies.at(cycle - 1) / energy, 1, 1e-12);
}

TEST(Lulesh, IsSymmetricAndKeepsItsMass) {
  const Workspace workspace;
  run_blast(workspace,
            cube_of(8) + for_cycles(120) + Arguments{"DataArchiver/save[7]/@label=volume"});
  const Values energy = workspace.values("energy");
  const Values density = workspace.values("density");
  const Values volume = workspace.values("volume");
  EXPECT_GT(energy.at({5, 2, 1}), 1);
  for (const auto& [cell, value] : energy) {
    const auto [i, j, k] = cell;
    EXPECT_NEAR(energy.at({j, i, k}), value, 1e-10 * std::abs(value));
    EXPECT_NEAR(energy.at({k, j, i}), value, 1e-10 * std::abs(value));
    EXPECT_DOUBLE_EQ(density.at(cell) * volume.at(cell), 1);
  }
  const Values x = workspace.values("position");
  EXPECT_EQ(x.at({0, 2, 3}), 0);
  EXPECT_GT(x.at({1, 0, 0}), 2 * 1.125 / 8);
}

/// Long enough for the blast to reach the free surfaces of a small grid.
std::string blast_results(const Arguments& changes, int ranks = 1,
                          const Arguments& options = {"--threads", "1"}) {
  const Workspace workspace;
  run_blast(workspace, for_cycles(40) + changes, ranks, options);
  return workspace.csv("energy") + workspace.csv("position") +
         workspace.read("out/origin_energy.dat");
}

TEST(Lulesh, GivesTheSameBitsOnAnyLayout) {
  const std::string plain = blast_results(blast_on("19 4 3"));
  EXPECT_TRUE(blast_results(blast_on("19 4 3", "3 2 2"), 3, {"--threads", "2"}) == plain);
  EXPECT_TRUE(blast_results(
                  blast_on("19 4 3", "19 4 3") + Arguments{"Grid/Level/Box/extraCells=1 2 1"}, 2) ==
              plain);
}

TEST(Lulesh, GivesTheSameBitsOnDevicesAndInTiles) {
  const std::string plain = blast_results(blast_on("19 4 3"));
  const Arguments cut = blast_on("19 4 3", "4 1 3");
  EXPECT_TRUE(blast_results(cut, 2, {"--devices", two_devices()}) == plain);
  EXPECT_TRUE(blast_results(cut, 1, {"--scratchpad", "8KiB"}) == plain);
  EXPECT_TRUE(blast_results(cut, 1, {"--check-access"}) == plain);
}

TEST(Lulesh, RegionsAndTheirBalancingChangeNoBit) {
  const Arguments regions =
      blast_on("19 4 3", "5 2 3") +
      Arguments{"Lulesh/regions=11", "LoadBalancer/@type=DLB", "LoadBalancer/timestepInterval=3"};
  const std::string plain = blast_results(blast_on("19 4 3"));
  EXPECT_TRUE(blast_results(regions, 2) == plain);
  EXPECT_TRUE(blast_results(regions + Arguments{"LoadBalancer/dynamicAlgorithm=random"}, 3) ==
              plain);
}

/// How many cells each region has, after checking how often they repeat.
std::map<int, int> region_sizes(const Arguments& changes, const std::vector<int>& repeats,
                                int ranks = 1) {
  const Workspace workspace;
  run_blast(
      workspace,
      cube_of(24) + for_cycles(1) + changes +
          Arguments{"DataArchiver/save[7]/@label=region", "DataArchiver/save[8]/@label=repeats"},
      ranks);
  const Values work = workspace.values("repeats");
  std::map<int, int> sizes;
  for (const auto& [cell, region] : workspace.values("region")) {
    EXPECT_EQ(work.at(cell), repeats.at(static_cast<int>(region)));
    ++sizes[static_cast<int>(region)];
  }
  return sizes;
}

TEST(Lulesh, AssignsRegionsAlikeOnAnyLayout) {
  const std::vector repeats{1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 20};
  const std::map<int, int> sizes = region_sizes({"Lulesh/regions=11"}, repeats);
  EXPECT_EQ(sizes.size(), 11);
  EXPECT_EQ(region_sizes({"Lulesh/regions=11", "Grid/Level/Box/patches=3 2 5"}, repeats, 2), sizes);
}

TEST(Lulesh, RegionsFollowTheirCostAndBalance) {
  EXPECT_EQ(region_sizes({"Lulesh/regions=1", "Lulesh/cost=2"}, {3}).size(), 1);
  std::map<int, int> steep =
      region_sizes({"Lulesh/regions=5", "Lulesh/cost=0", "Lulesh/balance=16"}, {1, 1, 1, 1, 10});
  EXPECT_GT(steep[3] + steep[4], 0.95 * 24 * 24 * 24);
}

TEST(Lulesh, ResumesWithTheSameBits) {
  const Workspace workspace;
  run_blast(workspace,
            blast_on("5 5 5", "2 1 2") + Arguments{"Lulesh/regions=3",
                                                   "DataArchiver/checkpoint/@timestepInterval=12",
                                                   "DataArchiver/checkpoint/@cycle=9"});
  const int step = steps_in(workspace, "out.000/checkpoints").at(1);
  succeed(workspace, {"--restart", "out.000", "--checkpoint", "1"}, 2);
  expect_rest_of(workspace, "out.000", "out.001", step);
}

TEST(Lulesh, RunsOnOneOrTwoCellsASide) {
  const Workspace one;
  run_blast(one, cube_of(1));
  EXPECT_EQ(times_in(one), (std::vector{0.0, 0.01}));
  EXPECT_DOUBLE_EQ(one.reduction("origin_energy").back(), 3.948746e7 / (45 * 45 * 45));
  const Workspace two;
  run_blast(two, blast_on("2 2 2", "2 2 2"), 3);
  EXPECT_EQ(times_in(two).back(), 0.01);
  EXPECT_LT(two.reduction("origin_energy").back(), two.reduction("origin_energy").front());
}

TEST(Lulesh, TakesItsPositionsFromTheCellsAlone) {
  const Workspace workspace;
  const Arguments elsewhere{"Grid/Level/Box/lower=-1 0 3", "Grid/Level/Box/upper=1 1 7"};
  const std::string notice = "<lower> and <upper> have no effect";
  const Finished moved = run_blast(workspace, cube_of(4) + elsewhere);
  EXPECT_TRUE(mentions(moved.out + moved.errors, {notice}));
  const Finished plain = run_blast(workspace, cube_of(4));
  EXPECT_FALSE(mentions(plain.out + plain.errors, {notice}));
  EXPECT_EQ(blast_results(cube_of(4) + elsewhere), blast_results(cube_of(4)));
}

TEST(Lulesh, AMultiplierScalesEveryStep) {
  const Workspace workspace;
  run_blast(workspace, cube_of(5) + Arguments{"Time/timestep_multiplier=0.5"});
  const std::vector<double> times = times_in(workspace);
  EXPECT_NEAR(times[1], 3.417997095087e-04 / 2, 1e-15);
  EXPECT_NEAR(static_cast<double>(times.size()), 2 * 72, 15);
  EXPECT_EQ(times.back(), 0.01);
}

// The blast's energy grows as the cube of the longest side.
TEST(Lulesh, StopsAtAFailedCellEvenInTheLastCycle) {
  const std::map<Arguments, std::string> cases{
      {cube_of(5) + Arguments{"Time/delt_min=0.01"}, "turned inside out"},
      {blast_on("4000 1 1", "2 1 1"), "viscosity is above 1e12"}};
  for (const auto& [changes, complaint] : cases) {
    const Finished run = Workspace().run(
        Arguments{shipped_input("lulesh")} + with_changes(changes + for_cycles(2)), 2);
    EXPECT_EQ(run.status, 1);
    EXPECT_TRUE(mentions(run.errors, {complaint}));
  }
}

TEST(Lulesh, RefusesBadInput) {
  const std::string box = "Grid/Level/Box[2]/";
  const std::map<Arguments, std::string> cases{
      {{"Lulesh/regions=-1"}, "is negative"},
      {{"Lulesh/regions=129"}, "<regions> cannot be 129"},
      {{"Lulesh/regions=2", "Lulesh/cost=1e6"}, "<cost> cannot be 1000000"},
      {{"Lulesh/regions=2", "Lulesh/balance=17"}, "<balance> cannot be 17"},
      {{"Grid/Level/periodic=0 1 0"}, "periodic axes"},
      {{box + "lower=1.125 0 0", box + "upper=2.25 0.5625 1.125", box + "resolution=30 15 30"},
       "not a box"}};
  for (const auto& [changes, complaint] : cases) {
    const Finished run =
        Workspace().run(Arguments{shipped_input("lulesh"), "--check"} + with_changes(changes));
    EXPECT_EQ(run.status, 2) << complaint;
    EXPECT_TRUE(mentions(run.errors, {complaint}));
  }
  const Finished idle =
      succeed(Workspace(), {shipped_input("lulesh"), "--check", "--set", "Lulesh/cost=3"});
  EXPECT_TRUE(mentions(idle.out + idle.errors, {"<cost> has no effect"}));
}

}  // namespace
}  // namespace selvage::test::sedov
