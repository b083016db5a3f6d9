#pragma once

#include <selvage/device_policy.hpp>

#include <vector>

namespace selvage {

/// The default: work stays with its data unless moving pays.
DevicePolicy affinity_policy();
/// All that Selvage has, the default first.
std::vector<DevicePolicy> built_in_policies();

/// A guess at the time to copy so much between memories.
double seconds_to_move(std::int64_t bytes);

}  // namespace selvage
