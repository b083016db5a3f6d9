#pragma once

#include "core/grid/interpolator.hpp"

namespace selvage {

/// A field in a file, on a grid of its own with one level or several.
struct StoredValues {
  struct OnLevel {
    Grid grid;
    std::vector<Box> boxes;  ///< The points that the file holds.
    /// Gives a part of one of those, x fastest, with the components of a point side by side.
    std::function<std::vector<Number>(const Box&)> read;
  };

  std::vector<OnLevel> levels;  ///< The coarsest first.
  Centring centring;
  int components;

  /// The values at some points of any grid, in the order of `OnLevel::read`. It reads only the part
  /// of the file around them. Throws `UnfitFile` for a point that lies outside.
  std::vector<Number> at(const Box& box, const Grid& grid, Centring of_box,
                         bool takes_nearest) const;
};

}  // namespace selvage
