// What the launchers of kernels, general tasks and transfers have in common.
#pragma once

#include "scheduler/kernels/copy_table.hpp"
#include "scheduler/launch/launchers.hpp"
#include "taskgraph/model/parameters.hpp"

namespace selvage {

/// Whether the node's addresses depend on how old and new lie. `task` is its task, if it has one.
bool has_two_sides(const Program& program, const Node& node, const Task* task);

template <class Side, class Bind>
Launcher for_both_sides(const Bind& bind, bool sides_differ = true) {
  if (!sides_differ) {
    return [only = std::make_shared<const Side>(bind(0))](const Step& step, const Lane& lane) {
      only->launch(step, lane);
    };
  }
  const auto sides = std::make_shared<const std::array<Side, 2>>(std::array{bind(0), bind(1)});
  return [sides](const Step& step, const Lane& lane) { (*sides)[step.side()].launch(step, lane); };
}

detail::Frame frame_on(const Grid& grid, Centring centring);
detail::Frame frame_of(const LaunchContext& context, const Task& task);
detail::Frame during(detail::Frame frame, const Step& step);
/// Within the part of the step that the task takes.
detail::Frame during(detail::Frame frame, const Step& step, const Task& task);

/// A list of fields is bound to an array of their bindings, which must outlive its launches.
using BindingLists = std::vector<std::shared_ptr<const void>>;

/// Appends a binding for each of the task's parameters, for a piece at its home.
void bind_arguments(const LaunchContext& context, const Task& task,
                    std::span<const TaskParameter> parameters, const Piece& piece, int side,
                    std::vector<detail::Binding>& bindings, BindingLists& lists);
detail::Copy bind_transfer(const LaunchContext& context, const Node& node,
                           const FieldTransfers& field, const Transfer& transfer, int side,
                           std::byte* message);
std::shared_ptr<const CopyTable> bind_transfers(const LaunchContext& context, const Node& node,
                                                int side, std::byte* message);

/// All that the bindings of a node's transfers depend on.
MemoKey key_of_transfers(const LaunchContext& context, const Node& node, int side);
/// Appends the same for the parameters of its task.
void add_key_of_arguments(const LaunchContext& context, const Task& task, const Node& node,
                          int side, MemoKey& key);

Launcher kernel_launcher(const LaunchContext& context, const Task& task, const Node& node);
Launcher general_launcher(const LaunchContext& context, const Task& task, const Node& node);
StagedLauncher staged_kernel_launcher(const LaunchContext& context, const Task& task,
                                      const Node& node);
StagedLauncher staged_general_launcher(const LaunchContext& context, const Task& task,
                                       const Node& node);

}  // namespace selvage
