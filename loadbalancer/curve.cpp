#include "loadbalancer/curve.hpp"

#include <utility>

namespace selvage {

Stretch::Stretch(const Box& box, int axis, Int3 heading)
    : box_(box), axis_(axis), heading_(heading) {
  // A curve cannot run along an axis that has one index.
  for (int other = 0; other < 3 && box.extent()[axis] == 1; ++other) {
    if (box.extent()[other] > box.extent()[axis_]) axis_ = other;
  }
}

Stretch Stretch::row_by_row(const Box& box) {
  Stretch rows(box, 0);
  rows.in_rows_ = true;
  rows.axis_ = 0;
  while (rows.axis_ < 2 && box.extent()[rows.axis_] == 1) ++rows.axis_;
  return rows;
}

Box Stretch::cut(const Box& box, int axis, Half half) const {
  if (half == Half::both) return box;
  const int near_length = (box.extent()[axis] + 1) / 2;
  const bool rising = heading_[axis] > 0;
  const int middle = rising ? box.lo[axis] + near_length : box.hi[axis] - near_length;
  return (half == Half::near) == rising ? box.sliced(axis, box.lo[axis], middle)
                                        : box.sliced(axis, middle, box.hi[axis]);
}

Int3 Stretch::turned(int first, int second) const {
  Int3 heading = heading_;
  heading[first] = -heading[first];
  heading[second] = -heading[second];
  return heading;
}

StretchParts Stretch::parts() const {
  if (box_.volume() == 1) return StretchParts();
  if (in_rows_) {
    return StretchParts(row_by_row(cut(box_, axis_, Half::near)),
                        row_by_row(cut(box_, axis_, Half::far)));
  }
  const int a = axis_;
  int b = (a + 2) % 3;
  int c = (a + 1) % 3;
  const auto length = [&](int axis) { return std::int64_t{box_.extent()[axis]}; };
  if (length(c) > length(b)) std::swap(b, c);
  const auto part = [&](Half along_a, Half along_b, Half along_c, int axis, Int3 heading) {
    return Stretch(cut(cut(cut(box_, a, along_a), b, along_b), c, along_c), axis, heading);
  };
  using enum Half;

  if (2 * length(a) > 3 * length(b)) {  // long: straight on
    return StretchParts(part(near, both, both, a, heading_), part(far, both, both, a, heading_));
  }
  if (3 * length(b) > 4 * length(c)) {  // flat: up, across and down
    return StretchParts(part(near, near, both, b, heading_), part(both, far, both, a, heading_),
                        part(far, near, both, b, turned(a, b)));
  }
  return StretchParts(part(near, near, near, b, heading_), part(near, far, both, c, heading_),
                      part(both, near, far, a, turned(b, c)), part(far, far, both, c, turned(a, c)),
                      part(far, near, near, b, turned(a, b)));
}

std::int64_t Stretch::position_of(Int3 index) const {
  std::int64_t before = 0;
  for (const Stretch& part : parts()) {
    if (part.box().contains(index)) return before + part.position_of(index);
    before += part.box().volume();
  }
  return before;
}

}  // namespace selvage
