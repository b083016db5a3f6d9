#include "simulation/resources/stated_costs.hpp"

#include <fmt/format.h>

#include <limits>

namespace selvage {

bool has_stated_costs(const Problem& problem) {
  return problem.program().weights ||
         problem.balancing().forecaster == BalanceRules::Forecaster::model;
}

float stated_cost(const Problem& problem, int grid_box, Int3 position, double time, double work,
                  double particles) {
  constexpr double most = std::numeric_limits<float>::max();
  const GridBox& box = problem.level().boxes()[grid_box];
  const Box cells = box.cells_of({position, position + Int3::filled(1)});
  if (const Weights& weights = problem.program().weights) {
    const double weight = weights(cells, time);
    if (weight >= 0 && weight <= most) return static_cast<float>(weight);
    throw DeclarationError(
        fmt::format("weights gives {} for the patch at {}. Give a finite cost of 0 or more.",
                    weight, to_string(cells.lo)));
  }
  const Grid& grid = problem.level().grid();
  const std::int64_t extra =
      (cells.grown(grid.extra_cells) & GridBox{grid.cells}.territory(cells)).volume() -
      cells.volume();
  const BalanceRules& rules = problem.balancing();
  const double cost =
      rules.patch_cost + rules.cell_cost * (static_cast<double>(cells.volume()) + work) +
      rules.extra_cell_cost * static_cast<double>(extra) + rules.particle_cost * particles;
  return static_cast<float>(std::min(cost, most));
}

Costs first_costs(const Problem& problem, double time) {
  const Level& level = problem.level();
  if (!has_stated_costs(problem)) return Costs(level);
  std::vector<float> costs(level.patch_count());
  for (int box = 0; box < std::ssize(level.boxes()); ++box) {
    for_each_index(level.boxes()[box].patches(), [&](Int3 position) {
      costs[level.patch_id(box, position)] = stated_cost(problem, box, position, time, 0, 0);
    });
  }
  return {level, costs};
}

}  // namespace selvage
