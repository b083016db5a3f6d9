/// @file
/// Mathematical functions for kernels. Unlike the C library's, they let GCC vectorise a loop on
/// the host. Under clang that takes a kernel in lanes; see <selvage/lanes.hpp>.
#pragma once

#include <selvage/intrinsics.hpp>
#include <selvage/unroll.hpp>

#include <bit>
#include <cstdint>

#include <cmath>

/// @cond
// The compiler then calls the versions for vectors, under the names that the x86-64 ABI gives them.
#if defined(__x86_64__) && !defined(__clang__) && !SELVAGE_ON_GPU
#define SELVAGE_VECTOR_FUNCTION __attribute__((const, nothrow, simd("notinbranch")))
#else
#define SELVAGE_VECTOR_FUNCTION __attribute__((const, nothrow))
#endif

extern "C" {
SELVAGE_VECTOR_FUNCTION double selvage_exp(double x);
SELVAGE_VECTOR_FUNCTION double selvage_log(double x);
SELVAGE_VECTOR_FUNCTION double selvage_sin(double x);
SELVAGE_VECTOR_FUNCTION double selvage_cos(double x);
SELVAGE_VECTOR_FUNCTION double selvage_pow(double x, double y);
}

#if SELVAGE_ON_GPU
#define SELVAGE_MATH(name) ::name
#else
#define SELVAGE_MATH(name) selvage_##name
#endif
/// @endcond

/// Call these by their qualified names, as in `math::exp(x)`.
namespace selvage::math {

///@{
/// Accurate to four units in the last place, with the same bits at any vector width. A GPU uses
/// its vendor's functions, whose bits can differ from the host's.
SELVAGE_FUNCTION double exp(double x) { return SELVAGE_MATH(exp)(x); }
SELVAGE_FUNCTION double log(double x) { return SELVAGE_MATH(log)(x); }
SELVAGE_FUNCTION double sin(double x) { return SELVAGE_MATH(sin)(x); }
SELVAGE_FUNCTION double cos(double x) { return SELVAGE_MATH(cos)(x); }
SELVAGE_FUNCTION double pow(double x, double y) { return SELVAGE_MATH(pow)(x, y); }
///@}

///@{
/// The larger and the smaller of two numbers, or the second if either is NaN.
SELVAGE_FUNCTION double max(double a, double b) { return a > b ? a : b; }
SELVAGE_FUNCTION double min(double a, double b) { return a < b ? a : b; }
///@}

/// The same bits as `1 / x`, for magnitudes from 1e-290 to 1e290 only. On a GPU it omits the branch
/// for other numbers, which stalls a kernel of few warps.
SELVAGE_FUNCTION double reciprocal(double x) { return detail::plain_reciprocal(x); }

/// The same bits as `std::sqrt(x)`, from 1e-290 to 1e290 only, for the same reason. Do not pass 0.
SELVAGE_FUNCTION double square_root(double x) { return detail::plain_square_root(x); }

/// `value` to the power -1/3, for a positive `value`. Cores and GPUs give the same bits.
SELVAGE_FUNCTION double inverse_cube_root(double value) {
  // The bits of a double are nearly its logarithm, so minus a third of them is within 4%.
  std::uint64_t third = std::bit_cast<std::uint64_t>(value) >> 2;
  SELVAGE_UNROLL
  for (int n = 0; n < 4; ++n) third += third >> (2 << n);
  auto root = std::bit_cast<double>(0x553ef00000000000 - third);
  SELVAGE_UNROLL
  for (int newton = 0; newton < 4; ++newton)
    root *= 4.0 / 3 - (value * (1.0 / 3) * root) * (root * root);
  return root;
}

}  // namespace selvage::math

#undef SELVAGE_MATH
#undef SELVAGE_VECTOR_FUNCTION
