#pragma once

#include "simulation/checkpoint/changes.hpp"
#include "simulation/setup/calendar.hpp"

namespace selvage {

/// Where a run can be taken up: at a checkpoint, or without one at its start.
struct Origin {
  Calendar calendar;
  std::filesystem::path checkpoint;
  Cover cover = {};
  checkpoint::Changes changes = {};  ///< Of the input, since the checkpoint was written.
};

/// Checks that the problem can go on from there, and adds a notice for each setting that the
/// choice of origin leaves without effect.
Origin find_origin(const Problem& problem, const std::filesystem::path& checkpoint);

}  // namespace selvage
