#include "scheduler/device/policies.hpp"

namespace selvage {
namespace {

using Loads = std::span<const DeviceLoad>;
using Choice = std::optional<int>;

int count_of(Loads loads) { return static_cast<int>(loads.size()); }

/// Of the devices that `qualifies`, the one that needs the least copying.
template <class Qualifies>
Choice nearest(const ReadyTask& task, Loads loads, const Qualifies& qualifies) {
  Choice best;
  for (int turn = 0; turn < count_of(loads); ++turn) {
    const int device = (task.home + turn) % count_of(loads);
    if (!qualifies(loads[device])) continue;
    if (!best || task.bytes_to_move[device] < task.bytes_to_move[*best]) best = device;
  }
  return best;
}

Choice compact(const ReadyTask& task, Loads loads) {
  return static_cast<int>(std::int64_t{task.index} * count_of(loads) / task.count);
}

Choice round_robin(const ReadyTask& task, Loads loads) { return task.index % count_of(loads); }

/// Counter-based, so that a run repeats its choices.
Choice at_random(const ReadyTask& task, Loads loads) {
  std::uint64_t bits = std::hash<std::string_view>()(task.name);
  for (const std::int64_t counter : {task.step, std::int64_t{task.index}}) {
    bits = (bits + counter) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93;
  }
  return static_cast<int>((bits >> 32) % loads.size());
}

Choice dynamic(const ReadyTask& task, Loads loads) {
  return nearest(task, loads, [](const DeviceLoad& load) { return load.tasks == 0; });
}

Choice affinity(const ReadyTask& task, Loads loads) {
  // A device gets just enough to keep it busy, so that the rest can still go elsewhere. If it
  // streams, that is a task each to fetch, to run and to store, and one to spare.
  constexpr double lead_seconds = 200e-6;
  const int lead_tasks = task.bytes_to_move[task.home] > 0 ? 4 : 2;
  const DeviceLoad& home = loads[task.home];
  if (home.tasks < lead_tasks || home.seconds < lead_seconds) return task.home;

  const Choice idle = nearest(
      task, loads, [](const DeviceLoad& load) { return load.tasks + load.waiting_tasks == 0; });
  if (!idle) return std::nullopt;
  const double cost = seconds_to_move(task.bytes_to_move[*idle] - task.bytes_to_move[task.home]);
  const bool pays =
      cost < task.seconds && cost + task.seconds < home.seconds + home.waiting_seconds;
  return pays ? idle : std::nullopt;
}

}  // namespace

double seconds_to_move(std::int64_t bytes) {
  constexpr double latency = 30e-6;
  constexpr double bytes_per_second = 25e9;  // sixteen lanes of PCIe 4
  return latency + static_cast<double>(bytes) / bytes_per_second;
}

DevicePolicy affinity_policy() { return {"affinity", affinity}; }

std::vector<DevicePolicy> built_in_policies() {
  return {affinity_policy(),
          {"compact", compact},
          {"round-robin", round_robin},
          {"random", at_random},
          {"dynamic", dynamic}};
}

}  // namespace selvage
