// Times the partitioner on uneven costs. A time is the least processor time of several runs, and
// includes the table of costs and the merging of blocks.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <limits>
#include <random>

#include "loadbalancer/bottleneck.hpp"
#include "loadbalancer/curve_order.hpp"
#include "loadbalancer/partition.hpp"

namespace {

using namespace selvage;

template <class Action>
double least_seconds(const Action& action) {
  double least = std::numeric_limits<double>::infinity();
  for (int run = 0; run < 5; ++run) {
    const std::clock_t start = std::clock();
    action();
    least = std::min(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return least;
}

Level level_with(Int3 patches) { return {Grid{}, {{{{}, patches * 8}, patches}}}; }

/// Noise of a factor of three, on a hill that is four times as high as the plain around it.
std::vector<float> uneven_costs(const Level& level) {
  std::mt19937 engine(1);
  const Box patches = level.boxes()[0].patches();
  std::vector<float> costs(level.patch_count());
  for_each_index(patches, [&](Int3 patch) {
    Vec3 offset{};
    for (int axis = 0; axis < 3; ++axis) offset[axis] = 1.0 * patch[axis] / patches.hi[axis] - 0.4;
    const double noise = 0.5 + static_cast<double>(engine()) / std::mt19937::max();
    costs[level.patch_id(0, patch)] =
        static_cast<float>(noise * (1 + 3 * std::exp(-20 * dot(offset, offset))));
  });
  return costs;
}

double over_the_optimum(const Costs& costs, std::span<const double> speeds,
                        const std::vector<Block>& blocks) {
  std::vector<double> times(speeds.size());
  for (const Block& block : blocks) {
    times[block.owner] +=
        static_cast<double>(costs.units_of(block.grid_box, block.patches)) / speeds[block.owner];
  }
  return *std::max_element(times.begin(), times.end()) /
             least_bottleneck(CurveOrder(costs, Order::curve).listed(), speeds) -
         1;
}

void measure(Int3 patches, int ranks, bool equal_speeds) {
  const Level level = level_with(patches);
  const std::vector<float> by_patch = uneven_costs(level);
  std::vector<double> speeds(ranks, 1.0);
  for (int rank = 0; rank < ranks && !equal_speeds; ++rank) speeds[rank] += rank % 7 / 3.0;
  std::vector<Block> blocks;
  const double seconds = least_seconds([&] { blocks = partition(Costs(level, by_patch), speeds); });
  const double layout_seconds = least_seconds([&] { return Layout(level, blocks); });
  fmt::print("{:>10} {:>7} {:>8} {:>9.4f} {:>13.2f} {:>12.2f}% {:>15.4f}\n", level.patch_count(),
             ranks, equal_speeds ? "equal" : "1 to 3", seconds,
             static_cast<double>(blocks.size()) / ranks,
             100 * over_the_optimum(Costs(level, by_patch), speeds, blocks), layout_seconds);
}

void measure_by_cells(Int3 patches, int ranks) {
  const Level level = level_with(patches);
  std::vector<Block> blocks;
  const double seconds = least_seconds([&] { blocks = partition(level, ranks); });
  fmt::print("{:>10} {:>7} {:>8} {:>9.4f} {:>13.2f}\n", level.patch_count(), ranks, "equal",
             seconds, static_cast<double>(blocks.size()) / ranks);
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  fmt::print("   patches   ranks   speeds   seconds blocks a rank  over optimum  Layout seconds\n");
  for (const int ranks : {100'000, 10'000}) {
    for (const Int3 patches : {Int3{50, 50, 80}, Int3{125, 125, 128}})
      measure(patches, ranks, true);
  }
  measure({125, 125, 128}, 100'000, false);
  measure({64, 64, 64}, 7, true);
  fmt::print("By cells:\n");
  measure_by_cells({64, 64, 64}, 7);
  measure_by_cells({125, 125, 128}, 100'000);
  for (const int ranks : {7, 10'000}) measure_by_cells({1000, 1000, 1000}, ranks);
}
