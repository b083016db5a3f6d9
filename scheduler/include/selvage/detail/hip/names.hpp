// HIP's names for what the tuned device uses.
#pragma once

#include <hip/hip_runtime.h>

#define SELVAGE_GPU(name) hip##name
#define SELVAGE_IN_PLACE

namespace selvage::detail::gpu {

inline constexpr const char* vendor = "HIP";
inline constexpr const char* visibility_variable = "ROCR_VISIBLE_DEVICES";
inline constexpr const char* queues_variable = "GPU_MAX_HW_QUEUES";

using Properties = hipDeviceProp_t;

/// Coherent, so that the host sees a kernel's stores when the event after it is reached.
inline hipError_t allocate_pinned(void** data, std::size_t bytes) {
  return hipHostMalloc(data, bytes, hipHostMallocPortable | hipHostMallocCoherent);
}
inline hipError_t free_pinned(void* data) { return hipHostFree(data); }
inline hipError_t restore_caches() { return hipSuccess; }

}  // namespace selvage::detail::gpu
