#pragma once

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

  const Level& level() const { return *level_; }
  /// The cost of a box of patches, in constant time.
  double of(int grid_box, const Box& patches) const {
    return unit_ * static_cast<double>(units_of(grid_box, patches));
  }
  std::int64_t units_of(int grid_box, const Box& patches) const;

 private:
  const Level* level_;
  double unit_ = 1;
  /// For each grid box, a summed-area table by patch number. None if patches cost their cells.
  std::vector<std::vector<std::int64_t>> sums_;
};

}  // namespace selvage
