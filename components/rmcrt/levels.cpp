#include "levels.hpp"

#include <algorithm>
#include <cmath>

namespace selvage::components::radiation {
namespace {

double halo_along(int axis, const Settings& settings, const Grid& grid) {
  if (!settings.halo_length) return settings.halo_cells[axis];
  constexpr double rounding = 1e-9;
  return std::ceil(*settings.halo_length / grid.spacing[axis] - rounding);
}

void check_onion(const Input& algorithm, const Settings& settings,
                 const std::vector<GridLevel>& levels) {
  if (std::ssize(levels) > most_onion_levels) {
    algorithm.fail("dataOnion on " + std::to_string(levels.size()) + " levels is not supported",
                   "Use up to " + std::to_string(most_onion_levels));
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (halo_along(axis, settings, levels.back().grid) <= widest_halo) continue;
    algorithm.fail(
        "<haloLength> spans over " + std::to_string(widest_halo) + " of the finest cells",
        "Shorten it");
  }
}

}  // namespace

bool has_inner_walls(const Settings& settings, const Tasks& tasks) {
  return settings.has_intrusions || tasks.count(Centring::cell) != tasks.grid().cells.volume();
}

bool starts_rays(const Settings& settings, const Tasks& tasks) {
  if (settings.algorithm != Algorithm::data_onion) return tasks.level() == 0;
  return tasks.level() + 1 == std::ssize(tasks.levels());
}

void check_levels(const Input& block, const Settings& settings,
                  const std::vector<GridLevel>& levels) {
  const Input algorithm = block.find_child("algorithm").value_or(block);
  const bool takes_one = settings.algorithm == Algorithm::single_level;
  if (takes_one && levels.size() > 1) {
    algorithm.fail("the algorithm singleLevel is not supported on several levels",
                   R"(Use <algorithm type="dataOnion"> or "RMCRT_coarseLevel")");
  }
  if (!takes_one && levels.size() == 1) {
    algorithm.fail("this algorithm is not supported on one level",
                   "Add a coarser <Level>, or use singleLevel");
  }
  for (const GridLevel& level : levels) {
    if (!level.covers_domain) {
      block.fail("radiation on a level that covers only part of the domain is not supported",
                 R"(Use <AMR type="StaticGridML">, and let each level span the domain)");
    }
    if (level.substeps > 1) {
      block.fail("radiation on subcycled levels is not supported",
                 "Add <useLockStep>true</useLockStep> to <AMR>");
    }
  }
  if (settings.algorithm == Algorithm::data_onion) check_onion(algorithm, settings, levels);
}

Int3 ratio_between(const GridLevel& coarse, const GridLevel& fine) {
  return coarse_index(fine.ratio, coarse.ratio);
}

Int3 shell_radius(const Settings& settings, const std::vector<GridLevel>& levels, int level) {
  Int3 radius{};
  if (level + 1 < std::ssize(levels)) {
    radius = -coarse_index(-shell_radius(settings, levels, level + 1),
                           ratio_between(levels[level], levels[level + 1]));
  }
  const Grid& grid = levels[level].grid;
  for (int axis = 0; axis < 3; ++axis) {
    radius[axis] += static_cast<int>(halo_along(axis, settings, grid));
    if (grid.periodic[axis] != 0) continue;
    radius[axis] = std::min(radius[axis], grid.cells.extent()[axis] - 1);
  }
  return radius;
}

Halo shell_reach(const Settings& settings, const std::vector<GridLevel>& levels, int level) {
  return halo::all(shell_radius(settings, levels, level) + Int3::filled(1));
}

}  // namespace selvage::components::radiation
