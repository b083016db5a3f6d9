#include "scheduler/memory/pools.hpp"

#include <fmt/format.h>

#include "core/util/text.hpp"

namespace selvage {
namespace {

/// Beyond what its visits need at once, a pool only saves fetching again, which is worth so much.
constexpr std::int64_t ample_bytes = std::int64_t{256} << 20;

struct Demand {
  std::int64_t largest = 0;  // of one visit
  std::int64_t total = 0;    // of all in one plan, on both sides
  const Task* task = nullptr;

  std::int64_t ample(int visits_at_once) const {
    return std::min(total, std::max(visits_at_once * largest, ample_bytes));
  }
};

template <class Counts>
Demand demand_of(const Program& program, const Layout& layout, const Plans& plans,
                 const Counts& counts) {
  Demand demand;
  for (const Plan* plan :
       {&plans.initialize, &plans.advance, plans.roaming ? &*plans.roaming : &plans.output}) {
    std::int64_t total = 0;
    for (const Node& node : plan->nodes) {
      if (node.visit == Node::Visit::none || !counts(node)) continue;
      for (const std::vector<Cargo>& cargo : node.cargo) {
        std::int64_t bytes = 0;
        for (const Cargo& item : cargo) {
          bytes += shape_of(plan->excerpts[item.excerpt], program, layout).bytes();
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

ArrayShape shape_of(const Excerpt& excerpt, const Program& program, const Layout& layout) {
  return {program.slots[excerpt.slot], excerpt.box, layout[excerpt.block]};
}

Pools::Pools(const Program& program, const Layout& layout, const Plans& plans,
             const Backend& backend, int workers, bool expect_guests)
    : pools_(backend.device_count() + 1) {
  const auto demand = [&](const auto& counts) { return demand_of(program, layout, plans, counts); };

  const Demand on_host =
      demand([](const Node& node) { return node.visit == Node::Visit::to_host; });
  if (const std::int64_t bytes = on_host.ample(2 * workers + 2); bytes > 0) {
    (*this)[host] = {backend.allocate_shared("pool", bytes), bytes};
  }

  const Demand guests =
      demand([](const Node& node) { return node.visit == Node::Visit::to_device; });
  const std::int64_t for_guests = expect_guests ? guests.ample(2) : 2 * guests.largest;
  for (int index = 0; index < backend.device_count(); ++index) {
    Device& device = backend.device(index);
    const Demand own = streaming_demand(program, layout, plans, index);
    const std::int64_t room = device.room();
    check_streaming(program, layout, plans, index, room);
    const std::int64_t wanted = std::max(own.total, plans.roaming ? for_guests : 0);
    // The rest is for tables and message buffers.
    const std::int64_t bytes = std::max(std::min(wanted, room - room / 16), own.largest);
    if (bytes > 0) (*this)[index] = {device.allocate("pool", bytes), bytes};
  }
}

}  // namespace selvage
