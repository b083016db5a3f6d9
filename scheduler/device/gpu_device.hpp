// The build's own kind of device. Either tuned/ or kokkos/ defines these.
#pragma once

#include "scheduler/device/device.hpp"

namespace selvage {

/// The bus address of each visible GPU, such as "0000:17:00.0", or another name that all ranks of a
/// node give it. Throws if there is none.
std::vector<std::string> list_gpus();
void make_gpu_current(int ordinal);
void widen_hardware_queues();
/// `part` numbers the logical devices that share one GPU, if there are such.
std::unique_ptr<Device> make_gpu_device(int ordinal, std::optional<int> part,
                                        std::optional<std::int64_t> cap);

}  // namespace selvage
