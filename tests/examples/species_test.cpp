#include <cmath>
#include <numbers>
#include <sstream>

#include "tests/support/resuming.hpp"

namespace selvage::test {
namespace {

std::string species_input() { return source_folder() / "examples/species/species.ups"; }

/// Bateman's solution of a chain, in which each species is also lost at the rate `damping[s]`.
double chain_solution(const std::array<double, 4>& rates, const std::array<double, 4>& damping,
                      int species, double time) {
  double sum = 0;
  for (int i = 0; i <= species; ++i) {
    double term = std::exp(-(rates[i] + damping[i]) * time);
    for (int j = 0; j <= species; ++j) {
      if (j != i) term /= (rates[j] + damping[j]) - (rates[i] + damping[i]);
    }
    sum += term;
  }
  for (int s = 0; s < species; ++s) sum *= rates[s];
  return sum;
}

/// At a uniform temperature, the mean and the wave each follow a chain of their own.
double species_error(int along_x, double step) {
  const Workspace workspace("species");
  workspace.simulate(species_input(),
                     {"species/cold=650", "species/hot=650", "Time/end_at_max_time_exactly=true",
                      fmt::format("Grid/Level/Box/resolution=[{},2,1]", along_x),
                      fmt::format("Time/delt_max={}", step)});
  const std::array rates{1.75, 0.65, 0.2125, 0.0};  // a quarter of the way from 600 to 800
  std::array damping{0.02, 0.01, 0.005, 0.001};
  for (double& each : damping) each *= std::numbers::pi * std::numbers::pi;
  const Table rows = table_of(workspace.csv("Y"), ',');
  EXPECT_EQ(rows.at(0), (Arguments{"i", "j", "k", "Y_A", "Y_B", "Y_C", "Y_D"}));
  EXPECT_EQ(std::ssize(rows), 2 * along_x + 1);
  double error = 0;
  for (std::size_t n = 1; n < rows.size(); ++n) {
    const double wave = 0.5 * std::cos(std::numbers::pi * (std::stod(rows[n][0]) + 0.5) / along_x);
    for (int s = 0; s < 4; ++s) {
      const double exact =
          chain_solution(rates, {}, s, 1) + wave * chain_solution(rates, damping, s, 1);
      error = std::max(error, std::abs(std::stod(rows[n][3 + s]) - exact));
    }
  }
  return error;
}

TEST(SpeciesExample, ConvergesToTheExactSolution) {
  const double coarse = species_error(16, 0.004);
  const double fine = species_error(32, 0.001);
  EXPECT_LT(fine, 5e-4);
  EXPECT_NEAR(coarse / fine, 4, 0.2);
}

TEST(SpeciesExample, TakesInitialValuesProbesAndMeansOfItsArray) {
  const Workspace workspace("species");
  // The last species does not decay, and nothing feeds it.
  workspace.simulate(species_input(),
                     {"Time/max_Timesteps=3", "Initial/@label=Y", "Initial/@value=[0, 0, 0, 2]",
                      "DataArchiver/probe/@name=gauge", "DataArchiver/probe/@label=Y",
                      "DataArchiver/probe/@at=[0.01, 0.5, 0.5]", "DataArchiver/mean/@label=Y",
                      "DataArchiver/save[2]/@label=Y_mean"});
  const Table means = table_of(workspace.csv("Y_mean"), ',');
  EXPECT_EQ(means.at(0).back(), "Y_mean_D");
  EXPECT_EQ(means.at(1), (Arguments{"0", "0", "0", "0", "0", "0", "2"}));
  EXPECT_TRUE(mentions(table_of(workspace.read("out/gauge.dat"), '\t').at(2).at(1), {"0 0 0 2"}));
}

TEST(SpeciesExample, KeepsItsMassWithTheSameBitsOnAnyDecomposition) {
  const Workspace workspace("species");
  const Arguments brief{"Time/maxTime=0.1"};
  workspace.simulate(species_input(), brief + Arguments{"Grid/Level/Box/patches=[1,1,1]"});
  std::istringstream masses(table_of(workspace.read("out/mass.dat"), '\t').back().back());
  double total = 0;
  for (double mass = 0; masses >> mass;) total += mass;
  EXPECT_NEAR(total, 1, 1e-14);

  // The start takes a cosine, in which cores and GPUs differ.
  const Arguments other{species_input(), "--set", "DataArchiver/filebase=other", "--devices",
                        two_devices()};
  succeed(workspace, other + with_changes(brief + Arguments{"Grid/Level/Box/patches=[8,4,1]"}), 3);
  succeed(workspace, {"compare", "out", "other"});
}

}  // namespace
}  // namespace selvage::test
