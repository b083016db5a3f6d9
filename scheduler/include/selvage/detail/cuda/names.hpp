// CUDA's names for what the tuned device uses. HIP has the same with another prefix.
#pragma once

#include <cuda_runtime.h>

#define SELVAGE_GPU(name) cuda##name
/// A kernel may take the address of such a parameter without a copy for each thread.
#define SELVAGE_IN_PLACE __grid_constant__

namespace selvage::detail::gpu {

inline constexpr const char* vendor = "CUDA";
inline constexpr const char* visibility_variable = "CUDA_VISIBLE_DEVICES";
inline constexpr const char* queues_variable = "CUDA_DEVICE_MAX_CONNECTIONS";

using Properties = cudaDeviceProp;

inline cudaError_t allocate_pinned(void** data, std::size_t bytes) {
  return cudaHostAlloc(data, bytes, cudaHostAllocPortable);
}
inline cudaError_t free_pinned(void* data) { return cudaFreeHost(data); }
/// Kokkos 3 gives most of the first cache to shared memory, which costs a stencil 10% to 25%.
inline cudaError_t restore_caches() { return cudaDeviceSetCacheConfig(cudaFuncCachePreferNone); }

}  // namespace selvage::detail::gpu
