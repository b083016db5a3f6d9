#include "samples.hpp"

#include <algorithm>
#include <cmath>

namespace selvage::components::gas {
namespace {

bool may_reach(const Shape& shape, Vec3 lower, Vec3 upper) {
  for (int axis = 0; axis < 3; ++axis) {
    if (upper[axis] < shape.lower()[axis] || shape.upper()[axis] < lower[axis]) return false;
  }
  return true;
}

}  // namespace

Samples::Samples(const std::vector<Object>& objects, const ShapeSet& tree, const Grid& grid,
                 int a_side)
    : objects_(&objects),
      tree_(&tree),
      grid_(grid),
      a_side_(a_side),
      pitch_(grid.spacing * (1.0 / a_side)) {}

Vec3 Samples::position(const Index& sample) const {
  Vec3 point = grid_.origin;
  for (int axis = 0; axis < 3; ++axis) {
    point[axis] += pitch_[axis] * (static_cast<double>(sample[axis]) + 0.5);
  }
  return point;
}

std::size_t Samples::owner_of(Vec3 point, const Candidates& candidates) const {
  for (const int n : candidates) {
    if ((*objects_)[n].shape.contains(point)) return n;
  }
  return objects_->size();
}

bool Samples::visit(const Box& cells, const Visitor& visitor) const {
  if (cells.empty()) return true;
  Index first{};
  Index last{};
  for (int axis = 0; axis < 3; ++axis) {
    first[axis] = std::int64_t{a_side_} * cells.lo[axis];
    last[axis] = std::int64_t{a_side_} * cells.hi[axis] - 1;
  }
  Candidates candidates = tree_->near(position(first), position(last));
  std::reverse(candidates.begin(), candidates.end());
  return visit_block(first, last, candidates, visitor);
}

/// Halves the block until no surface can pass through it.
bool Samples::visit_block(const Index& first, const Index& last, const Candidates& candidates,
                          const Visitor& visitor) const {
  if (first == last) return visitor(owner_of(position(first), candidates), 1);
  const Vec3 lower = position(first);
  const Vec3 upper = position(last);
  const Vec3 half = 0.5 * (upper - lower);
  const double reach = std::sqrt(dot(half, half));
  Candidates crossing;
  std::size_t beneath = objects_->size();
  for (const int n : candidates) {
    const Shape& shape = (*objects_)[n].shape;
    if (!may_reach(shape, lower, upper)) continue;
    const double depth = shape.depth(lower + half);
    if (depth > reach) {
      beneath = n;
      break;
    }
    if (depth >= -reach) crossing.push_back(n);
  }
  const Index counts = last - first + Index::filled(1);
  if (crossing.empty()) {
    return visitor(beneath, static_cast<double>(counts[0]) * static_cast<double>(counts[1]) *
                                static_cast<double>(counts[2]));
  }
  if (beneath < objects_->size()) crossing.push_back(static_cast<int>(beneath));

  int longest = -1;
  for (int axis = 0; axis < 3; ++axis) {
    if (counts[axis] > 1 && (longest < 0 || half[axis] > half[longest])) longest = axis;
  }
  Index below = last;
  Index above = first;
  above[longest] += counts[longest] / 2;
  below[longest] = above[longest] - 1;
  return visit_block(first, below, crossing, visitor) &&
         visit_block(above, last, crossing, visitor);
}

}  // namespace selvage::components::gas
