#include "scheduler/launch/kernel_modes.hpp"

#include "scheduler/launch/access_checkers.hpp"

namespace selvage {

const detail::Tiles* KernelModes::tiles_for(const Task& task, const Box& piece, int device) {
  const std::optional<std::int64_t> budget = budget_of(task, options_.scratchpad);
  if (!budget) return nullptr;
  const bool is_gpu = device != host && !task.on_host && !backend_.device(device).is_emulated();
  const Int3 extent = piece.extent();
  const std::tuple key(&task, extent[0], extent[1], extent[2], is_gpu);
  const std::scoped_lock lock(mutex_);
  if (!tiles_.contains(key)) {
    const std::int64_t bytes =
        is_gpu ? std::min<std::int64_t>(*budget, detail::ThreadGrid::most_scratch_bytes) : *budget;
    tiles_[key] = choose_tiles(program_, task, extent, {bytes, is_gpu});
    if (options_.times_tiles) tiles_[key].kernel_seconds = &tile_kernel_seconds_;
  }
  return &tiles_[key];
}

const detail::AccessChecker* KernelModes::checkers_for(const Task& task) {
  if (!options_.check_access || task.is_at_interface()) return nullptr;
  const std::scoped_lock lock(mutex_);
  if (!checkers_.contains(&task)) checkers_[&task] = checkers_of(program_, task);
  return checkers_[&task].data();
}

detail::Traffic KernelModes::traffic_of(const Plan& plan) {
  detail::Traffic total;
  for (const Node& node : plan.nodes) {
    if (node.task < 0) continue;
    for (const Piece& piece : node.pieces) {
      const detail::Tiles* tiles = tiles_for(plan.phase->tasks[node.task], piece.box, node.device);
      if (tiles == nullptr) continue;
      const detail::Traffic its = selvage::traffic_of(*tiles, piece.box.extent());
      total.tiles += its.tiles;
      total.transfers += its.transfers;
      total.bytes += its.bytes;
      total.unavoidable_bytes += its.unavoidable_bytes;
    }
  }
  return total;
}

}  // namespace selvage
