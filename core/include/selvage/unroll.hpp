/// @file
/// Loop unrolling in kernels.
#pragma once

/// @def SELVAGE_UNROLL
/// Put it before a kernel's long loop with a fixed count of at most 32. The unrolled loop's arrays
/// stay in registers, and the compiler can vectorise the loop over the points.
#if defined(__CUDA_ARCH__)
#define SELVAGE_UNROLL _Pragma("unroll")
#else
#define SELVAGE_UNROLL _Pragma("GCC unroll 32")
#endif

/// @def SELVAGE_UNROLL_ON_CORES
/// Unrolls only on the cores. A GPU keeps the loop, which saves registers if its body is long.
#if defined(__CUDA_ARCH__)
#define SELVAGE_UNROLL_ON_CORES _Pragma("unroll 1")
#else
#define SELVAGE_UNROLL_ON_CORES SELVAGE_UNROLL
#endif

#ifdef __NVCC__
#pragma nv_diag_suppress 1675  // nvcc does not know GCC's pragma, but passes it on.
#endif
