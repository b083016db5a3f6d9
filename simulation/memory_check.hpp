#pragma once

#include "backend.hpp"
#include "equipment.hpp"
#include "problem.hpp"

namespace selvage {

/// What one rank's fields and replicas take in one memory, or in all.
std::int64_t field_bytes_of(const Program& program, const Layout& layout, int rank,
                            std::optional<int> memory = std::nullopt);

/// More bytes than the job can hold, whatever its nodes and devices. This needs no layout.
double memory_beyond_reach(double node_memory, const Communicator& ranks);

/// Refuses what cannot fit, before anything is allocated. All ranks call these together.
struct MemoryCheck {
  const Problem& problem;
  const Layout& layout;
  const Equipment& equipment;
  const Communicator& ranks;
  double node_memory;

  void before_run(const Backend& backend) const;
  /// Whether the run can change to another layout.
  bool has_room_for(const Layout& next, const Backend& backend) const;
  /// An input is often checked on a smaller machine than it is meant for, so that gets only a
  /// warning.
  void without_run(const Plans& plans, std::optional<std::int64_t> cap) const;

 private:
  std::int64_t sharers_of(const Backend& backend, int device) const;
};

}  // namespace selvage
