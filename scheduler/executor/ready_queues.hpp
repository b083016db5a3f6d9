#pragma once

#include <mutex>
#include <optional>
#include <random>

#include "scheduler/executor/job_graph.hpp"

namespace selvage {

/// The jobs that can run now. A worker takes its own newest, whose data is still in its cache, or
/// else steals another's oldest.
class ReadyQueues {
 public:
  using Ticket = JobGraph::Ticket;

  /// Urgent jobs go first. Those that were ready when their round opened go last, so that the
  /// round before can end, and the next can follow this one through the cache.
  enum class Priority : std::uint8_t { urgent, freed, opening };

  /// With a seed, jobs come out in a random order, which tests use to find missing dependencies.
  ReadyQueues(int workers, std::optional<unsigned> shuffle_seed);

  void push(const Ticket& ticket, Priority priority);
  std::optional<Ticket> take(int worker);
  bool empty() const { return counts_[0] + counts_[1] + counts_[2] == 0; }

 private:
  static constexpr int priorities = 3;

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
  std::vector<Deque> deques_;  // by priority, then by worker
  std::array<std::atomic<int>, priorities> counts_{};
};

}  // namespace selvage
