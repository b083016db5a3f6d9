#pragma once

#include <selvage/geometry.hpp>

#include <vector>

namespace selvage {

/// A stretch of a Hilbert curve that fills a box of any shape.
///
/// It enters at a corner and leaves at the next corner along one axis. On a cube whose side is a
/// power of two, this is Hilbert's own curve. Other boxes are halved as evenly as they can be,
/// which keeps stretches compact, at the price of a short jump here and there.
class Stretch {
 public:
  /// The whole curve through `box`, which runs along `axis`.
  Stretch(const Box& box, int axis) : Stretch(box, axis, {1, 1, 1}) {}

  const Box& box() const { return box_; }
  /// Its parts in the order of the curve, or nothing if it is a single index.
  std::vector<Stretch> parts() const;
  /// How many indices the curve visits before `index`.
  std::int64_t position_of(Int3 index) const;

 private:
  enum class Half : std::uint8_t { near, far, both };  // as seen from the entry

  Stretch(const Box& box, int axis, Int3 heading);
  Box cut(const Box& box, int axis, Half half) const;
  Int3 turned(int first, int second) const;

  Box box_;
  int axis_;
  Int3 heading_;  // 1 on each axis where the curve enters at the low end, else -1
};

}  // namespace selvage
