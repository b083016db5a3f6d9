#include "core/grid/level.hpp"

#include <limits>

namespace selvage {
namespace {

int floor_divide(int a, int b) { return a / b - (a % b < 0 ? 1 : 0); }

}  // namespace

Box GridBox::cells_of(const Box& patches) const {
  const auto edge = [&](int axis, std::int64_t patch) {
    return cells.lo[axis] + static_cast<int>(cells.extent()[axis] * patch / patch_counts[axis]);
  };
  Box result;
  for (int axis = 0; axis < 3; ++axis) {
    result = result.sliced(axis, edge(axis, patches.lo[axis]), edge(axis, patches.hi[axis]));
  }
  return result;
}

Box GridBox::territory(const Box& part) const {
  constexpr int far = std::numeric_limits<int>::max() / 2;
  Box result = part;
  for (int axis = 0; axis < 3; ++axis) {
    if (part.lo[axis] == cells.lo[axis]) result.lo[axis] = -far;
    if (part.hi[axis] == cells.hi[axis]) result.hi[axis] = far;
  }
  return result;
}

Level::Level(const Grid& grid, std::vector<GridBox> boxes)
    : grid_(grid), boxes_(std::move(boxes)), first_patch_{0} {
  for (const GridBox& box : boxes_) {
    cells_ |= box.cells;
    first_patch_.push_back(first_patch_.back() + box.patches().volume());
  }
  grid_.cells = cells_.coalesce().bounds();
}

std::int64_t Level::patch_id(int box, Int3 position) const {
  const Int3 counts = boxes_[box].patch_counts;
  return first_patch_[box] + (std::int64_t{position[0]} * counts[1] + position[1]) * counts[2] +
         position[2];
}

std::vector<Int3> Level::periodic_shifts(const Box& source, const Box& window) const {
  const Int3 period = grid_.cells.extent();
  Box periods{{0, 0, 0}, {1, 1, 1}};
  for (int axis = 0; axis < 3; ++axis) {
    if (grid_.periodic[axis] == 0) continue;
    periods =
        periods.sliced(axis, floor_divide(window.lo[axis] - source.hi[axis], period[axis]) + 1,
                       floor_divide(window.hi[axis] - 1 - source.lo[axis], period[axis]) + 1);
  }
  std::vector<Int3> shifts;
  for_each_index(periods, [&](Int3 n) {
    shifts.push_back({n[0] * period[0], n[1] * period[1], n[2] * period[2]});
  });
  return shifts;
}

BoxSet Level::images(const BoxSet& points, const Box& window) const {
  BoxSet covered;
  for (const Int3 shift : periodic_shifts(points.bounds(), window)) {
    covered |= points.shifted(shift) & window;
  }
  return covered;
}

}  // namespace selvage
