#include <selvage/group.hpp>

#include "scheduler/launch/binding.hpp"
#include "scheduler/launch/launch_batch.hpp"
#include "taskgraph/model/parameters.hpp"

namespace selvage {
namespace {

using detail::Binding;
using detail::Frame;

/// Calls a general task for each of a node's patches.
class PatchCalls {
 public:
  PatchCalls(const LaunchContext& context, const Task& task, const Node& node)
      : task_(&task),
        node_(&node),
        layout_(&context.layout),
        storage_(&context.storage),
        block_(context.layout[node.pieces.front().block]),
        all_{layout_->boxes_of(block_.level)[node.grid_box].cells_of(node.patches) & block_.cells},
        frame_(frame_of(context, task)) {
    points_.reserve(node.pieces.size());
    if (const detail::AccessChecker* checkers = context.modes.checkers_for(task)) {
      checkers_.assign(checkers, checkers + parameters_of(task).size());
    }
  }

  void operator()(const Step& step, const Lane& lane, const Binding* bindings) const {
    detail::PatchContext context{
        &task_->name,
        lane.queue,
        lane.device != nullptr,
        lane.device != nullptr ? lane.device->native(lane.stream) : nullptr,
        lane.before_device_work,
        during(frame_, step, *task_),
        block_.cells.lo[0]};
    // On a device, the task's kernels run after the access checkers have moved on.
    context.is_checked = !checkers_.empty() && lane.device == nullptr;
    detail::LaunchBatch batch;
    if (lane.device != nullptr) context.batch = &batch;
    if (node_->calls_may_wait) {
      Group calls;
      for_each_index(node_->patches, [&](Int3 position) {
        calls.spawn([&, position] {
          std::vector<Box> points;
          call(context, position, bindings, points);
        });
      });
      calls.wait();
    } else {
      for_each_index(node_->patches,
                     [&](Int3 position) { call(context, position, bindings, points_); });
    }
    batch.start(context, false);
  }

 private:
  void call(detail::PatchContext context, Int3 position, const Binding* bindings,
            std::vector<Box>& points) const {
    const GridBox& box = layout_->boxes_of(block_.level)[node_->grid_box];
    context.id = layout_->patch_id(block_.level, node_->grid_box, position);
    context.cells = box.cells_of({position, position + Int3::filled(1)}) & all_.cells;
    points.clear();
    for (const Piece& piece : node_->pieces) {
      const Box part = piece.box & all_.territory(context.cells);
      if (!part.empty()) points.push_back(part);
    }
    context.points = points;
    if (points.empty()) return;
    if (task_->source >= 0) {
      storage_->particles().run_source(*task_, points, context.frame, bindings, checkers_);
      return;
    }
    Patch patch(context);
    task_->general(patch, bindings, context.is_checked ? check_patch(bindings) : nullptr);
  }

  const detail::AccessChecker* check_patch(const Binding* bindings) const {
    Box around;
    for (const Box& part : points_) {
      around = bounds(around, part);
      poison_results(checkers_, bindings, part);
    }
    for (detail::AccessChecker& checker : checkers_) checker.points = around;
    return checkers_.data();
  }

  const Task* task_;
  const Node* node_;
  const Layout* layout_;
  const Storage* storage_;
  Block block_;
  GridBox all_;
  Frame frame_;
  // A node never runs beside itself.
  mutable std::vector<Box> points_;
  mutable std::vector<detail::AccessChecker> checkers_;
};

struct GeneralCalls {
  PatchCalls calls;
  std::vector<Binding> bindings;
  std::shared_ptr<const CopyTable> afterwards;
  BindingLists lists = {};

  void launch(const Step& step, const Lane& lane) const {
    calls(step, lane, bindings.data());
    afterwards->launch(*lane.queue);
  }
};

}  // namespace

Launcher general_launcher(const LaunchContext& context, const Task& task, const Node& node) {
  return for_both_sides<GeneralCalls>([&](int side) {
    GeneralCalls calls{{context, task, node}, {}, bind_transfers(context, node, side, nullptr)};
    bind_arguments(context, task, parameters_of(task), node.pieces.front(), side, calls.bindings,
                   calls.lists);
    return calls;
  });
}

StagedLauncher staged_general_launcher(const LaunchContext& context, const Task& task,
                                       const Node& node) {
  return PatchCalls(context, task, node);
}

}  // namespace selvage
