// Chooses the tiles in which a kernel's pieces pass through a scratchpad.
#pragma once

#include <selvage/detail/tiles.hpp>

#include "taskgraph/model/program.hpp"

namespace selvage {

struct Scratchpad {
  std::int64_t bytes;
  /// Memory is read in whole sectors, and other teams hide a tile's transfers.
  bool is_gpu = false;
};

/// The smaller of the task's own budget and the run's. A general task has none.
std::optional<std::int64_t> budget_of(const Task& task, std::optional<std::int64_t> of_run);
/// What a tile of one point needs.
std::int64_t least_scratchpad(const Program& program, const Task& task);

/// The tiles that move the fewest bytes over a piece of this extent. Two buffers are worth 15%
/// more. Throws `InputError` if not even one point fits.
detail::Tiles choose_tiles(const Program& program, const Task& task, Int3 extent,
                           const Scratchpad& scratchpad);
detail::Traffic traffic_of(const detail::Tiles& tiles, Int3 extent);

/// Throws for the task that lacks the most, so that one correction is enough.
void check_scratchpad(const Program& program, std::optional<std::int64_t> of_run);

}  // namespace selvage
