#pragma once

#include <selvage/geometry.hpp>

#include <array>

namespace selvage {

/// In which order patches are lined up to be cut.
enum class Order : std::uint8_t {
  curve,  ///< Along the Hilbert curve.
  number  ///< By Uintah's patch numbers.
};

class StretchParts;

/// A stretch of a Hilbert curve that fills a box of any shape.
///
/// It enters at a corner and leaves at the next corner along one axis. On a cube whose side is a
/// power of two, this is Hilbert's own curve. Other boxes are halved as evenly as they can be,
/// which keeps stretches compact, at the price of a short jump here and there.
class Stretch {
 public:
  Stretch() = default;
  /// The whole curve through `box`, which runs along `axis`.
  Stretch(const Box& box, int axis) : Stretch(box, axis, {1, 1, 1}) {}
  /// In place of the curve, the rows of `box` one after another: z fastest, then y.
  static Stretch row_by_row(const Box& box);

  const Box& box() const { return box_; }
  /// Its parts in the order of the curve, or nothing if it is a single index.
  StretchParts parts() const;
  /// How many indices the curve visits before `index`.
  std::int64_t position_of(Int3 index) const;

 private:
  enum class Half : std::uint8_t { near, far, both };  // as seen from the entry

  Stretch(const Box& box, int axis, Int3 heading);
  Box cut(const Box& box, int axis, Half half) const;
  Int3 turned(int first, int second) const;

  Box box_;
  int axis_ = 0;
  Int3 heading_{};  // 1 on each axis where the curve enters at the low end, else -1
  bool in_rows_ = false;
};

/// A short list that needs no allocation, since stretches are opened by the million.
class StretchParts {
 public:
  template <class... Parts>
  explicit StretchParts(const Parts&... parts) : parts_{parts...}, count_(sizeof...(parts)) {}

  const Stretch* begin() const { return parts_.data(); }
  const Stretch* end() const { return parts_.data() + count_; }

 private:
  std::array<Stretch, 5> parts_;
  int count_;
};

}  // namespace selvage
