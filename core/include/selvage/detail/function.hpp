#pragma once

// Like KOKKOS_FORCEINLINE_FUNCTION, for headers that files without kernels include too.
#ifdef __CUDACC__
#define SELVAGE_FUNCTION __host__ __device__ __forceinline__
#else
#define SELVAGE_FUNCTION [[gnu::always_inline]] inline
#endif
