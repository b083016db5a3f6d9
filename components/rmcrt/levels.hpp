// What the algorithms ask of the grid's levels, and how far the onion reaches on each.
#pragma once

#include <selvage/tasks.hpp>

#include <cmath>

#include "settings.hpp"

namespace selvage::components::radiation {

inline constexpr int most_onion_levels = 4;

inline Vec3 size_of(const Grid& grid) { return grid.upper() - grid.lower(); }
inline double diagonal_of(const Grid& grid) { return std::sqrt(dot(size_of(grid), size_of(grid))); }

/// Whether rays can meet a wall before the sides of the box around the domain.
bool has_inner_walls(const Settings& settings, const Tasks& tasks);

/// Whether rays start on the level of `tasks`.
bool starts_rays(const Settings& settings, const Tasks& tasks);

/// Refuses levels that do not suit the algorithm. `block` is <RMCRT>.
void check_levels(const Input& block, const Settings& settings,
                  const std::vector<GridLevel>& levels);

/// How many cells of `fine` lie along each side of a cell of `coarse`.
Int3 ratio_between(const GridLevel& coarse, const GridLevel& fine);

/// How many cells of a level above 0 the rays may cross to each side of the one that holds their
/// start: those that the finer levels' shells cover, and then the halo.
Int3 shell_radius(const Settings& settings, const std::vector<GridLevel>& levels, int level);

/// A shell, and the walls around it.
Halo shell_reach(const Settings& settings, const std::vector<GridLevel>& levels, int level);

}  // namespace selvage::components::radiation
