#include "launchers.hpp"

#include <selvage/patch.hpp>

#include <algorithm>

#include "copy_table.hpp"

namespace selvage {
namespace {

using detail::Binding;
using detail::Copy;
using detail::Frame;
using detail::Sweep;
using detail::SweepPiece;

/// From this size on, a piece gains more from a launch of its own than that launch costs.
constexpr std::int64_t large_piece = std::int64_t{1} << 22;

template <class Side, class Bind>
Launcher for_both_sides(const Bind& bind) {
  const auto sides = std::make_shared<const std::array<Side, 2>>(std::array{bind(0), bind(1)});
  return [sides](const Step& step, const Lane& lane) { (*sides)[step.side()].launch(step, lane); };
}

Frame frame_of(const Grid& grid, Centring centring) {
  Frame frame{grid.origin, grid.spacing};
  for (int axis = 0; axis < 3; ++axis) {
    frame.within_cell[axis] = stagger(centring)[axis] == 1 ? 0 : 0.5 * grid.spacing[axis];
    frame.inverse_spacing_squared[axis] = 1 / (grid.spacing[axis] * grid.spacing[axis]);
  }
  return frame;
}

Frame during(Frame frame, const Step& step) {
  frame.time = step.time;
  frame.dt = step.dt;
  frame.step = step.number;
  return frame;
}

void bind_arguments(const LaunchContext& context, const Task& task, int block, int side,
                    std::vector<Binding>& bindings) {
  const int device = context.layout[block].home.memory();
  for (const Use& use : task.uses) {
    const Variable& variable = context.program.variables[use.variable];
    bindings.push_back(variable.kind == VariableKind::reduction
                           ? bind_reduction(context, task, use, side, device)
                           : context.storage.array(variable.slot_at(side, use.old), block));
  }
}

Copy bind_transfer(const LaunchContext& context, const Transfer& transfer, int side,
                   std::byte* message) {
  const Variable& variable = context.program.variables[transfer.variable];
  const auto bind = [&](int block, Int3 shift) {
    if (block == Transfer::message)
      return packed(message + transfer.message_offset, transfer.source);
    Binding binding = context.storage.array(variable.slot_at(side), block, transfer.component);
    binding.origin += shift;
    return binding;
  };
  return {
      transfer.source,    bind(transfer.from_block, {}), bind(transfer.to_block, transfer.shift),
      transfer.map.scale, transfer.map.offset,           variable.scalar};
}

CopyTable bind_transfers(const LaunchContext& context, const Node& node, int side,
                         std::byte* message) {
  std::vector<Copy> copies;
  copies.reserve(node.transfers.size());
  for (const Transfer& transfer : node.transfers) {
    copies.push_back(bind_transfer(context, transfer, side, message));
  }
  return {std::move(copies), context.backend, node.device};
}

/// The largest part of `box` that lies on one side of `hole`.
Box beside(const Box& box, const Box& hole) {
  if (!box.overlaps(hole)) return box;
  Box best;
  for (int axis = 0; axis < 3; ++axis) {
    for (const Box& side : {box.sliced(axis, box.lo[axis], hole.lo[axis]),
                            box.sliced(axis, hole.hi[axis], box.hi[axis])}) {
      if (side.volume() > best.volume()) best = side;
    }
  }
  return best;
}

class KernelLaunches {
 public:
  KernelLaunches(const LaunchContext& context, const Task& task, const Node& node, int side)
      : task_(&task), frame_(frame_of(context.layout.level().grid(), task.points->centring())) {
    std::vector<std::vector<Copy>> copies(node.pieces.size());
    for (const Transfer& transfer : node.transfers) {
      copies[transfer.piece].push_back(bind_transfer(context, transfer, side, nullptr));
    }
    const bool on_device = node.device != host;
    std::vector<Copy> afterwards;
    for (const std::vector<int>& members : group_pieces(node, on_device)) {
      Launch& launch = launches_.emplace_back();
      for (const int member : members) {
        if (on_device) set_aside(copies[member], members.size() == 1, afterwards);
        const Piece& piece = node.pieces[member];
        launch.add(piece.box, context.layout[piece.block].cells.lo[0], copies[member], on_device);
        bind_arguments(context, task, piece.block, side, launch.bindings);
      }
      if (members.size() == 1) continue;
      launch.device_pieces = context.backend.mirror(node.device, launch.pieces);
      launch.device_bindings = context.backend.mirror(node.device, launch.bindings);
    }
    afterwards_ = CopyTable(std::move(afterwards), context.backend, node.device);
  }

  void launch(const Step& step, const Lane& lane) const {
    for (const Launch& each : launches_) {
      task_->kernel({&task_->name, lane.queue, during(frame_, step), each.pieces,
                     each.bindings.data(), each.copies.data(), each.device_pieces.get(),
                     each.device_bindings.get(), lane.clock});
    }
    afterwards_.launch(*lane.queue);
  }

 private:
  struct Launch {
    std::vector<SweepPiece> pieces;
    std::vector<Binding> bindings;
    std::vector<Copy> copies;
    std::shared_ptr<const SweepPiece> device_pieces;
    std::shared_ptr<const Binding> device_bindings;

    void add(const Box& box, int aligned_x, const std::vector<Copy>& its_copies, bool on_device) {
      SweepPiece piece{box, static_cast<int>(copies.size()), static_cast<int>(its_copies.size()),
                       box};
      for (const Copy& copy : its_copies) piece.uncopied = beside(piece.uncopied, copy.box);
      if (on_device) {
        piece.threads = {box, aligned_x, pieces.empty() ? 0 : pieces.back().threads.end_group()};
      }
      pieces.push_back(piece);
      copies.insert(copies.end(), its_copies.begin(), its_copies.end());
    }
  };

