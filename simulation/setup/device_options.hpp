// What the command line and the input's Scheduler block ask of the devices.
#pragma once

#include <selvage/device_policy.hpp>

#include <vector>

#include "core/input/document.hpp"

namespace selvage {

struct DeviceRequest {
  enum class Kind : std::uint8_t { all, none, listed, logical, emulated, cacheless };
  Kind kind = Kind::all;
  std::vector<int> gpus = {};  ///< If they are listed.
  int count = 0;               ///< Unless they are listed.
};

/// The part of a rank's cells that its cores run, beside its devices.
struct HostShare {
  double fraction = 0;
  bool is_measured = false;
};

struct DeviceOptions {
  DeviceRequest request;
  std::optional<std::string> policy;
  std::optional<std::int64_t> memory;
  std::optional<HostShare> host_share;
  bool synchronous = false;
  std::optional<bool> gpu_aware_mpi;  ///< Detected, if it is not given.
  std::optional<int> gpu_before_mpi;  ///< The GPU that this rank has taken by then, if any.
};

/// Each of these throws `InputError`, with what it would have taken.
DeviceRequest parse_devices(std::string_view text);
std::int64_t parse_size(std::string_view text);
HostShare parse_host_share(std::string_view text);

/// Fills in what the command line has left open, and checks the policy's name.
void read_scheduler_block(Document& document, const std::vector<DevicePolicy>& policies,
                          DeviceOptions& options);
/// The built-in policies, and then a program's own. Throws if a name is taken.
std::vector<DevicePolicy> with_built_in(const std::vector<DevicePolicy>& own);

}  // namespace selvage
