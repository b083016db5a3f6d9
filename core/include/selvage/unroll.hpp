#pragma once

/// Goes before a kernel's loop of a fixed count, up to 32. Unrolled, its arrays stay in registers,
/// and GCC can vectorise the loop over the points.
#if defined(__CUDA_ARCH__)
#define SELVAGE_UNROLL _Pragma("unroll")
#else
#define SELVAGE_UNROLL _Pragma("GCC unroll 32")
#endif

/// Likewise for the cores alone. A GPU keeps the loop, whose turns then share their registers.
#if defined(__CUDA_ARCH__)
#define SELVAGE_UNROLL_ON_CORES _Pragma("unroll 1")
#else
#define SELVAGE_UNROLL_ON_CORES SELVAGE_UNROLL
#endif

#ifdef __NVCC__
#pragma nv_diag_suppress 1675  // nvcc does not know GCC's pragma, but passes it on.
#endif
