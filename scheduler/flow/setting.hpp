#pragma once

#include <selvage/device_policy.hpp>

namespace selvage {

class Backend;
class Communicator;
class SavedTexts;
class Timeline;

/// What one rank's flows have done.
struct FlowTally {
  std::int64_t tasks = 0;
  std::int64_t device_tasks = 0;  ///< Among those.
  std::int64_t launches = 0;      ///< Of those. A batch counts once.
  std::int64_t messages = 0;      ///< That it has sent.
  std::int64_t fetched_bytes = 0;
  std::int64_t stored_bytes = 0;
};

/// Any thread may call it.
using ShowProgress = std::function<void(const std::string& what, double fraction)>;

/// What a flow runs on. A local one has none of these.
struct FlowSetting {
  const Communicator* ranks = nullptr;  ///< For flows alone, which run one at a time.
  const Backend* backend = nullptr;
  Timeline* timeline = nullptr;
  std::optional<DevicePolicy> policy = std::nullopt;
  FlowTally* tally = nullptr;
  bool synchronous = false;  ///< Wait for each task on a device.
  SavedTexts* texts = nullptr;
  int ranks_on_node = 1;
  ShowProgress show_progress = nullptr;
  int users_of_gpu = 1;
};

}  // namespace selvage