  static std::vector<std::vector<int>> group_pieces(const Node& node, bool on_device) {
    std::vector<std::vector<int>> groups;
    std::vector<int> together;
    for (int piece = 0; piece < std::ssize(node.pieces); ++piece) {
      if (on_device && node.pieces[piece].box.volume() >= large_piece) {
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
    const auto gain = [](const Copy& copy) {
      return copy.scalar == detail::Scalar::float64 ? copy.box.volume() / copy.box.extent()[0] : 0;
    };
    std::stable_sort(copies.begin(), copies.end(),
                     [&](const Copy& a, const Copy& b) { return gain(a) > gain(b); });
    const std::size_t room = launched_alone ? Sweep::most_device_copies : 0;
    while (!copies.empty() && (copies.size() > room || gain(copies.back()) == 0)) {
      later.push_back(copies.back());
      copies.pop_back();
    }
  }

  const Task* task_;
  Frame frame_;
  std::vector<Launch> launches_;
  CopyTable afterwards_;
};

/// Calls a general task for each of a node's patches.
class PatchCalls {
 public:
  PatchCalls(const LaunchContext& context, const Task& task, const Node& node)
      : task_(&task),
        node_(&node),
        level_(&context.layout.level()),
        block_(context.layout[node.pieces.front().block]),
        frame_(frame_of(level_->grid(), task.points->centring())) {
    points_.reserve(node.pieces.size());
  }

  void operator()(const Step& step, const Lane& lane, const Binding* bindings) const {
    detail::PatchContext context{
        &task_->name,
        lane.queue,
        lane.device != nullptr,
        lane.device != nullptr ? lane.device->native(lane.stream) : nullptr,
        lane.before_device_work,
        during(frame_, step),
        block_.cells.lo[0]};
    const GridBox& box = level_->boxes()[block_.grid_box];
    for_each_index(node_->patches, [&](Int3 position) {
      context.id = level_->patch_id(block_.grid_box, position);
      context.cells = box.cells_of({position, position + Int3::filled(1)});
      points_.clear();
      for (const Piece& piece : node_->pieces) {
        const Box part = piece.box & box.territory(context.cells);
        if (!part.empty()) points_.push_back(part);
      }
      context.points = points_;
      Patch patch(context);
      if (!points_.empty()) task_->general(patch, bindings);
    });
  }

 private:
  const Task* task_;
  const Node* node_;
  const Level* level_;
  Block block_;
  Frame frame_;
  mutable std::vector<Box> points_;  // A node never runs beside itself.
};

struct GeneralCalls {
  PatchCalls calls;
  std::vector<Binding> bindings;
  CopyTable afterwards;

  void launch(const Step& step, const Lane& lane) const {
    calls(step, lane, bindings.data());
    afterwards.launch(*lane.queue);
  }
};

struct Transfers {
  CopyTable table;
  void launch(const Step& /*step*/, const Lane& lane) const { table.launch(*lane.queue); }
};

}  // namespace

Binding bind_reduction(const LaunchContext& context, const Task& task, const Use& use, int side,
                       int device) {
  const int slot = context.program.variables[use.variable].slot_at(side, use.old);
  if (use.writes()) return {context.storage.reduced(slot, device).partial};
  return {context.storage.reduced(slot, task.general ? host : device).result};
}

Launcher task_launcher(const LaunchContext& context, const Task& task, const Node& node) {
  if (task.kernel) {
    return for_both_sides<KernelLaunches>(
        [&](int side) { return KernelLaunches(context, task, node, side); });
  }
  return for_both_sides<GeneralCalls>([&](int side) {
    GeneralCalls calls{{context, task, node}, {}, bind_transfers(context, node, side, nullptr)};
    bind_arguments(context, task, node.pieces.front().block, side, calls.bindings);
    return calls;
  });
}

GuestLauncher guest_launcher(const LaunchContext& context, const Task& task, const Node& node) {
  if (task.general) return PatchCalls(context, task, node);
  const auto& [block, box] = node.pieces.front();
  const SweepPiece piece{box, 0, 0, box, {box, context.layout[block].cells.lo[0], 0}};
  return [&task, piece, frame = frame_of(context.layout.level().grid(), task.points->centring())](
             const Step& step, const Lane& lane, const Binding* bindings) {
    task.kernel({&task.name, lane.queue, during(frame, step), {&piece, 1}, bindings});
  };
}

Launcher reduction_launcher(const LaunchContext& context, const Node& node) {
  return [&node, &variable = context.program.variables[node.reduction], &storage = context.storage](
             const Step& step, const Lane& lane) {
    const int slot = variable.slot_at(step.number);
    const Storage::Reduced& reduced = storage.reduced(slot, node.device);
    if (node.kind == Node::Kind::collect) {
      lane.device->copy(lane.stream, reduced.partial_on_host, reduced.partial,
                        reduced.partial_bytes);
      lane.device->fill(lane.stream, reduced.partial, std::byte{0}, reduced.partial_bytes);
    } else {
      lane.device->copy(lane.stream, reduced.result, storage.reduced(slot, host).result,
                        variable.components * std::int64_t{sizeof(double)});
    }
  };
}

Launcher transfer_launcher(const LaunchContext& context, const Node& node, std::byte* message) {
  return for_both_sides<Transfers>(
      [&](int side) { return Transfers{bind_transfers(context, node, side, message)}; });
}

}  // namespace selvage
