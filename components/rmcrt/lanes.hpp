// One number for each of the rays that travel together: a vector on a core, and a plain number on a
// GPU, whose warps do the same job. Arithmetic, comparisons, logic and ?: work on both.
#pragma once

#include <Kokkos_Macros.hpp>
#include <selvage/intrinsics.hpp>

#include <cmath>
#include <cstdint>

namespace selvage::components::radiation {

#if SELVAGE_ON_GPU
inline constexpr int lane_count = 1;
using Reals = double;
using Offsets = std::int64_t;

template <class Number>
KOKKOS_FORCEINLINE_FUNCTION Number in_lane(Number number, unsigned /*lane*/) {
  return number;
}
#else
#ifdef __AVX__
inline constexpr int lane_count = 4;
#else
inline constexpr int lane_count = 2;
#endif
using Reals = double __attribute__((vector_size(8 * lane_count)));
using Offsets = std::int64_t __attribute__((vector_size(8 * lane_count)));

template <class Lanes>
KOKKOS_FORCEINLINE_FUNCTION auto in_lane(const Lanes& lanes, unsigned lane) {
  return lanes[lane];
}
#endif

using Mask = decltype(Reals{} < 0);

/// Puts `value(lane)` in each lane.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Reals by_lane(const Value& value) {
#if SELVAGE_ON_GPU
  return value(0);
#elif defined(__AVX__)
  return Reals{value(0), value(1), value(2), value(3)};
#else
  return Reals{value(0), value(1)};
#endif
}

KOKKOS_FORCEINLINE_FUNCTION Reals in_all_lanes(double value) { return value - Reals{}; }

/// In how many lanes a comparison holds.
KOKKOS_FORCEINLINE_FUNCTION int count(Mask holds) {
#if SELVAGE_ON_GPU
  return holds ? 1 : 0;
#elif defined(__AVX__)
  return __builtin_popcount(__builtin_ia32_movmskpd256(reinterpret_cast<Reals>(holds)));
#else
  return static_cast<int>(-holds[0] - holds[1]);
#endif
}

KOKKOS_FORCEINLINE_FUNCTION double sum(Reals terms) {
  double total = in_lane(terms, 0);
  for (int lane = 1; lane < lane_count; ++lane) total += in_lane(terms, lane);
  return total;
}

KOKKOS_FORCEINLINE_FUNCTION Reals least(Reals a, Reals b) { return a < b ? a : b; }
KOKKOS_FORCEINLINE_FUNCTION Reals least(const Reals (&of)[3]) {
  return least(least(of[0], of[1]), of[2]);
}
KOKKOS_FORCEINLINE_FUNCTION Reals magnitude(Reals a) { return a < 0 ? -a : a; }
KOKKOS_FORCEINLINE_FUNCTION Reals square_root(Reals a) {
  return by_lane([&](int lane) { return std::sqrt(in_lane(a, lane)); });
}

KOKKOS_FORCEINLINE_FUNCTION Reals round_down(Reals a) {
  return by_lane([&](int lane) { return std::floor(in_lane(a, lane)); });
}

/// For whole numbers.
KOKKOS_FORCEINLINE_FUNCTION Offsets as_offsets(Reals a) {
#if SELVAGE_ON_GPU
  return static_cast<Offsets>(a);
#else
  return __builtin_convertvector(a, Offsets);
#endif
}

/// A multiple of `unit`, a power of two: the nearest, if `a` is from 0 to 2^52 units.
KOKKOS_FORCEINLINE_FUNCTION Reals rounded(Reals a, double unit) {
  return (a + 0x1p52 * unit) - 0x1p52 * unit;
}

/// a b + c, in one instruction where there is one. The build never fuses them by itself.
KOKKOS_FORCEINLINE_FUNCTION Reals multiply_add(Reals a, Reals b, Reals c) {
#if SELVAGE_ON_GPU || defined(FP_FAST_FMA)
  return by_lane(
      [&](int lane) { return std::fma(in_lane(a, lane), in_lane(b, lane), in_lane(c, lane)); });
#else
  return a * b + c;
#endif
}

/// first + x (second + x (...)).
template <class... Rest>
KOKKOS_FORCEINLINE_FUNCTION Reals polynomial([[maybe_unused]] Reals x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return in_all_lanes(first);
  } else {
    return multiply_add(x, polynomial(x, rest...), in_all_lanes(first));
  }
}

}  // namespace selvage::components::radiation
