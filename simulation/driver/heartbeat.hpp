#pragma once

#include <optional>
#include <thread>

#include "core/parallel/communicator.hpp"

namespace selvage {

/// A thread that ends its process when it has not heard from all other ranks for `patience`
/// seconds. MPI itself would wait for ever across a broken link. All ranks make and destroy it
/// together.
class Heartbeat {
 public:
  Heartbeat(const Communicator& ranks, std::optional<double> patience);

 private:
  void beat(const std::stop_token& stop) const;
  void await(Request& request) const;

  Communicator ranks_;
  double patience_;
  std::jthread thread_;
};

}  // namespace selvage
