// glibc's vector functions, under the names that the compiler calls. They differ in their last bits
// from one width to another, so every width, a single number too, goes through the same one.
//
// This must not include selvage/math.hpp, or the compiler would write vector versions of its own.
#include <algorithm>
#include <cmath>

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier,
// readability-identifier-naming)
#if defined(__x86_64__) && defined(__GLIBC__)
#include <immintrin.h>

#ifdef __AVX2__
using Native = __m256d;
#define SELVAGE_NATIVE(f) _ZGVdN4v_##f
#else
using Native = __m128d;
#define SELVAGE_NATIVE(f) _ZGVbN2v_##f
#endif

namespace {

template <class Vector>
Vector at_native_width(Native (*function)(Native), Vector x) {
  constexpr int lanes = sizeof(Vector) / sizeof(double);
  constexpr int native_lanes = sizeof(Native) / sizeof(double);
  for (int first = 0; first < lanes; first += native_lanes) {
    Native part{};
    for (int n = 0; n < native_lanes; ++n) part[n] = x[std::min(first + n, lanes - 1)];
    part = function(part);
    for (int n = 0; n < std::min(native_lanes, lanes); ++n) x[first + n] = part[n];
  }
  return x;
}

}  // namespace

#define SELVAGE_WIDTH(Vector, prefix, f) \
  extern "C" Vector prefix##selvage_##f(Vector x) { return at_native_width(SELVAGE_NATIVE(f), x); }

#if defined(__AVX512F__)
#define SELVAGE_WIDE(f) SELVAGE_WIDTH(__m256d, _ZGVdN4v_, f) SELVAGE_WIDTH(__m512d, _ZGVeN8v_, f)
#elif defined(__AVX2__)
#define SELVAGE_WIDE(f) SELVAGE_WIDTH(__m256d, _ZGVdN4v_, f)
#elif defined(__AVX__)
#define SELVAGE_WIDE(f) SELVAGE_WIDTH(__m256d, _ZGVcN4v_, f)
#else
#define SELVAGE_WIDE(f)
#endif

#define SELVAGE_ALL_WIDTHS(f)                                    \
  extern "C" Native SELVAGE_NATIVE(f)(Native);                   \
  SELVAGE_WIDTH(__m128d, _ZGVbN2v_, f)                           \
  SELVAGE_WIDE(f)                                                \
  extern "C" double selvage_##f(double x) {                      \
    return at_native_width(SELVAGE_NATIVE(f), __m128d{x, x})[0]; \
  }
#else
#define SELVAGE_ALL_WIDTHS(f) \
  extern "C" double selvage_##f(double x) { return std::f(x); }
#endif

SELVAGE_ALL_WIDTHS(exp)
SELVAGE_ALL_WIDTHS(log)
SELVAGE_ALL_WIDTHS(sin)
SELVAGE_ALL_WIDTHS(cos)
// NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier,
// readability-identifier-naming)
