// Added to the Kokkos that tools/build-kokkos makes, which predates CUDA 13.
#pragma once

#include <cuda_runtime.h>

#if CUDART_VERSION >= 13000

// Kokkos 3's half-precision header no longer compiles; with its guard set, Kokkos does without it.
#define KOKKOS_CUDA_HALF_HPP_

inline cudaError_t cudaMemAdvise(const void* data, size_t bytes, cudaMemoryAdvise advice,
                                 int device) {
  const auto type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  return cudaMemAdvise(data, bytes, advice, cudaMemLocation{type, device});
}

inline cudaError_t cudaMemPrefetchAsync(const void* data, size_t bytes, int device,
                                        cudaStream_t stream) {
  const auto type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  return cudaMemPrefetchAsync(data, bytes, cudaMemLocation{type, device}, 0, stream);
}

inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                            const cudaGraphNode_t* to, size_t count) {
  return cudaGraphAddDependencies(graph, from, to, nullptr, count);
}

#endif
