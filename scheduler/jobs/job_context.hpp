#pragma once

#include <selvage/device_policy.hpp>

#include "core/parallel/communicator.hpp"
#include "scheduler/flow/setting.hpp"
#include "scheduler/jobs/recent_results.hpp"
#include "scheduler/launch/launchers.hpp"
#include "scheduler/memory/pools.hpp"
#include "scheduler/particles/relocation.hpp"
#include "scheduler/profile/worker_span.hpp"

namespace selvage {

enum class Pairing : std::uint8_t { never, if_faster, always };

struct RuntimeOptions {
  int workers = 1;
  /// Binds the calling thread, one of so many.
  std::function<void(int thread, int threads)> pin = nullptr;
  /// Without one, work stays on its device until that has proved uneven, and then by `affinity`.
  std::optional<DevicePolicy> policy = std::nullopt;
  bool tracing = false;
  bool measures_costs = false;
  Pairing pairing = Pairing::never;  ///< Where there is a plan for it. All ranks agree on it.
  KernelOptions kernels = {};
  bool synchronous = false;              ///< Wait for each launch, as a plain offloading code does.
  ShowProgress show_progress = nullptr;  ///< Of the work within a flow.
  int users_of_gpu = 1;  ///< The most ranks and logical devices that share one of this rank's.

  /// For tests: run ready jobs in a random order, on memory that starts as NaN.
  std::optional<unsigned> shuffle_seed = std::nullopt;
};

struct JobContext : LaunchContext {
  const Communicator& ranks;
  const std::vector<std::shared_ptr<Queue>>& host_queues;  ///< By worker.
  Pools& pools;
  Timeline& timeline;
  particles::Relocation& relocation;
  RecentResults& recent_results;
  const RuntimeOptions& options;
  FlowSetting flows;
  double message_delay = 0;
};

}  // namespace selvage
