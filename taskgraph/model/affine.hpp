#pragma once

#include <cmath>

namespace selvage {

/// ghost = source x scale + offset. Adding minus zero changes no bit.
struct Affine {
  double scale = 1;
  double offset = -0.0;

  /// The sign of a zero counts.
  bool operator==(const Affine& other) const {
    return scale == other.scale && offset == other.offset &&
           std::signbit(offset) == std::signbit(other.offset);
  }
};

}  // namespace selvage
