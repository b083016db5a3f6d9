#pragma once

#include <mutex>
#include <optional>
#include <random>

#include "job_graph.hpp"

namespace selvage {

/// The jobs that can run now. A worker takes its own newest, whose data is still in its cache, or
/// else steals another's oldest; urgent jobs go before all others.
class ReadyQueues {
 public:
  using Ticket = JobGraph::Ticket;

  /// With a seed, jobs come out in a random order, which tests use to find missing dependencies.
  ReadyQueues(int workers, std::optional<unsigned> shuffle_seed);

  void push(const Ticket& ticket);
  std::optional<Ticket> take(int worker);
  bool empty() const { return counts_[0] == 0 && counts_[1] == 0; }

 private:
  struct alignas(64) Deque {
    std::mutex mutex;
    std::vector<Ticket> tickets;  // those before `oldest` have been stolen
    std::size_t oldest = 0;
    std::atomic<bool> occupied = false;
    std::optional<std::minstd_rand> shuffler;

    std::optional<Ticket> take(bool newest);
  };

  int workers_;
  bool shuffled_;
  std::vector<Deque> deques_;                 // the urgent ones by worker, then the others
  std::array<std::atomic<int>, 2> counts_{};  // urgent, and not
};

}  // namespace selvage
