#pragma once

#include <map>

#include "scheduler/backend/placement.hpp"
#include "simulation/setup/device_options.hpp"

namespace selvage {

/// Some MPI libraries keep to the GPU that is current when they start.
void take_gpu_before_mpi(DeviceOptions& options);

/// The devices that one rank will use.
struct DeviceSet {
  std::vector<int> gpus = {};  ///< By device, as `Backend::Options` takes them.
  int emulated = 0;
  bool gpu_aware_mpi = false;
  std::string addresses = {};  ///< Of its GPUs, each once, between blanks.
  int gpus_on_node = 0;        ///< Also those that it cannot see.
  std::vector<std::string> notices = {};

  int devices() const { return emulated + static_cast<int>(gpus.size()); }
};

/// All ranks call this together. For a check without a run, GPUs that are absent are imagined.
DeviceSet choose_device_set(const DeviceOptions& options, const Placement& placement,
                            bool check_only, const Communicator& ranks);

/// These two take the `addresses` of each rank on one node.
std::map<std::string, int> users_by_gpu(const std::vector<std::string>& addresses);
/// Empty if no ranks share a GPU.
std::string sharing_warning(const std::vector<std::string>& addresses, int gpus_on_node);

}  // namespace selvage
