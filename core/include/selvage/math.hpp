// Functions for kernels that, unlike the C library's, let the compiler vectorise a loop on the
// host. They are within four units in the last place, and give the same bits at any vector width.
#pragma once

#include <selvage/detail/function.hpp>
#include <selvage/unroll.hpp>

#include <bit>
#include <cstdint>

#include <cmath>

// The compiler then calls the versions for vectors, under the names that the x86-64 ABI gives them.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__CUDA_ARCH__)
#define SELVAGE_VECTOR_FUNCTION __attribute__((const, nothrow, simd("notinbranch")))
#else
#define SELVAGE_VECTOR_FUNCTION __attribute__((const, nothrow))
#endif

extern "C" {
SELVAGE_VECTOR_FUNCTION double selvage_exp(double x);
SELVAGE_VECTOR_FUNCTION double selvage_log(double x);
SELVAGE_VECTOR_FUNCTION double selvage_sin(double x);
SELVAGE_VECTOR_FUNCTION double selvage_cos(double x);
}

#ifdef __CUDA_ARCH__
#define SELVAGE_MATH(name) ::name
#else
#define SELVAGE_MATH(name) selvage_##name
#endif

namespace selvage::math {

SELVAGE_FUNCTION double exp(double x) { return SELVAGE_MATH(exp)(x); }
SELVAGE_FUNCTION double log(double x) { return SELVAGE_MATH(log)(x); }
SELVAGE_FUNCTION double sin(double x) { return SELVAGE_MATH(sin)(x); }
SELVAGE_FUNCTION double cos(double x) { return SELVAGE_MATH(cos)(x); }

/// These two give the bits of `1 / x` and `std::sqrt(x)` for a size of x between 1e-290 and 1e290.
/// On a GPU they lack the branch for other numbers, which stalls a kernel of few warps.
SELVAGE_FUNCTION double reciprocal(double x) {
#ifdef __CUDA_ARCH__
  double guess = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  // The last bit breaks the tie that a significand of all ones would end in.
  guess = __hiloint2double(__double2hiint(guess), 1);
  const double error = fma(-x, guess, 1.0);
  guess = fma(guess, fma(error, error, error), guess);
  return fma(guess, fma(-x, guess, 1.0), guess);
#else
  return 1 / x;
#endif
}

SELVAGE_FUNCTION double square_root(double x) {
#ifdef __CUDA_ARCH__
  double inverse = 0;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
  const double error = fma(x, -(inverse * inverse), 1.0);
  inverse = fma(fma(error, 0.375, 0.5), inverse * error, inverse);
  const double root = x * inverse;
  return fma(fma(root, -root, x), 0.5 * inverse, root);
#else
  return std::sqrt(x);
#endif
}

/// For a positive number. It is plain arithmetic, so cores and GPUs give the same bits.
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
