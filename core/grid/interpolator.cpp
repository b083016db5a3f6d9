#include "core/grid/interpolator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace selvage {
namespace {

/// Those within half a cell along each axis.
Box points_nearest(Vec3 index) {
  Box nearest;
  for (int axis = 0; axis < 3; ++axis) {
    nearest.lo[axis] = static_cast<int>(std::ceil(index[axis] - 0.5));
    nearest.hi[axis] = static_cast<int>(std::floor(index[axis] + 0.5)) + 1;
  }
  return nearest;
}

}  // namespace

Vec3 index_at(const Grid& grid, Centring centring, Vec3 position) {
  constexpr double farthest = 0x1p31 - 64;
  Vec3 index{};
  for (int axis = 0; axis < 3; ++axis) {
    const double within = stagger(centring)[axis] == 1 ? 0 : 0.5;
    const double exact = (position[axis] - grid.origin[axis]) / grid.spacing[axis] - within;
    const double cells =
        (std::abs(position[axis]) + std::abs(grid.origin[axis])) / grid.spacing[axis];
    const double rounding = 1e-12 + 16 * std::numeric_limits<double>::epsilon() * cells;
    const double even = std::round(2 * exact) / 2;
    // Unlike std::clamp, these two leave no NaN.
    index[axis] = std::fmin(std::fmax(std::abs(exact - even) <= rounding ? even : exact, -farthest),
                            farthest);
  }
  return index;
}

Box points_around(Vec3 index) {
  Box around;
  for (int axis = 0; axis < 3; ++axis) {
    around.lo[axis] = static_cast<int>(std::floor(index[axis]));
    around.hi[axis] = static_cast<int>(std::ceil(index[axis])) + 1;
  }
  return around;
}

Interpolator::Interpolator(std::vector<Grid> levels, Centring centring, int components,
                           Lookup lookup, bool takes_nearest)
    : levels_(std::move(levels)),
      centring_(centring),
      lookup_(std::move(lookup)),
      takes_nearest_(takes_nearest),
      result_(components),
      corner_(levels_.size(), result_) {}

std::span<const Number> Interpolator::operator()(Vec3 position) {
  if (!evaluate(static_cast<int>(levels_.size()) - 1, position, result_)) return {};
  return result_;
}

bool Interpolator::evaluate(int level, Vec3 position, std::span<Number> result) {
  if (level < 0) return false;
  const Grid& grid = levels_[level];
  const Vec3 index = index_at(grid, centring_, position);
  bool is_reached = false;
  for_each_index(points_nearest(index),
                 [&](Int3 point) { is_reached = is_reached || lookup_(level, point, result); });
  if (!is_reached) return evaluate(level - 1, position, result);
  const Box around = points_around(index);
  if (takes_nearest_ || around.volume() == 1) return true;

  std::vector<Number>& corner = corner_[level];
  Number total = 0;
  std::ranges::fill(result, 0);
  for_each_index(around, [&](Int3 point) {
    if (!lookup_(level, point, corner) &&
        !evaluate(level - 1, grid.position(point, centring_), corner)) {
      return;
    }
    Number weight = 1;
    for (int axis = 0; axis < 3; ++axis) weight *= 1 - std::abs(index[axis] - point[axis]);
    for (std::size_t n = 0; n < result.size(); ++n) result[n] += weight * corner[n];
    total += weight;
  });
  for (Number& value : result) value /= total;
  return true;
}

}  // namespace selvage
