// SLEEF's functions, under the names that the compiler calls. Those of one family give the same
// bits at every width.
//
// This must not include selvage/math.hpp, or the compiler would write vector versions of its own.
#include <sleef.h>

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier,
// readability-identifier-naming)
#if (defined(__AVX2__) && defined(__FMA__)) || defined(__aarch64__)
#define SELVAGE_SLEEF(f, lanes, ulp, fused, plain) Sleef_finz_##f##d##lanes##_##ulp##fused
#else
#define SELVAGE_SLEEF(f, lanes, ulp, fused, plain) Sleef_cinz_##f##d##lanes##_##ulp##plain
#endif

#define SELVAGE_UNARY(Type, name, function) \
  extern "C" Type name(Type x) { return function(x); }
#define SELVAGE_BINARY(Type, name, function) \
  extern "C" Type name(Type x, Type y) { return function(x, y); }

#ifdef __SSE2__
#define SELVAGE_2(Define, v, f, ulp) \
  Define(__m128d, _ZGVbN2##v##_selvage_##f, SELVAGE_SLEEF(f, 2, ulp, avx2128, sse2))
#else
#define SELVAGE_2(Define, v, f, ulp)
#endif
#ifdef __AVX2__
#define SELVAGE_4(Define, v, f, ulp) \
  Define(__m256d, _ZGVdN4##v##_selvage_##f, SELVAGE_SLEEF(f, 4, ulp, avx2, avx))
#elif defined(__AVX__)
#define SELVAGE_4(Define, v, f, ulp) \
  Define(__m256d, _ZGVcN4##v##_selvage_##f, SELVAGE_SLEEF(f, 4, ulp, avx2, avx))
#else
#define SELVAGE_4(Define, v, f, ulp)
#endif
#ifdef __AVX512F__
#define SELVAGE_8(Define, v, f, ulp) \
  Define(__m512d, _ZGVeN8##v##_selvage_##f, SELVAGE_SLEEF(f, 8, ulp, avx512f, avx512fnofma))
#else
#define SELVAGE_8(Define, v, f, ulp)
#endif

#define SELVAGE_ALL_WIDTHS(Define, v, f, ulp)                            \
  Define(double, selvage_##f, SELVAGE_SLEEF(f, 1, ulp, purecfma, purec)) \
      SELVAGE_2(Define, v, f, ulp) SELVAGE_4(Define, v, f, ulp) SELVAGE_8(Define, v, f, ulp)

SELVAGE_ALL_WIDTHS(SELVAGE_UNARY, v, exp, u10)
SELVAGE_ALL_WIDTHS(SELVAGE_UNARY, v, log, u35)
SELVAGE_ALL_WIDTHS(SELVAGE_UNARY, v, sin, u35)
SELVAGE_ALL_WIDTHS(SELVAGE_UNARY, v, cos, u35)
SELVAGE_ALL_WIDTHS(SELVAGE_BINARY, vv, pow, u10)
// NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier,
// readability-identifier-naming)
