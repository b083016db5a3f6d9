/// @file
/// Loop unrolling in kernels.
#pragma once

#include <selvage/intrinsics.hpp>

/// @def SELVAGE_UNROLL
/// Put it before a kernel's long loop with a fixed count of at most 32. The unrolled loop's arrays
/// stay in registers, and the compiler can vectorise the loop over the points.
#if SELVAGE_ON_GPU
#define SELVAGE_UNROLL _Pragma("unroll")
#else
#define SELVAGE_UNROLL _Pragma("GCC unroll 32")
#endif

/// @def SELVAGE_KEEP_LOOP
/// A GPU does not unroll the loop, which saves registers if its body is long.
/// @def SELVAGE_UNROLL_ON_CORES
/// Unrolls on the cores, and keeps the loop on a GPU.
#if SELVAGE_ON_GPU
#define SELVAGE_KEEP_LOOP _Pragma("unroll 1")
#define SELVAGE_UNROLL_ON_CORES SELVAGE_KEEP_LOOP
#else
#define SELVAGE_KEEP_LOOP
#define SELVAGE_UNROLL_ON_CORES SELVAGE_UNROLL
#endif
