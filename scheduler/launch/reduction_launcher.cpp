#include "scheduler/kernels/fold.hpp"
#include "scheduler/launch/launchers.hpp"

namespace selvage {

Launcher reduction_launcher(const LaunchContext& context, const Node& node) {
  return [&node, &variable = context.program.variables[node.reduction], &storage = context.storage](
             const Step& step, const Lane& lane) {
    const int slot = variable.slot_at(step.number);
    const Storage::Reduced& reduced = storage.reduced(slot, node.device);
    if (node.kind == Node::Kind::collect && reduced.shards > 1) {
      launch_fold({reduced.partial, reduced.partial_on_host, variable.components, variable.combine},
                  *lane.queue);
    } else if (node.kind == Node::Kind::collect) {
      lane.device->copy(lane.stream, reduced.partial_on_host, reduced.partial,
                        reduced.partial_bytes);
      lane.device->fill(lane.stream, reduced.partial, std::byte{0}, reduced.partial_bytes);
    } else {
      lane.device->copy(lane.stream, reduced.result, storage.reduced(slot, host).result,
                        reduced.result_bytes);
    }
  };
}

}  // namespace selvage
