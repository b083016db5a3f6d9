/// @file
/// How an interpolation sees a field on the next coarser level.
#pragma once

#include <selvage/detail/interpolation.hpp>

namespace selvage {

/// The view of `reads(coarser(field))` in `Refinement::interpolate`. It is indexed by coarse cells,
/// and gives their values at the time of the fine cell. Beyond a side where the field has neither
/// walls nor extra cells, it repeats the nearest cell. Integers are not interpolated, but copied.
///
/// Each value can also be had one component at a time, which is the only way for an array.
template <class T>
class InCoarse {
  using Scalar = detail::ComponentOf<T>;
  using Value = std::conditional_t<std::is_array_v<T>, void, T>;
  using Stencil =
      detail::CoarseStencil<std::conditional_t<std::is_integral_v<Scalar>, double, Scalar>>;

 public:
  /// For the runtime.
  SELVAGE_FUNCTION InCoarse(const detail::Binding& earlier, const detail::Binding& later,
                            const detail::Resampling& how, Int3 point)
      : earlier_(earlier), later_(later), how_(&how), stencil_(how, point) {
    // The compiler drops this unless the kernel interpolates.
    if constexpr (std::is_floating_point_v<T>) linear_ = stencil_.fit(earlier_, later_, 0);
  }

  /// The coarse cell that contains the kernel's point.
  SELVAGE_FUNCTION Int3 cell() const { return stencil_.cell(); }
  /// All fine cells in that coarse cell.
  SELVAGE_FUNCTION Box fine_cells() const { return detail::fine_cells_of(cell(), how_->ratio); }
  /// The number of components, or of an array's members.
  SELVAGE_FUNCTION int size() const { return how_->components; }

  ///@{
  /// The value of a coarse cell. Within the coarser level's step, it is linear in time.
  SELVAGE_FUNCTION Value operator[](Int3 coarse) const {
    return whole_value([&](int n) { return component(coarse, n); });
  }
  SELVAGE_FUNCTION Scalar component(Int3 coarse, int number) const {
    if constexpr (std::is_integral_v<Scalar>) {
      return earlier(coarse, number);
    } else {
      return stencil_.value(earlier_, later_, coarse, number);
    }
  }
  ///@}

  ///@{
  /// The last value that the coarser level has itself computed, at or before that time.
  SELVAGE_FUNCTION Value earlier(Int3 coarse) const {
    return whole_value([&](int n) { return earlier(coarse, n); });
  }
  SELVAGE_FUNCTION Scalar earlier(Int3 coarse, int number) const {
    return earlier_.component(stencil_.known(coarse), number);
  }
  ///@}

  ///@{
  /// What the default interpolation gives one of `fine_cells()`.
  SELVAGE_FUNCTION Value interpolated(Int3 fine) const {
    return whole_value([&](int n) { return interpolated(fine, n); });
  }
  SELVAGE_FUNCTION Scalar interpolated([[maybe_unused]] Int3 fine, int number) const {
    if constexpr (std::is_integral_v<Scalar>) {
      return earlier(cell(), number);
    } else if constexpr (std::is_floating_point_v<T>) {
      return linear_.at(stencil_.offset_of(fine));
    } else {
      return stencil_.fit(earlier_, later_, number).at(stencil_.offset_of(fine));
    }
  }
  ///@}

 private:
  template <class Component>
  SELVAGE_FUNCTION static Value whole_value(const Component& component) {
    static_assert(!std::is_array_v<T>, "An array is read one member at a time.");
    if constexpr (std::is_arithmetic_v<T>) {
      return component(0);
    } else {
      T value{};
      SELVAGE_UNROLL
      for (int n = 0; n < detail::components_of<T>; ++n) value[n] = component(n);
      return value;
    }
  }

  In<Scalar> earlier_;
  In<Scalar> later_;
  const detail::Resampling* how_;
  Stencil stencil_;
  detail::LinearCell<Scalar> linear_{};
};

}  // namespace selvage
