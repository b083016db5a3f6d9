#include "solver/multigrid_hierarchy.hpp"

#include <algorithm>

namespace selvage::solver {
namespace {

/// Of the strongest coupling: cells that are up to one and a half times as long.
constexpr double strong_share = 0.44;

MultigridLevel level_on(const Tasks& tasks, Vec3 k) {
  const Grid& grid = tasks.grid();
  MultigridLevel level{tasks, {}, Int3::filled(1)};
  Vec3 strength{};
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.cells.extent()[axis] == 1 || k[axis] == 0) continue;
    level.reach[axis] = 1;
    strength[axis] = k[axis] / (grid.spacing[axis] * grid.spacing[axis]);
  }
  const double strongest = std::max({strength[0], strength[1], strength[2]});
  for (int axis = 0; axis < 3; ++axis) {
    if (level.reach[axis] == 1 && strength[axis] >= strong_share * strongest) level.ratio[axis] = 2;
  }
  return level;
}

/// A smaller grid stays in the cache.
constexpr std::int64_t least_uniform_cells = std::int64_t{1} << 15;

/// Walls change the rows of the outer cells, and a thin last cell that of its neighbour too.
Box uniform_cells(const Tasks& tasks, const Equation& equation) {
  const Box& cells = tasks.grid().cells;
  if (!std::holds_alternative<Vec3>(equation.k) || !std::holds_alternative<double>(equation.a) ||
      tasks.count(Centring::cell) < std::max(cells.volume(), least_uniform_cells)) {
    return {};
  }
  Box uniform = cells;
  for (int axis = 0; axis < 3; ++axis) {
    if (cells.extent()[axis] > 1) uniform = uniform.grown(unit(axis) * -2, unit(axis) * -3);
  }
  return uniform.empty() ? Box{} : uniform;
}

}  // namespace

MultigridLevel finest_level(const Tasks& tasks, const Equation& equation) {
  const Vec3* constant = std::get_if<Vec3>(&equation.k);
  return level_on(tasks, constant != nullptr ? *constant : Vec3::filled(1));
}

std::vector<MultigridLevel> multigrid_hierarchy(const Tasks& tasks, const Equation& equation) {
  std::vector<MultigridLevel> hierarchy{finest_level(tasks, equation)};
  while (hierarchy.back().ratio != Int3::filled(1)) {
    hierarchy.push_back(
        finest_level(hierarchy.back().tasks.coarsened(hierarchy.back().ratio), equation));
  }
  for (int number = 0; number < std::ssize(hierarchy); ++number) {
    hierarchy[number].number = number;
    hierarchy[number].uniform = uniform_cells(hierarchy[number].tasks, equation);
  }
  return hierarchy;
}

std::vector<MultigridLevel> hierarchy_across(int axis, const MultigridLevel& finest) {
  std::vector<MultigridLevel> hierarchy;
  for (Tasks tasks = finest.tasks;; tasks = tasks.coarsened(hierarchy.back().ratio)) {
    MultigridLevel& level = hierarchy.emplace_back(level_on(tasks, Vec3::filled(1)));
    level.ratio = level.reach + Int3::filled(1);
    level.ratio[axis] = 1;
    if (level.ratio == Int3::filled(1)) return hierarchy;
  }
}

}  // namespace selvage::solver
