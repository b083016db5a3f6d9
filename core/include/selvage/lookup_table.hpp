/// @file
/// Tables of constants, which kernels read on any device, with multilinear interpolation.
#pragma once

#include <selvage/table_axis.hpp>

#include <algorithm>
#include <limits>

namespace selvage {

/// The view of a `LookupTable`. Only kernels and host tasks may read through it.
template <int Dimensions>
class InTable {
 public:
  /// One place in the table, at which all of a node's values can be interpolated.
  class Place {
   public:
    /// Interpolates value `n` of the nodes, counted from 0.
    SELVAGE_FUNCTION double operator[](int n) const {
      detail::check_component(checker_, n);
      return blend<0>(corner_ + n);
    }

   private:
    friend class InTable;

    template <int Axis>
    SELVAGE_FUNCTION double blend(std::int64_t corner) const {
      if constexpr (Axis == Dimensions) {
        return detail::load_constant(values_ + corner);
      } else {
        double sum = -0.0;  // A loop, since two calls would double the code with each axis.
        for (int side = 0; side < 2; ++side) {
          const double weight = side == 0 ? 1 - fractions_[Axis] : fractions_[Axis];
          sum += weight * blend<Axis + 1>(corner + side * strides_[Axis]);
        }
        return sum;
      }
    }

    const double* values_ = nullptr;
    std::int64_t corner_ = 0;
    const detail::AccessChecker* checker_ = nullptr;
    double fractions_[Dimensions > 0 ? Dimensions : 1] = {};
    std::int64_t strides_[Dimensions > 0 ? Dimensions : 1] = {};
  };

  constexpr explicit InTable(const detail::Binding& binding, detail::Approach approach = {},
                             bool is_known_uniform = false)
      : data_(binding.data),
        width_(binding.components),
        checker_(approach.checker),
        is_known_uniform_(is_known_uniform) {}

  /// The number of values at each node.
  constexpr int width() const { return width_; }

  /// Finds the place with these coordinates, one for each axis. A NaN leads to NaN.
  template <class... Coordinates>
  SELVAGE_FUNCTION Place at(Coordinates... coordinates) const {
    static_assert(sizeof...(Coordinates) == Dimensions, "Give one coordinate for each axis.");
    const double given[] = {static_cast<double>(coordinates)..., 0.0};
    Place place;
    place.values_ = values();
    place.checker_ = checker_;
    if constexpr (Dimensions > 0) {
      SELVAGE_UNROLL
      for (int n = 0; n < Dimensions; ++n) {
        const Interval interval = find(axes()[n], given[n]);
        place.fractions_[n] = interval.fraction;
        place.strides_[n] = axes()[n].stride;
        place.corner_ += interval.number * axes()[n].stride;
      }
    }
    return place;
  }
  /// Interpolates the first value of the nodes: short for `at(coordinates...)[0]`.
  template <class... Coordinates>
  SELVAGE_FUNCTION double operator()(Coordinates... coordinates) const {
    return at(coordinates...)[0];
  }
  /// Value `n` of a table without axes, which is a plain list of constants.
  SELVAGE_FUNCTION double operator[](int n) const {
    static_assert(Dimensions == 0, "A table with axes is read with (x, ...) or at(x, ...)[n].");
    detail::check_component(checker_, n);
    return detail::load_constant(values() + n);
  }

  ///@{
  /// For the runtime.
  constexpr detail::Binding binding() const { return {.data = data_, .components = width_}; }
  constexpr const detail::AccessChecker* checker() const { return checker_; }
  bool is_uniform() const {
    return std::all_of(axes(), axes() + Dimensions,
                       [](const detail::PackedAxis& axis) { return axis.coordinates == 0; });
  }
  ///@}

 private:
  struct Interval {
    int number;
    double fraction;
  };
  static constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  SELVAGE_FUNCTION const detail::PackedAxis* axes() const {
    return static_cast<const detail::PackedAxis*>(data_);
  }
  SELVAGE_FUNCTION const double* values() const {
    return reinterpret_cast<const double*>(axes() + Dimensions);
  }

  /// All is loaded before any condition, so that a loop over points can be vectorised.
  SELVAGE_FUNCTION Interval find(const detail::PackedAxis& axis, double x) const {
    const bool extrapolates = axis.outside == TableAxis::Outside::extrapolate;
    const double spoiler = axis.outside == TableAxis::Outside::nan ? not_a_number : 0;
    const double lowest = axis.first - (extrapolates ? infinity : 0);
    const double highest = axis.last + (extrapolates ? infinity : 0);
    const Interval found =
        is_known_uniform_ || axis.coordinates == 0 ? divide(axis, x) : bisect(axis, x);
    const double from_below = x < lowest ? spoiler : found.fraction;
    return {found.number, x > highest ? 1 + spoiler : from_below};
  }
  SELVAGE_FUNCTION static Interval divide(const detail::PackedAxis& axis, double x) {
    const double steps = (x - axis.first) * axis.inverse_step;
    const double from_zero = steps > 0 ? steps : 0;  // also for NaN
    const double last = axis.intervals - 1;
    const int number = static_cast<int>(from_zero < last ? from_zero : last);
    return {number, steps - number};
  }
  SELVAGE_FUNCTION Interval bisect(const detail::PackedAxis& axis, double x) const {
    const double* nodes = values() + axis.coordinates;
    int low = 0;
    for (int count = axis.intervals; count > 1; count -= count / 2) {
      if (detail::load_constant(nodes + low + count / 2) <= x) low += count / 2;
    }
    const double start = detail::load_constant(nodes + low);
    return {low, (x - start) / (detail::load_constant(nodes + low + 1) - start)};
  }

  void* data_;
  int width_;
  const detail::AccessChecker* checker_;
  bool is_known_uniform_;  // Set where the compiler sees it, which then drops the search.
};

/// Constants on a rectilinear grid with so many axes, such as reaction rates by temperature and
/// pressure. A task declares `reads(table)` and gets an `InTable`. Copies share the values, and a
/// rank holds them once on the host and once on each device.
template <int Dimensions>
class LookupTable {
  static_assert(Dimensions >= 0);

 public:
  /// Each node has `width` values, side by side. The nodes follow with the last axis fastest, as in
  /// a C or NumPy array. `name` is for messages.
  LookupTable(std::string name, const std::array<TableAxis, Dimensions>& axes,
              std::span<const double> values, int width = 1)
      : packed_(std::make_shared<const detail::PackedTable>(
            std::move(name), std::vector<TableAxis>(axes.begin(), axes.end()), values, width)) {}
  /// From a block of the input, with an `<axis>` for each dimension, and `<values>` or a `<file>`.
  /// An error is reported at its line.
  LookupTable(std::string name, const Input& block, int width = 1)
      : packed_(detail::PackedTable::read(std::move(name), block, Dimensions, width)) {}

  /// Lets the host read it, for example to find a stable step size.
  InTable<Dimensions> on_host() const {
    return InTable<Dimensions>(packed_->bind(packed_->bytes().data()));
  }
  /// For the runtime.
  const std::shared_ptr<const detail::PackedTable>& packed() const { return packed_; }

 private:
  std::shared_ptr<const detail::PackedTable> packed_;
};

}  // namespace selvage
