#pragma once

#include "simulation/driver/time_loop.hpp"
#include "simulation/resources/cacheless.hpp"

namespace selvage {

/// Where the time of a step went, over all ranks.
struct Usage {
  /// Seconds a step, summed over a rank's workers or devices, on the rank where that is most.
  struct Row {
    std::string name;
    double on_cores = 0;
    double on_devices = 0;
  };
  std::vector<Row> tasks;
  Row ghosts;  ///< Filling, packing and unpacking, outside the tasks.

  /// The share of their time in which they had nothing to run, if they had any work.
  std::optional<double> cores_waiting;
  std::optional<double> devices_waiting;
  /// The share of the time with a message or copy outstanding in which its rank computed.
  std::optional<double> overlap;
  /// The busiest over the mean, among devices and the sets of cores that own patches.
  double imbalance = 1;

  detail::Traffic traffic;  ///< Through scratchpads in a step, on the rank where that is most.
  std::optional<cacheless::Forecast> forecast;
};

/// All ranks call this together. `owns_patches` says whether this rank's cores are meant to.
Usage gather_usage(const Program& program, const Outcome& outcome, int workers, bool owns_patches,
                   const Communicator& ranks);

std::vector<std::string> describe(const Usage& usage);

}  // namespace selvage
