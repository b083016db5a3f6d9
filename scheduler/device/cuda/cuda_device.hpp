#pragma once

#include "scheduler/device/device.hpp"

namespace selvage {

/// The bus address of each visible GPU, such as "0000:17:00.0". Throws if there is none.
std::vector<std::string> list_cuda_devices();
/// `part` numbers the logical devices that share one GPU, if there are such.
void select_cuda_device(int ordinal);
std::unique_ptr<Device> make_cuda_device(int ordinal, std::optional<int> part,
                                         std::optional<std::int64_t> cap);

}  // namespace selvage
