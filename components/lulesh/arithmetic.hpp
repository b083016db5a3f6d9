// Plain arithmetic, which gives the same bits in a vector loop, in its remainder and on a GPU.
#pragma once

#include <selvage/geometry.hpp>

#include <Kokkos_Macros.hpp>

#include <cmath>

namespace selvage::components::sedov {

/// These two keep a NaN in `a`.
KOKKOS_FORCEINLINE_FUNCTION double smaller(double a, double b) { return b < a ? b : a; }
KOKKOS_FORCEINLINE_FUNCTION double larger(double a, double b) { return b > a ? b : a; }

/// Keeps noise from running ahead of the shock.
KOKKOS_FORCEINLINE_FUNCTION double cut(double value) { return std::abs(value) < 1e-7 ? 0 : value; }

}  // namespace selvage::components::sedov
