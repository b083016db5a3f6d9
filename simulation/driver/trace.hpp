#pragma once

#include <filesystem>

#include "core/parallel/communicator.hpp"
#include "scheduler/profile/timeline.hpp"

namespace selvage {

struct TraceLanes {
  double restart_point;  ///< The moment that all ranks call 0.
  int workers;           ///< A further one is the driver.
  std::vector<std::string> devices;
};

/// Writes all ranks' timelines as one file in the Trace Event format, which Perfetto opens. All
/// ranks call this together, and only the root touches the file.
void write_trace(const std::filesystem::path& path, const Timeline& timeline,
                 const TraceLanes& lanes, const Communicator& ranks);

}  // namespace selvage
