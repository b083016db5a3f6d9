#pragma once

#include "scheduler/standalone_flow.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/world.hpp"

namespace selvage::test {

struct FlowRig {
  int workers = 1;
  int devices = 0;        ///< As `devices_of_the_build` gives them,
  bool emulated = false;  ///< unless this is set.
  std::optional<std::int64_t> device_memory = std::nullopt;
  std::optional<DevicePolicy> policy = std::nullopt;
  std::optional<unsigned> shuffle_seed = std::nullopt;  ///< The cores then ignore priorities.
  double latency = 0;                                   ///< Of an emulated device.
};

/// Runs one flow on all ranks. What it throws comes out as a `std::runtime_error`.
inline FlowTally run_flow(const FlowRig& rig, const std::function<void(Flow&)>& function) {
  Backend::Options devices = devices_of_the_build(rig.emulated ? 0 : rig.devices);
  if (rig.emulated) devices.emulated_devices = rig.devices;
  devices.emulation.latency = rig.latency;
  devices.device_memory = rig.device_memory;
  const Backend backend(devices);
  return run_flow(world(), backend,
                  {.workers = rig.workers, .policy = rig.policy, .shuffle_seed = rig.shuffle_seed},
                  function);
}

}  // namespace selvage::test
