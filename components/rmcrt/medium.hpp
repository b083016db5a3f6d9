// What rays find in the cells, in double or in single precision. Each medium reads a field of its
// `Value`, by offsets from the cell where the rays start.
#pragma once

#include <selvage/views.hpp>

#include <bit>

#include "lanes.hpp"

namespace selvage::components::radiation {

template <class Real>
struct Matter {
  Real absorption;  ///< The coefficient of a gas, or the emissivity of a wall.
  Real emission;    ///< The intensity of a black body, sigma T^4 / pi.
};

/// In place of the emissivity, where rays must tell a wall from gas: it is negative, also as a
/// float.
constexpr double marked_as_wall(double emissivity) {
  return emissivity > 1e-30 ? -emissivity : -1e-30;
}

class DoubleMedium {
 public:
  using Value = Vec<double, 2>;
  static constexpr Value value_of(double absorption, double emission) {
    return {absorption, emission};
  }

  DoubleMedium() = default;
  KOKKOS_FORCEINLINE_FUNCTION DoubleMedium(const In<Value>& level, Int3 start)
      : absorption_(level.address(start, 0)), emission_(level.address(start, 1)) {}

  KOKKOS_FORCEINLINE_FUNCTION Matter<Reals> operator[](Offsets cell) const {
    return {by_lane([&](int lane) { return absorption_[in_lane(cell, lane)]; }),
            by_lane([&](int lane) { return emission_[in_lane(cell, lane)]; })};
  }

 private:
  const double* absorption_ = nullptr;
  const double* emission_ = nullptr;
};

/// Two floats share a word, so that a step takes one load.
class FloatMedium {
 public:
  using Value = std::int64_t;
  static constexpr Value value_of(double absorption, double emission) {
    return std::bit_cast<Value>(
        Matter<float>{static_cast<float>(absorption), static_cast<float>(emission)});
  }

  FloatMedium() = default;
  KOKKOS_FORCEINLINE_FUNCTION FloatMedium(const In<Value>& level, Int3 start)
      : words_(level.address(start)) {}

  KOKKOS_FORCEINLINE_FUNCTION Matter<Reals> operator[](Offsets cell) const {
    const auto in = [&](int lane) {
      return std::bit_cast<Matter<float>>(words_[in_lane(cell, lane)]);
    };
    return {by_lane([&](int lane) -> double { return in(lane).absorption; }),
            by_lane([&](int lane) -> double { return in(lane).emission; })};
  }

 private:
  const Value* words_ = nullptr;
};

}  // namespace selvage::components::radiation
