#pragma once

#include "backend.hpp"

namespace selvage {

/// Throws if there is none.
int count_cuda_devices();
/// The GPU that Kokkos was started on.
std::unique_ptr<Device> make_cuda_device();

}  // namespace selvage
