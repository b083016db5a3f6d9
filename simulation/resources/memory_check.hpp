#pragma once

#include <selvage/memory_limits.hpp>

#include "scheduler/memory/storage.hpp"
#include "simulation/checkpoint/restart_point.hpp"
#include "simulation/resources/device_set.hpp"
#include "simulation/setup/problem.hpp"

namespace selvage {

/// What one rank's fields and replicas take in one memory, or in all.
std::int64_t field_bytes_of(const Program& program, const Layout& layout, int rank,
                            std::optional<int> memory = std::nullopt);

/// More bytes than the job can hold, whatever its nodes and devices. This needs no layout.
double memory_beyond_reach(const Communicator& ranks);

/// Gives the `std::bad_alloc` of a failed `new` a message with a remedy, in the whole process.
void explain_failed_allocations();

/// Refuses what cannot fit, before it is compiled or allocated. Ranks that share a node, a cgroup
/// or a GPU count together, so all ranks make the same calls.
class MemoryCheck {
 public:
  MemoryCheck(const Problem& problem, const DeviceSet& device_set, const Communicator& ranks,
              std::vector<MemoryLimit> limits = memory_limits());

  /// Finds what a run needs on this layout, for the next three.
  void count(const Layout& layout, const RestartPoint& restart_point, int threads = 1);
  void require_room_on_host() const;
  void require_room_on_devices(const Backend& backend) const;
  /// An input is often checked on a smaller machine than it is meant for, so that gets only a
  /// warning. Returns whether it fits on all ranks.
  bool warn_of_shortage();

  /// Refuses a cap on the devices that is too small to stream through.
  void check_cap(const Layout& layout, const Plans& plans, std::int64_t cap) const;
  /// Whether a run that is under way can change its layout.
  bool has_room_for(const Layout& next, const Layout& present, const Storage& storage,
                    const Backend& backend) const;
  /// The most ranks and logical devices that share one of this rank's GPUs. All ranks call it.
  int users_of_gpu() const;
  /// This rank's share of the host's memory that the run leaves free.
  double spare_bytes() const;

 private:
  /// What all the ranks that share some memory need of it.
  struct Load {
    double bytes = 0;
    int users = 0;
  };
  struct Shortage {
    Input cause;
    std::string text;
    std::string remedy;
  };

  std::vector<Load> loads_of(const std::vector<std::string>& names,
                             const std::vector<double>& bytes) const;
  /// By limit.
  std::vector<Load> loads_on_host(double bytes) const;
  /// Both by device.
  std::vector<Load> loads_on_devices(const std::vector<double>& bytes) const;
  std::optional<Shortage> shortage_on_host() const;
  /// Emulated devices are in the host's memory.
  bool is_on_host(int memory) const { return memory == host || device_set_.emulated > 0; }

  const Problem& problem_;
  const DeviceSet& device_set_;
  const Communicator& ranks_;
  Communicator node_;
  std::vector<MemoryLimit> limits_;
  std::vector<MemoryNeed> on_host_;
  double stated_bytes_ = 0;    // by the component
  double reserved_bytes_ = 0;  // by its threads
  std::vector<double> on_devices_;
};

}  // namespace selvage
