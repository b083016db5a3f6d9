#include "scheduler/memory/pools.hpp"

#include <fmt/format.h>

#include "core/util/text.hpp"

namespace selvage {
namespace {

/// Beyond what its staged tasks need at once, a pool only saves fetching again, which is worth so
/// much.
constexpr std::int64_t ample_bytes = std::int64_t{256} << 20;

struct Demand {
  std::int64_t largest = 0;  // of one staged task
  std::int64_t total = 0;    // of all in one plan, on both sides
  const Task* task = nullptr;

  std::int64_t ample(int staged_tasks_at_once) const {
    return std::min(total, std::max(staged_tasks_at_once * largest, ample_bytes));
  }
};

template <class Counts>
Demand demand_of(const Program& program, const Layout& layout, const Plans& plans,
                 const Counts& counts) {
  Demand demand;
  for (const Plan* plan : {&plans.initialize, &plans.advance, &plans.resume, &plans.flagging,
                           plans.relocatable ? &*plans.relocatable : &plans.output}) {
    std::int64_t total = 0;
    for (const Node& node : plan->nodes) {
      if (node.staging == Node::Staging::none || !counts(node)) continue;
      for (const std::vector<StagedAccess>& accesses : node.accesses) {
        std::int64_t bytes = 0;
        for (const StagedAccess& item : accesses) {
          bytes += shape_of(plan->subarrays[item.subarray], program, layout).bytes();
        }
        total += bytes;
        if (bytes <= demand.largest) continue;
        demand.largest = bytes;
        demand.task = &plan->phase->tasks[node.task];
      }
    }
    demand.total = std::max(demand.total, total);
  }
  return demand;
}

Demand streaming_demand(const Program& program, const Layout& layout, const Plans& plans,
                        int device) {
  return demand_of(program, layout, plans, [&](const Node& node) {
    return node.device == device && layout[node.pieces.front().block].home.streamed;
  });
}

}  // namespace

void check_streaming(const Program& program, const Layout& layout, const Plans& plans, int device,
                     std::int64_t room) {
  const Demand demand = streaming_demand(program, layout, plans, device);
  if (demand.task == nullptr || demand.largest <= room) return;
  throw InputError(
      fmt::format("one piece of task '{}' needs {} on device {}, which has {} left. Raise "
                  "--device-memory by at "
                  "least {} bytes{}.",
                  demand.task->name, format_bytes(static_cast<double>(demand.largest)), device,
                  format_bytes(static_cast<double>(std::max<std::int64_t>(room, 0))),
                  demand.largest - room, demand.task->general ? ", or use smaller patches" : ""));
}

ArrayShape shape_of(const Subarray& subarray, const Program& program, const Layout& layout) {
  return {program.slots[subarray.slot], subarray.box, layout[subarray.block]};
}

Pools::Pools(const Program& program, const Layout& layout, const Plans& plans,
             const Backend& backend, int workers, bool expect_staged)
    : pools_(backend.device_count() + 1) {
  const auto demand = [&](const auto& counts) { return demand_of(program, layout, plans, counts); };

  const Demand on_host =
      demand([](const Node& node) { return node.staging == Node::Staging::to_host; });
  if (const std::int64_t bytes = on_host.ample(2 * workers + 2); bytes > 0) {
    (*this)[host] = {backend.allocate_shared("pool", bytes), bytes};
  }

  const Demand staged =
      demand([](const Node& node) { return node.staging == Node::Staging::to_device; });
  const std::int64_t for_staged = expect_staged ? staged.ample(2) : 2 * staged.largest;
  for (int index = 0; index < backend.device_count(); ++index) {
    Device& device = backend.device(index);
    const Demand own = streaming_demand(program, layout, plans, index);
    const std::int64_t room = device.room();
    check_streaming(program, layout, plans, index, room);
    const std::int64_t wanted = std::max(own.total, plans.relocatable ? for_staged : 0);
    // The rest is for tables and message buffers.
    const std::int64_t bytes = std::max(std::min(wanted, room - room / 16), own.largest);
    if (bytes > 0) (*this)[index] = {device.allocate("pool", bytes), bytes};
  }
}

}  // namespace selvage
