#pragma once

#include <functional>
#include <span>

#include "core/grid/level.hpp"

namespace selvage {

/// What the patches of a level cost. The level must outlive it.
///
/// Costs are held as whole numbers of a unit below 2^-49 of their total. Sums are therefore exact,
/// and a box costs just what its parts do.
class Costs {
 public:
  /// Each patch costs its cells.
  explicit Costs(const Level& level) : level_(&level) {}
  /// `by_patch` is indexed by `Level::patch_id`, finite and not negative. If all of it is zero,
  /// each patch costs its cells.
  Costs(const Level& level, std::span<const float> by_patch);
  /// Likewise, where the patches of a grid box cost alike within cubes of `group` along each axis.
  /// `cost_of` gets a grid box and the position of a cube, and gives the cost of one of its
  /// patches.
  Costs(const Level& level, int group, const std::function<float(int, Int3)>& cost_of);

  const Level& level() const { return *level_; }
  /// The cost of a box of patches, in constant time.
  double of(int grid_box, const Box& patches) const {
    return unit_ * static_cast<double>(units_of(grid_box, patches));
  }
  std::int64_t units_of(int grid_box, const Box& patches) const;

 private:
  const Level* level_;
  int group_ = 1;
  double unit_ = 1;
  /// For each grid box, a summed-area table by group, z fastest. None if patches cost their cells.
  std::vector<std::vector<std::int64_t>> sums_;
};

/// The least power of two for which cubes of so many patches along each axis number at most 1024
/// for each rank. Costs are kept by those, so that no rank holds one for each patch of a level.
int group_size_for(const std::vector<GridBox>& boxes, int ranks);
/// The positions of the cubes that hold some patches.
Box groups_of(const Box& patches, int group);
/// The converse, for one cube.
Box patches_of(Int3 cube, int group);

}  // namespace selvage
