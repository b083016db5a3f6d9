#pragma once

#include <selvage/geometry.hpp>

#include <functional>
#include <span>
#include <vector>

namespace selvage {

/// Holds each value of each type of field exactly, 64-bit integers too.
using Number = long double;

/// A position in the indices of one centring. Where only rounding keeps it from a whole index or
/// from the middle between two, it is moved there.
Vec3 index_at(const Grid& grid, Centring centring, Vec3 position);
/// The one to eight points that have a weight at such an index.
Box points_around(Vec3 index);

/// Multilinear interpolation on the finest level that has values at a position.
///
/// A point that its level lacks is interpolated from the coarser ones. If they lack it too, as
/// beyond the boundary, the other points share its weight.
class Interpolator {
 public:
  /// Writes the components at an index of a level. False if there is no value there.
  using Lookup = std::function<bool(int level, Int3 index, std::span<Number> values)>;

  /// `levels` has the coarsest first. With `takes_nearest`, values are copied and not blended.
  Interpolator(std::vector<Grid> levels, Centring centring, int components, Lookup lookup,
               bool takes_nearest = false);

  /// Each component, until the next call. It is empty if no level reaches the position.
  std::span<const Number> operator()(Vec3 position);

 private:
  bool evaluate(int level, Vec3 position, std::span<Number> result);

  std::vector<Grid> levels_;
  Centring centring_;
  Lookup lookup_;
  bool takes_nearest_;
  std::vector<Number> result_;
  std::vector<std::vector<Number>> corner_;  // by level
};

}  // namespace selvage
