#include <selvage/detail/shape_trial.hpp>

#include <algorithm>

#include "scheduler/launch/kernel_tables.hpp"
#include "scheduler/profile/device_timer.hpp"
#include "taskgraph/model/parameters.hpp"

namespace selvage {
namespace {

using detail::Binding;
using detail::Sweep;
using detail::SweepPiece;

/// What the two sides of a node share. Its launches follow each other.
struct History {
  bool has_constants = false;
  std::array<bool, 2> has_constants_of_side = {};
  Lane lane = {};
  detail::ShapeTrial trial{[this](const std::function<void()>& launch) -> std::function<double()> {
    const auto timer = std::make_shared<DeviceTimer>(*lane.device, 0);
    timer->start(lane.stream);
    launch();
    timer->stop(lane.stream);
    return [timer] {
      if (!timer->is_over()) return -1.0;
      const Span span = timer->span(0, 0, nullptr);
      return span.end - span.begin;
    };
  }};
};

struct KernelLaunches {
  const Task* task;
  detail::Frame frame;
  const detail::AccessChecker* checkers;
  std::shared_ptr<const KernelTables> tables;
  std::shared_ptr<History> history;

  void launch(const Step& step, const Lane& lane) const {
    const bool is_captured = lane.clock != nullptr;
    history->lane = lane;
    tables->launch(*task,
                   {.label = &task->name,
                    .queue = lane.queue,
                    .frame = during(frame, step, *task),
                    .pieces = {},
                    .bindings = nullptr,
                    .clock = lane.clock,
                    .checkers = checkers,
                    .trial = lane.device == nullptr || is_captured ? nullptr : &history->trial});
    if (lane.before_ghosts != nullptr && !tables->afterwards().empty()) (*lane.before_ghosts)();
    tables->afterwards().launch(*lane.queue);
    const auto once = [&](const CopyTable& constants, bool& is_done) {
      if (!is_done) constants.launch(*lane.queue);
      is_done = is_done || !is_captured;
    };
    once(tables->constants(), history->has_constants);
    once(tables->constants_of_side(), history->has_constants_of_side.at(step.side()));
  }
};

/// A run on a GPU has one worker, so its other cores share the kernels that run on the host.
void share_among(ThreadPool& threads, const Task& task, const Sweep& sweep) {
  constexpr std::int64_t slice_points = 1 << 12;
  const Box& box = sweep.pieces.front().box;
  const int axis = box.extent()[2] >= box.extent()[1] ? 2 : 1;
  const std::int64_t length = box.extent()[axis];
  const std::int64_t slices = std::clamp<std::int64_t>(box.volume() / slice_points, 1, length);
  const auto edge = [&](std::int64_t n) {
    return box.lo[axis] + static_cast<int>(length * n / slices);
  };
  threads.for_each(slices, [&](std::size_t number) {
    const auto n = static_cast<std::int64_t>(number);
    const SweepPiece slice{box.sliced(axis, edge(n), edge(n + 1))};
    task.kernel({sweep.label, nullptr, sweep.frame, {&slice, 1}, sweep.bindings});
  });
}

}  // namespace

Launcher kernel_launcher(const LaunchContext& context, const Task& task, const Node& node) {
  const auto history = std::make_shared<History>();
  return for_both_sides<KernelLaunches>(
      [&](int side) {
        return KernelLaunches{&task, frame_of(context, task), context.modes.checkers_for(task),
                              KernelTables::of(context, task, node, side), history};
      },
      has_two_sides(context.program, node, &task));
}

StagedLauncher staged_kernel_launcher(const LaunchContext& context, const Task& task,
                                      const Node& node) {
  const int block = node.pieces.front().block;
  const Box box = kernel_indices(context.program, task, node.pieces.front().box);
  const SweepPiece piece{.box = box, .tiles = context.modes.tiles_for(task, box, node.device)};
  const detail::AccessChecker* checkers = context.modes.checkers_for(task);
  const bool is_shared =
      task.on_host && context.has_one_worker && piece.tiles == nullptr && checkers == nullptr;
  return [&context, &task, piece, checkers, is_shared, frame = frame_of(context, task),
          aligned_x = context.layout[block].cells.lo[0]](const Step& step, const Lane& lane,
                                                         const Binding* bindings) {
    const Sweep sweep{.label = &task.name,
                      .queue = lane.queue,
                      .frame = during(frame, step, task),
                      .pieces = {&piece, 1},
                      .bindings = bindings,
                      .checkers = checkers,
                      .aligned_x = aligned_x};
    if (is_shared && context.helpers->has_helpers()) {
      share_among(*context.helpers, task, sweep);
    } else {
      task.kernel(sweep);
    }
  };
}

}  // namespace selvage
