#pragma once

#include "scheduler/jobs/job_context.hpp"
#include "scheduler/profile/device_timer.hpp"

namespace selvage {

/// One visiting node, on its way through one step.
struct Trip {
  const Node* node;
  int position;  ///< In the plan.
  ReadyTask task;

  // The dispatcher sets these when it admits the trip.
  int place = host;
  bool at_home = false;  ///< It runs on its block after all, and takes nothing along.
  std::vector<Pool::Claim> claims = {};  ///< One for each item of cargo.
  DeviceTimer* timer = nullptr;          ///< On `place`, if that is a device.

  double measured_seconds = 0;
};

/// Places the visits of one plan: it asks the policy for a device, and finds room in its pool.
/// Visits are admitted in the plan's order, as far ahead as there is room, which prefetches them.
class Dispatcher final : public Gate {
 public:
  Dispatcher(const Plan& plan, const JobContext& context);

  /// For set-up: the trip of a node whose first job is this vertex.
  Trip& add_trip(int position, int vertex);
  bool has_trips() const { return !trips_.empty(); }

  /// Every job calls this for what it writes, by the time that it is complete.
  void spoil(const Node& node, int side) {
    for (const int excerpt : node.spoils[side]) ++versions_[excerpt];
  }
  /// The trip's place is free for other work.
  void finish_work(Trip& trip);
  /// Its results are home.
  void finish(Trip& trip, int side);

  void hold(const JobGraph::Ticket& ticket) override;
  bool has_news() const override { return has_news_; }
  void admit(std::vector<JobGraph::Ticket>& admitted) override;

 private:
  /// Tickets, with the first in the plan's order at the back.
  using Line = std::vector<JobGraph::Ticket>;

  struct Station {
    Line undecided;  // whose home it is
    Line placed;     // and waiting for room
    std::vector<DeviceTimer*> free_timers;
    int admitted = 0;
  };

  Station& station(int device) { return stations_[device - host]; }
  Trip& trip_of(const JobGraph::Ticket& ticket) { return trips_.at(ticket->number); }
  bool is_resident(const Trip& trip) const;

  void ask_policy();
  bool ask_about_first(int home);
  void estimate_moves(const Trip& trip, int side);
  void place(const JobGraph::Ticket& ticket, int device);
  bool find_room(Trip& trip, int side);
  int next_use(int excerpt, std::uint64_t version) const;

  const Plan& plan_;
  const JobContext& context_;
  DevicePolicy policy_;
  std::vector<std::int64_t> excerpt_bytes_;
  std::vector<std::atomic<std::uint64_t>> versions_;
  std::map<int, Trip> trips_;  // by vertex
  std::vector<int> trips_per_task_;
  std::vector<int> numbered_per_task_;
  std::deque<DeviceTimer> timers_;

  std::mutex mutex_;
  std::atomic<bool> has_news_ = false;
  std::vector<Station> stations_;
  std::vector<DeviceLoad> loads_;
  std::vector<std::int64_t> bytes_to_move_;
  int now_ = 0;  // as the excerpts count moments
};

}  // namespace selvage
