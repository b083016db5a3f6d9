#include <algorithm>
#include <utility>

#include "scheduler/kernels/piece_tables.hpp"
#include "scheduler/launch/binding.hpp"
#include "taskgraph/locality/reuse.hpp"
#include "taskgraph/model/parameters.hpp"

namespace selvage {
namespace {

using detail::Binding;
using detail::Copy;
using detail::Frame;
using detail::Sweep;
using detail::SweepPiece;
using detail::ThreadMap;

/// From this size on, a piece gains more from a launch of its own than that launch costs.
constexpr std::int64_t large_piece = std::int64_t{1} << 22;

/// Below these, the groups of a paired sweep are too few or overlap too much.
constexpr std::int64_t least_paired_points = std::int64_t{1} << 23;
constexpr int least_paired_length = 32;

/// Whether the ghosts hold a constant, in memory that nothing else ever writes.
bool stays_filled(const Program& program, const Transfer& transfer) {
  const Variable& variable = program.variables[transfer.variable];
  const auto shares_slot = [&](const Variable& other) { return other.slot == variable.slot; };
  return transfer.map.scale == 0 && transfer.to_block >= 0 && !variable.swaps &&
         std::count_if(program.variables.begin(), program.variables.end(), shares_slot) == 1;
}

ThreadMap threads_for(const LaunchContext& context, const Task& task, const Piece& piece,
                      bool is_alone, unsigned first_group) {
  if (task.is_heavy && !is_alone) return ThreadMap::dense(piece.box, first_group);
  const Box& aligned = task.is_at_interface() ? piece.box : context.layout[piece.block].cells;
  return {piece.box, aligned.lo[0], first_group};
}

class KernelLaunches {
 public:
  KernelLaunches(const LaunchContext& context, const Task& task, const Node& node, int side)
      : task_(&task), frame_(frame_of(context, task)), checkers_(context.modes.checkers_for(task)) {
    std::vector<std::vector<Copy>> copies(node.pieces.size());
    for (const Transfer& transfer : node.transfers) {
      if (stays_filled(context.program, transfer)) continue;
      copies[transfer.piece].push_back(bind_transfer(context, node, transfer, side, nullptr));
    }
    const bool on_device = node.device != host;
    const bool is_tiled = context.modes.is_tiled(task);
    const std::vector<TaskParameter> parameters = parameters_of(task);
    std::vector<Binding> bindings;
    int bound_block = -1;
    std::vector<Copy> afterwards;
    if (on_device) afterwards.reserve(node.transfers.size());
    for (const std::vector<int>& members : group_pieces(node, on_device, is_tiled)) {
      Launch& launch = launches_.emplace_back();
      launch.pieces.reserve(members.size());
      launch.bindings.reserve(members.size() * task.uses.size());
      unsigned groups = 0;
      for (const int member : members) {
        if (on_device) set_aside(copies[member], members.size() == 1 && !is_tiled, afterwards);
        const Piece& piece = node.pieces[member];
        SweepPiece& added = launch.add(piece.box, copies[member]);
        if (on_device) {
          added.threads = threads_for(context, task, piece, members.size() == 1, groups);
          groups = added.threads.end_group();
        }
        if (is_tiled) added.tiles = context.modes.tiles_for(task, piece.box, node.device);
        if (piece.block != std::exchange(bound_block, piece.block)) {
          bindings.clear();
          bind_arguments(context, task, parameters, piece.block, side, bindings, lists_);
        }
        launch.bindings.insert(launch.bindings.end(), bindings.begin(), bindings.end());
      }
      launch.tables = {context.backend, node.device, launch.pieces, launch.bindings};
    }
    afterwards_ = CopyTable(std::move(afterwards), context.backend, node.device);
  }

  void launch(const Step& step, const Lane& lane) const {
    for (const Launch& each : launches_) {
      task_->kernel(each.tables.added_to({&task_->name, lane.queue, during(frame_, step, *task_),
                                          each.pieces, each.bindings.data(), each.copies.data(),
                                          nullptr, nullptr, lane.clock, checkers_}));
    }
    afterwards_.launch(*lane.queue);
  }

 private:
  struct Launch {
    std::vector<SweepPiece> pieces;
    std::vector<Binding> bindings;
    std::vector<Copy> copies;
    PieceTables tables;

    SweepPiece& add(const Box& box, const std::vector<Copy>& its_copies) {
      SweepPiece piece{box, static_cast<int>(copies.size()), static_cast<int>(its_copies.size()),
                       box};
      for (const Copy& copy : its_copies) piece.uncopied = beside(piece.uncopied, copy.box);
      copies.insert(copies.end(), its_copies.begin(), its_copies.end());
      return pieces.emplace_back(piece);
    }
  };

  static std::vector<std::vector<int>> group_pieces(const Node& node, bool on_device,
                                                    bool is_tiled) {
    std::vector<std::vector<int>> groups;
    std::vector<int> together;
    for (int piece = 0; piece < std::ssize(node.pieces); ++piece) {
      if (on_device && (is_tiled || node.pieces[piece].box.volume() >= large_piece)) {
        groups.push_back({piece});
      } else {
        together.push_back(piece);
      }
    }
    if (!together.empty()) groups.push_back(together);
    return groups;
  }

  /// Leaves to a device's kernel the copies with the most rows, which gain the most there.
  static void set_aside(std::vector<Copy>& copies, bool launched_alone, std::vector<Copy>& later) {
    if (!launched_alone) {
      later.insert(later.end(), copies.begin(), copies.end());
      copies.clear();
      return;
    }
    const auto gain = [](const Copy& copy) {
      const bool fits = copy.scalar == detail::Scalar::float64 && copy.components == 1;
      return fits ? copy.box.volume() / copy.box.extent()[0] : 0;
    };
    std::stable_sort(copies.begin(), copies.end(),
                     [&](const Copy& a, const Copy& b) { return gain(a) > gain(b); });
    while (!copies.empty() &&
           (std::ssize(copies) > Sweep::most_device_copies || gain(copies.back()) == 0)) {
      later.push_back(copies.back());
      copies.pop_back();
    }
  }

  const Task* task_;
  Frame frame_;
  const detail::AccessChecker* checkers_;
  std::vector<Launch> launches_;
  BindingLists lists_;
  CopyTable afterwards_;
};

}  // namespace

Launcher kernel_launcher(const LaunchContext& context, const Task& task, const Node& node) {
  Launcher launch = for_both_sides<KernelLaunches>(
      [&](int side) { return KernelLaunches(context, task, node, side); },
      has_two_sides(context.program, node, &task));
  std::vector<Copy> constants;
  for (const Transfer& transfer : node.transfers) {
    if (!stays_filled(context.program, transfer)) continue;
    constants.push_back(bind_transfer(context, node, transfer, 0, nullptr));
  }
  if (constants.empty()) return launch;
  // A node's launches follow each other, and the first is never captured.
  return [launch, table = CopyTable(std::move(constants), context.backend, node.device),
          is_filled = std::make_shared<bool>(false)](const Step& step, const Lane& lane) {
    launch(step, lane);
    if (!std::exchange(*is_filled, true)) table.launch(*lane.queue);
  };
}

StagedLauncher staged_kernel_launcher(const LaunchContext& context, const Task& task,
                                      const Node& node) {
  const auto& [block, box] = node.pieces.front();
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
    bind_arguments(context, task, parameters_of(task), piece.block, side, bindings[side], none);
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
