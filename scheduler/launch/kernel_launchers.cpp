#include <algorithm>
#include <utility>

#include "scheduler/launch/kernel_tables.hpp"
#include "taskgraph/locality/reuse.hpp"
#include "taskgraph/model/parameters.hpp"

namespace selvage {
namespace {

using detail::Binding;
using detail::Sweep;
using detail::SweepPiece;

/// Below these, the groups of a paired sweep are too few or overlap too much.
constexpr std::int64_t least_paired_points = std::int64_t{1} << 23;
constexpr int least_paired_length = 32;

struct KernelLaunches {
  const Task* task;
  detail::Frame frame;
  const detail::AccessChecker* checkers;
  std::shared_ptr<const KernelTables> tables;
  // A node's launches follow each other, and the first is never captured.
  std::shared_ptr<bool> has_constants;

  void launch(const Step& step, const Lane& lane) const {
    tables->launch(*task, {.label = &task->name,
                           .queue = lane.queue,
                           .frame = during(frame, step, *task),
                           .pieces = {},
                           .bindings = nullptr,
                           .clock = lane.clock,
                           .checkers = checkers});
    if (!std::exchange(*has_constants, true)) tables->constants().launch(*lane.queue);
  }
};

}  // namespace

Launcher kernel_launcher(const LaunchContext& context, const Task& task, const Node& node) {
  const auto has_constants = std::make_shared<bool>(false);
  return for_both_sides<KernelLaunches>(
      [&](int side) {
        return KernelLaunches{&task, frame_of(context, task), context.modes.checkers_for(task),
                              KernelTables::of(context, task, node, side), has_constants};
      },
      has_two_sides(context.program, node, &task));
}

StagedLauncher staged_kernel_launcher(const LaunchContext& context, const Task& task,
                                      const Node& node) {
  const int block = node.pieces.front().block;
  const Box box = kernel_indices(context.program, task, node.pieces.front().box);
  const SweepPiece piece{box,
                         0,
                         0,
                         box,
                         {box, context.layout[block].cells.lo[0], 0},
                         context.modes.tiles_for(task, box, node.device)};
  return
      [&task, piece, checkers = context.modes.checkers_for(task), frame = frame_of(context, task)](
          const Step& step, const Lane& lane, const Binding* bindings) {
        task.kernel({&task.name,
                     lane.queue,
                     during(frame, step, task),
                     {&piece, 1},
                     bindings,
                     nullptr,
                     nullptr,
                     nullptr,
                     nullptr,
                     checkers});
      };
}

Launcher paired_launcher(const LaunchContext& context, const Plan& plan) {
  const std::optional<Walling> walls = walls_of_pair(context.program, plan);
  if (!walls) return nullptr;
  const Task& task = plan.phase->tasks.front();
  const Piece& piece = plan.nodes.front().pieces.front();
  const Int3 extent = piece.box.extent();
  // A pair takes the field that it steps as its first parameter.
  const bool leads_with_field = !takes_a_list(task) &&
                                parameters_of(task).front().table == nullptr &&
                                !context.program.variables[task.uses.front().variable].members;
  if (!leads_with_field || piece.box.volume() < least_paired_points ||
      context.modes.is_tiled(task) ||
      std::min({extent[0], extent[1], extent[2]}) < least_paired_length ||
      std::max(extent[1], extent[2]) > Sweep::most_replayed_length) {
    return nullptr;
  }
  detail::StepPair pair;
  for (const Face face : all_faces) {
    if (const auto& map = (*walls)[index_of(face)])
      pair.walls[index_of(face)] = {map->scale, map->offset, true};
  }
  std::array<std::vector<Binding>, 2> bindings;
  BindingLists none;
  for (const int side : {0, 1})
    bind_arguments(context, task, parameters_of(task), piece, side, bindings[side], none);
  return [&task, pair, bindings, whole = SweepPiece{piece.box}, frame = frame_of(context, task)](
             const Step& first, const Lane& lane) {
    // A pair swaps old and new once, so after two pairs they lie as after four single steps.
    int side = first.side();
    for (Step step = first; step.count > 0; step = step.next().next(), side = 1 - side) {
      Sweep sweep{&task.name, lane.queue, during(frame, step), {&whole, 1}, bindings[side].data()};
      sweep.pair = &pair;
      task.kernel(sweep);
    }
  };
}

}  // namespace selvage
