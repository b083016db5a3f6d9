#include "scheduler/launch/kernel_tables.hpp"

#include <algorithm>
#include <utility>

namespace selvage {
namespace {

using detail::Copy;
using detail::SweepPiece;
using detail::ThreadMap;

/// From this size on, a piece gains more from a launch of its own than that launch costs.
constexpr std::int64_t large_piece = std::int64_t{1} << 22;

/// One thread would take too long over the members of a larger array.
constexpr int most_copied_components = 32;

/// Whether nothing else ever writes the memory of a field's ghosts.
bool has_own_ghosts(const Program& program, const Variable& field) {
  return std::ranges::count(program.variables, field.slot, &Variable::slot) == 1;
}

/// The parameter through which a kernel writes just its own points of a field, or -1.
int argument_for(const Task& task, std::span<const TaskParameter> parameters, int variable) {
  const auto found = std::ranges::find_if(parameters, [&](const TaskParameter& parameter) {
    return parameter.table == nullptr && !parameter.is_list && parameter.uses.front().writes() &&
           parameter.uses.front().variable == variable;
  });
  return task.is_at_interface() || found == parameters.end()
             ? -1
             : static_cast<int>(found - parameters.begin());
}

struct BoundCopies {
  std::vector<std::vector<Copy>> by_piece;
  std::array<std::vector<Copy>, 2> constants = {};  ///< For both sides, and for this one.
};

BoundCopies bind_copies(const LaunchContext& context, const Task& task,
                        std::span<const TaskParameter> parameters, const Node& node, int side) {
  BoundCopies copies{std::vector<std::vector<Copy>>(node.pieces.size())};
  for (const FieldTransfers& field : node.transfers) {
    const Variable& variable = context.program.variables[field.variable];
    const bool may_stay = field.window < 0 && has_own_ghosts(context.program, variable);
    const auto argument = static_cast<std::int16_t>(argument_for(task, parameters, field.variable));
    std::vector<Copy>& constants = copies.constants.at(variable.swaps ? 1 : 0);
    for (const Transfer& transfer : field.list) {
      Copy& copy =
          (may_stay && transfer.map.scale == 0 ? constants : copies.by_piece[transfer.piece])
              .emplace_back(bind_transfer(context, node, field, transfer, side, nullptr));
      copy.argument = argument;
      copy.first_component = static_cast<std::int16_t>(transfer.component);
    }
  }
  return copies;
}

std::vector<std::vector<int>> group_pieces(const Node& node, bool is_tiled) {
  std::vector<std::vector<int>> groups;
  std::vector<int> together;
  for (int piece = 0; piece < std::ssize(node.pieces); ++piece) {
    if (node.device != host && (is_tiled || node.pieces[piece].box.volume() >= large_piece)) {
      groups.push_back({piece});
    } else {
      together.push_back(piece);
    }
  }
  if (!together.empty()) groups.push_back(std::move(together));
  return groups;
}

/// Leaves to a device's kernel the copies with the most rows, which gain the most there.
void set_aside(std::vector<Copy>& copies, int most, std::vector<Copy>& later) {
  const auto gain = [](const Copy& copy) {
    const bool fits = copy.argument >= 0 && copy.components <= most_copied_components;
    return fits ? copy.box.volume() / copy.box.extent()[0] * copy.components : 0;
  };
  std::ranges::stable_sort(copies, std::greater(), gain);
  while (!copies.empty() && (std::ssize(copies) > most || gain(copies.back()) == 0)) {
    later.push_back(copies.back());
    copies.pop_back();
  }
}

}  // namespace

Box kernel_indices(const Program& program, const Task& task, const Box& piece) {
  if (!task.interface.by_coarse_cells) return piece;
  return coarse_within(piece, program.levels->ratio_of(task.level));
}

std::shared_ptr<const KernelTables> KernelTables::of(const LaunchContext& context, const Task& task,
                                                     const Node& node, int side) {
  MemoKey key = key_of_transfers(context, node, side);
  // Tiles belong to one task.
  key.insert(key.end(),
             {node.pieces.id(), task.is_heavy ? 1 : 0,
              context.modes.is_tiled(task) ? reinterpret_cast<std::intptr_t>(&task) : 0});
  add_key_of_arguments(context, task, node, side, key);
  return context.tables.kernels.get(key, [&] { return KernelTables(context, task, node, side); });
}

KernelTables::KernelTables(const LaunchContext& context, const Task& task, const Node& node,
                           int side) {
  const std::vector<TaskParameter> parameters = parameters_of(task);
  auto [copies, constants] = bind_copies(context, task, parameters, node, side);
  const bool on_device = node.device != host;
  const bool is_tiled = context.modes.is_tiled(task);
  const int most_copies = is_tiled ? 0 : detail::Sweep::most_device_copies;
  const int depth = task.is_heavy ? 1 : ThreadMap::column_depth;
  std::vector<detail::Binding> bindings;
  Piece bound{-1};
  std::vector<Copy> afterwards;
  for (const std::vector<int>& members : group_pieces(node, is_tiled)) {
    Launch& launch = launches_.emplace_back();
    launch.pieces.reserve(members.size());
    launch.bindings.reserve(members.size() * parameters.size());
    launch.aligned_x = context.layout[node.pieces[members.front()].block].cells.lo[0];
    unsigned groups = 0;
    for (const int member : members) {
      if (on_device) set_aside(copies[member], most_copies, afterwards);
      const Piece& piece = node.pieces[member];
      const Box box = kernel_indices(context.program, task, piece.box);
      SweepPiece& added = launch.add(box, copies[member]);
      if (on_device && members.size() > 1) {
        added.threads = {box, depth, groups};
        groups = added.threads.end_group();
      }
      if (is_tiled) added.tiles = context.modes.tiles_for(task, box, node.device);
      if (const Piece arrays{piece.block, {}, piece.source, piece.shift}; arrays != bound) {
        bound = arrays;
        bindings.clear();
        bind_arguments(context, task, parameters, piece, side, bindings, lists_);
      }
      launch.bindings.insert(launch.bindings.end(), bindings.begin(), bindings.end());
    }
    launch.tables = {context.backend, node.device, launch.pieces, launch.bindings};
    launch.device_copies = context.backend.mirror(node.device, launch.copies);
  }
  afterwards_ = CopyTable(std::move(afterwards), context.backend, node.device);
  constants_ = CopyTable(std::move(constants[0]), context.backend, node.device);
  constants_of_side_ = CopyTable(std::move(constants[1]), context.backend, node.device);
}

SweepPiece& KernelTables::Launch::add(const Box& box, std::span<const Copy> its_copies) {
  SweepPiece piece{box, static_cast<int>(copies.size()), static_cast<int>(its_copies.size()), box};
  for (const Copy& copy : its_copies) piece.uncopied = beside(piece.uncopied, copy.box);
  for (int n = 0; n < std::min(piece.copy_count, detail::Sweep::most_device_copies); ++n) {
    for (const Face face : all_faces) {
      const int axis = axis_of(face);
      const bool is_beyond = is_high(face) ? its_copies[n].box.lo[axis] >= piece.uncopied.hi[axis]
                                           : its_copies[n].box.hi[axis] <= piece.uncopied.lo[axis];
      if (is_beyond) piece.beyond[index_of(face)] |= 1U << n;
    }
  }
  copies.insert(copies.end(), its_copies.begin(), its_copies.end());
  return pieces.emplace_back(piece);
}

void KernelTables::launch(const Task& task, detail::Sweep sweep) const {
  for (const Launch& each : launches_) {
    sweep.pieces = each.pieces;
    sweep.bindings = each.bindings.data();
    sweep.copies = each.copies.data();
    sweep.device_copies = each.device_copies.get();
    sweep.aligned_x = each.aligned_x;
    task.kernel(each.tables.added_to(sweep));
  }
}

}  // namespace selvage
