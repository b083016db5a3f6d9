// What the algorithms ask of the grid's levels, and how far the onion reaches on each.
#pragma once

#include <selvage/tasks.hpp>

#include "settings.hpp"

namespace selvage::components::radiation {

inline constexpr int most_onion_levels = 4;

/// Refuses levels that do not suit the algorithm. `block` is <RMCRT>.
void check_levels(const Input& block, const Settings& settings,
                  const std::vector<GridLevel>& levels);

/// How many cells of `fine` lie along each side of a cell of `coarse`.
Int3 ratio_between(const GridLevel& coarse, const GridLevel& fine);

/// How many cells of a level above 0 the rays may cross to each side of the one that holds their
/// start: those that the finer levels' shells cover, and then the halo.
Int3 shell_radius(const Settings& settings, const std::vector<GridLevel>& levels, int level);

}  // namespace selvage::components::radiation
