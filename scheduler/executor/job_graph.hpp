#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "taskgraph/model/step.hpp"

namespace selvage {

/// Something that the executor runs. It never blocks: what takes a while is started, then tested.
class Job {
 public:
  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  /// Returns whether the job is already complete.
  virtual bool start(const Step& step, int worker) = 0;
  virtual bool test(const Step& /*step*/) { return true; }
  /// What it is waiting for, if its name does not say. It is never called beside `test`.
  virtual std::string awaited() const { return {}; }
};

class Gate;

/// Jobs and their dependency counts, for any number of rounds. An edge may lead from one round
/// into the next, so a round can start while the one before is still running.
class JobGraph {
 public:
  static constexpr int rounds_in_flight = 2;

  struct Link {
    int vertex;
    bool into_next_round = false;
    /// The successor may start as soon as this job has: both are on a device, which orders them.
    bool once_started = false;
  };
  struct Vertex {
    std::unique_ptr<Job> job;
    std::string name;
    bool urgent = false;
    int worker = 0;
    bool brief = false;  ///< It only starts something: a launch, a copy or a message.
    bool gated = false;  ///< Once ready, it waits for the graph's gate.
    std::vector<Link> successors = {};
    int number = 0;         ///< Among the vertices of all the graphs that share a gate.
    bool may_wait = false;  ///< Its start may call `yield_until`, and so gets a stack of its own.
  };
  /// One job of one round.
  struct Ticket {
    JobGraph* graph;
    int vertex;
    std::int64_t round;

    const Vertex& operator*() const { return graph->vertices_[vertex]; }
    const Vertex* operator->() const { return &**this; }
    const Step& step() const { return graph->step(round); }
  };

  explicit JobGraph(std::vector<Vertex> vertices, Gate* gate = nullptr);

  Gate* gate() const { return gate_; }

  /// How many rounds have been opened.
  std::int64_t rounds() const { return rounds_; }
  /// Of a round that is in flight, or was one of the last two.
  const Step& step(std::int64_t round) const { return steps_[ring(round)]; }
  bool finished(std::int64_t round) const {
    return round < rounds_ - rounds_in_flight || unfinished_[ring(round)] == 0;
  }
  bool is_idle() const {
    return std::all_of(unfinished_.begin(), unfinished_.end(), [](int jobs) { return jobs == 0; });
  }
  bool finished(std::int64_t round, int vertex) const { return counts_[vertex].completed > round; }

  /// Each of these three calls `ready(ticket)` for the jobs that it frees.
  template <class Ready>
  void open_round(const Step& step, const Ready& ready) {
    const std::int64_t round = rounds_++;
    steps_[ring(round)] = step;
    steps_[ring(round)].round = round;
    unfinished_[ring(round)] = static_cast<int>(vertices_.size());
    for (const int root : roots_) release(root, round, ready);
  }
  template <class Ready>
  void started(const Ticket& ticket, const Ready& ready) {
    release_successors(ticket, true, ready);
  }
  /// Returns whether that was the round's last job.
  template <class Ready>
  bool completed(const Ticket& ticket, const Ready& ready) {
    ++counts_[ticket.vertex].completed;
    release_successors(ticket, false, ready);
    return --unfinished_[ring(ticket.round)] == 0;
  }

 private:
  // The last round in flight already counts down for the one after it.
  static constexpr int ring_size = 2 * rounds_in_flight;
  static int ring(std::int64_t round) { return static_cast<int>(round % ring_size); }

  struct Counts {
    int predecessors = 0;
    std::array<std::atomic<int>, ring_size> waiting{};
    std::atomic<std::int64_t> completed = 0;
  };

  template <class Ready>
  void release_successors(const Ticket& ticket, bool once_started, const Ready& ready) {
    // Backwards, since a worker takes the newest job first.
    for (auto link = ticket->successors.rbegin(); link != ticket->successors.rend(); ++link) {
      if (link->once_started != once_started) continue;
      release(link->vertex, ticket.round + (link->into_next_round ? 1 : 0), ready);
    }
  }
  template <class Ready>
  void release(int vertex, std::int64_t round, const Ready& ready) {
    Counts& counts = counts_[vertex];
    if (--counts.waiting[ring(round)] != 0) return;
    counts.waiting[ring(round)] = counts.predecessors;
    ready(Ticket{this, vertex, round});
  }

  std::vector<Vertex> vertices_;
  Gate* gate_;
  std::vector<Counts> counts_;
  std::vector<int> roots_;  // which wait for their round to open; last first
  std::array<Step, ring_size> steps_{};
  std::array<std::atomic<int>, ring_size> unfinished_{};
  std::int64_t rounds_ = 0;
};

/// Holds ready jobs back until there is a place and room for them.
class Gate {
 public:
  Gate() = default;
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  virtual ~Gate() = default;

  virtual void hold(const JobGraph::Ticket& ticket) = 0;
  /// Whether anything has changed since the last `admit`.
  virtual bool has_news() const = 0;
  /// Appends the jobs that may run now.
  virtual void admit(std::vector<JobGraph::Ticket>& admitted) = 0;
};

}  // namespace selvage
