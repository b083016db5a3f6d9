#pragma once

#include <selvage/geometry.hpp>
#include <selvage/input.hpp>

#include "core/grid/box_set.hpp"

namespace selvage {

/// One <Box> of the input, cut into patches. The patches are computed, never listed.
struct GridBox {
  Box cells;
  Int3 patch_counts{1, 1, 1};

  /// The positions of all its patches.
  Box patches() const { return {{}, patch_counts}; }
  /// The cells of a box of patches.
  Box cells_of(const Box& patches) const;
  /// The position of the patch that holds a cell.
  constexpr Int3 patch_at(Int3 cell) const {
    Int3 position{};
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t next = cell[axis] - cells.lo[axis] + 1;
      position[axis] = static_cast<int>((next * patch_counts[axis] - 1) / cells.extent()[axis]);
    }
    return position;
  }
  /// `part` of the cells, opened up wherever it touches this box's outside. The nodes and extra
  /// cells out there go with the nearest cell.
  Box territory(const Box& part) const;

  bool operator==(const GridBox&) const = default;
};

/// The boxes of one resolution, in one index space.
class Level {
 public:
  /// `grid.cells` is set from the boxes.
  Level(const Grid& grid, std::vector<GridBox> boxes);

  const Grid& grid() const { return grid_; }
  const std::vector<GridBox>& boxes() const { return boxes_; }
  const BoxSet& cells() const { return cells_; }

  std::int64_t patch_count() const { return first_patch_.back(); }
  /// Numbers patches as Uintah does: z fastest, and on through the boxes.
  std::int64_t patch_id(int box, Int3 position) const;

  /// The shifts, by whole periods, that may bring a point of `source` into `window`.
  std::vector<Int3> periodic_shifts(const Box& source, const Box& window) const;
  /// What `points` and their periodic images cover of `window`.
  BoxSet images(const BoxSet& points, const Box& window) const;

 private:
  Grid grid_;
  std::vector<GridBox> boxes_;
  BoxSet cells_;
  std::vector<std::int64_t> first_patch_;
};

/// Reads the first level of <Grid>. `ranks` is what <autoPatch> multiplies.
Level read_level(const Input& grid, int ranks);
/// Reads a later <Level>, which has the origin and the periodic axes of the one before.
Level read_finer_level(const Input& level, const Grid& coarser, int ranks);

}  // namespace selvage
