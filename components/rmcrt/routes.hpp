// What a task that traces rays reads on each level, and its way through those levels.
#pragma once

#include <numeric>

#include "packing.hpp"
#include "traversals.hpp"

namespace selvage::components::radiation {

inline Enclosure enclosure_of(const Settings& settings, const Grid& grid, double longest_leg) {
  // In clear gas between mirrors, nothing else ends a ray.
  const double furthest = 1000 * diagonal_of(grid);
  const double longest_detour = 1000 * furthest;
  const bool is_bounded = settings.range.value_or(INFINITY) < longest_detour;
  Vec3 round_trip{};
  for (int axis = 0; axis < 3; ++axis) {
    round_trip[axis] = grid.periodic[axis] == 0 ? 2.0 * grid.cells.extent()[axis] : INFINITY;
  }
  return {.cells = grid.cells,
          .spacing = grid.spacing,
          .periodic = grid.periodic,
          .quantum = std::ldexp(1.0, std::ilogb(longest_leg) - 50),
          .range = is_bounded ? settings.range.value_or(0) : furthest,
          .detour = is_bounded || grid.periodic == Int3::filled(1) ? 0 : longest_detour,
          .round_trip = round_trip,
          .is_bounded = is_bounded,
          // From 4 times the input's, rays take about as long as if they were cut at that. Weights
          // below 1e-12 are lost in rounding, and above 0.5 too little has been seen for a mean.
          .threshold = std::clamp(4 * settings.threshold, 1e-12, 0.5),
          .reflects = settings.reflects,
          .scattering = settings.scattering};
}

template <class Medium, class Rays>
Onion<Medium, Rays> onion_of(const Settings& settings, const std::vector<GridLevel>& levels) {
  const int finest = static_cast<int>(levels.size()) - 1;
  Onion<Medium, Rays> onion{{}, levels.front().grid.cells, finest, {}};
  double longest_leg = diagonal_of(levels.front().grid);
  for (int level = finest; level > 0; --level) {
    const Grid& grid = levels[level].grid;
    const Int3 radius = shell_radius(settings, levels, level);
    onion.peels[finest - level] = {grid.cells, ratio_between(levels[level - 1], levels[level]),
                                   radius};
    for (int axis = 0; axis < 3; ++axis) {  // A shell may be wider than a periodic domain.
      longest_leg = std::max(longest_leg, (2 * radius[axis] + 1) * grid.spacing[axis]);
    }
  }
  onion.domain = enclosure_of(settings, levels.back().grid, longest_leg);
  return onion;
}

inline Sampler sampler_of(const Settings& settings, int rays, bool from_centre) {
  int sector_step = 0;
  if (settings.latin_hypercube) {  // The golden ratio spreads the directions most evenly.
    sector_step = static_cast<int>(std::lround(rays / std::numbers::phi));
    while (std::gcd(sector_step, rays) != 1) ++sector_step;
  }
  return {rays, from_centre, sector_step};
}

template <class Medium, class Rays, class Declare>
void with_route_through(const Tasks& tasks, const Settings& settings, const Declare& declare) {
  if (settings.algorithm != Algorithm::data_onion) {
    const Grid& grid = tasks.grid();
    declare(OneLevel<Medium, Rays>{enclosure_of(settings, grid, diagonal_of(grid))},
            reads(whole(packed_level<Medium>())));
    return;
  }
  const std::vector<GridLevel> levels = tasks.levels();
  const auto near = packed_shells<Medium>(settings, levels);
  auto own = reads(near, shell_reach(settings, levels, tasks.level()));
  const auto coarser_by = [&](int count) {
    const int level = tasks.level() - count;
    if (level < 1) return own;
    return reads(coarser(near, ratio_between(levels[level], levels.back())),
                 shell_reach(settings, levels, level));
  };
  declare(onion_of<Medium, Rays>(settings, levels), own, coarser_by(1), coarser_by(2),
          reads(whole(coarser(packed_level<Medium>(), levels.back().ratio))));
}

/// Calls `declare(traversal, reads...)`. The traversal makes a cell's route from the views of
/// those.
template <class Rays, class Declare>
void with_route(const Tasks& tasks, const Settings& settings, const Declare& declare) {
  if (settings.single_precision) {
    with_route_through<FloatMedium, Rays>(tasks, settings, declare);
  } else {
    with_route_through<DoubleMedium, Rays>(tasks, settings, declare);
  }
}

}  // namespace selvage::components::radiation
