// The runtime library of CUDA or HIP, under one set of names.
#pragma once

#ifdef SELVAGE_BACKEND_HIP
#include <selvage/detail/hip/names.hpp>
#else
#include <selvage/detail/cuda/names.hpp>
#endif

#include <stdexcept>
#include <string>

namespace selvage::detail::gpu {

using Status = SELVAGE_GPU(Error_t);
using Stream = SELVAGE_GPU(Stream_t);

inline void check(Status status) {
  if (status == SELVAGE_GPU(Success)) return;
  throw std::runtime_error(vendor +
                           (" failed: " + std::string(SELVAGE_GPU(GetErrorString)(status))));
}

}  // namespace selvage::detail::gpu
