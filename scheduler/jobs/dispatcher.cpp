#include "scheduler/jobs/dispatcher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scheduler/device/policies.hpp"

namespace selvage {
namespace {

using Ticket = JobGraph::Ticket;

constexpr int most_visits_on_a_device = 16;
/// After so many refusals from the front of one home's line, the rest wait their turn.
constexpr int most_refusals = 16;

void join_line(std::vector<Ticket>& line, const Ticket& ticket) {
  const auto is_later = [&](const Ticket& other) {
    return std::pair(other.round, other.vertex) > std::pair(ticket.round, ticket.vertex);
  };
  line.insert(std::partition_point(line.begin(), line.end(), is_later), ticket);
}

/// From `now` to the next of some moments, which repeat with `period`.
int distance_to_next(const std::vector<int>& moments, int now, int period) {
  if (moments.empty()) return Pool::never;
  const auto next = std::lower_bound(moments.begin(), moments.end(), now);
  return next == moments.end() ? moments.front() + period - now : *next - now;
}

}  // namespace

Dispatcher::Dispatcher(const Plan& plan, const JobContext& context)
    : plan_(plan),
      context_(context),
      policy_(context.options.policy.value_or(affinity_policy())),
      versions_(plan.excerpts.size()),
      trips_per_task_(plan.phase->tasks.size()),
      numbered_per_task_(plan.phase->tasks.size()),
      stations_(context.backend.device_count() + 1),
      loads_(context.backend.device_count()),
      bytes_to_move_(loads_.size()) {
  for (const Excerpt& excerpt : plan.excerpts) {
    excerpt_bytes_.push_back(shape_of(excerpt, context.program, context.layout).bytes());
  }
  int trips = 0;
  for (const Node& node : plan.nodes) {
    if (node.visit == Node::Visit::none) continue;
    ++trips_per_task_[node.task];
    ++trips;
  }
  for (int device = host; device < std::ssize(loads_) && trips > 0; ++device) {
    station(device).undecided.reserve(trips);
    station(device).placed.reserve(trips);
    for (int n = 0; n < most_visits_on_a_device && device != host; ++n) {
      station(device).free_timers.push_back(
          &timers_.emplace_back(context.backend.device(device), device));
    }
  }
}

Trip& Dispatcher::add_trip(int position, int vertex) {
  const Node& node = plan_.nodes[position];
  ReadyTask task{.name = plan_.phase->tasks[node.task].name,
                 .index = numbered_per_task_[node.task]++,
                 .count = trips_per_task_[node.task],
                 .home = node.device,
                 .bytes_to_move = bytes_to_move_};
  for (const Piece& piece : node.pieces) task.points += piece.box.volume();
  Trip& trip = trips_.emplace(vertex, Trip{&node, position, task}).first->second;
  trip.claims.resize(node.cargo[0].size());
  return trip;
}

bool Dispatcher::is_resident(const Trip& trip) const {
  return !context_.layout[trip.node->pieces.front().block].home.streamed;
}

void Dispatcher::hold(const Ticket& ticket) {
  const std::scoped_lock lock(mutex_);
  Trip& trip = trip_of(ticket);
  trip.task.step = ticket.step().number;
  trip.task.seconds = trip.measured_seconds;
  const int home = trip.task.home;
  if (!plan_.runs_in(*trip.node, trip.task.step)) {  // It passes through, and moves nothing.
    trip.place = host;
    trip.at_home = true;
    join_line(station(host).placed, ticket);
  } else if (trip.node->visit == Node::Visit::to_host) {
    place(ticket, host);
  } else if (loads_.size() == 1) {
    place(ticket, home);
  } else {
    join_line(station(home).undecided, ticket);
    ++loads_[home].waiting_tasks;
    loads_[home].waiting_seconds += trip.task.seconds;
  }
  has_news_ = true;
}

void Dispatcher::admit(std::vector<Ticket>& admitted) {
  const std::scoped_lock lock(mutex_);
  has_news_ = false;
  ask_policy();
  for (int device = host; device < std::ssize(loads_); ++device) {
    Station& here = station(device);
    const int most = device == host ? 2 * context_.options.workers + 2 : most_visits_on_a_device;
    for (; !here.placed.empty() && here.admitted < most; here.placed.pop_back()) {
      Trip& trip = trip_of(here.placed.back());
      if (!find_room(trip, here.placed.back().step().side())) break;
      ++here.admitted;
      admitted.push_back(here.placed.back());
      if (device == host) continue;
      trip.timer = here.free_timers.back();
      here.free_timers.pop_back();
    }
  }
}

void Dispatcher::ask_policy() {
  // The homes take turns, so that each device is offered its own work before another's.
  const int devices = static_cast<int>(loads_.size());
  for (bool placed_any = true; placed_any;) {
    placed_any = false;
    for (int home = 0; home < devices; ++home) placed_any = ask_about_first(home) || placed_any;
  }
  const auto is_busy = [](const DeviceLoad& load) { return load.tasks > 0; };
  if (std::any_of(loads_.begin(), loads_.end(), is_busy)) return;
  for (int home = 0; home < devices; ++home) {
    if (station(home).undecided.empty()) continue;
    throw std::runtime_error(fmt::format(
        "the policy '{}' gives task '{}' to no device, though all are idle. It must choose then.",
        policy_.name, trip_of(station(home).undecided.back()).task.name));
  }
}

bool Dispatcher::ask_about_first(int home) {
  Line& line = station(home).undecided;
  for (auto ticket = line.rbegin(); ticket != line.rend() && ticket - line.rbegin() < most_refusals;
       ++ticket) {
    const Trip& trip = trip_of(*ticket);
    estimate_moves(trip, ticket->step().side());
    const std::optional<int> device = policy_.choose(trip.task, loads_);
    if (!device) continue;
    if (*device < 0 || *device >= std::ssize(loads_)) {
      throw std::runtime_error(
          fmt::format("the policy '{}' gives task '{}' to device {}, but they go from 0 to {}.",
                      policy_.name, trip.task.name, *device, loads_.size() - 1));
    }
    DeviceLoad& load = loads_[home];
    load.waiting_seconds = --load.waiting_tasks == 0 ? 0 : load.waiting_seconds - trip.task.seconds;
    place(*ticket, *device);
    line.erase(std::next(ticket).base());
    return true;
  }
  return false;
}

void Dispatcher::estimate_moves(const Trip& trip, int side) {
  for (int device = 0; device < std::ssize(loads_); ++device) {
    std::int64_t& bytes = bytes_to_move_[device] = 0;
    if (device == trip.task.home && is_resident(trip)) continue;
    for (const Cargo& item : trip.node->cargo[side]) {
      const bool is_missing = !context_.pools[device].holds(item.excerpt, versions_[item.excerpt]);
      if (item.fetched && is_missing) bytes += excerpt_bytes_[item.excerpt];
      if (item.stored) bytes += excerpt_bytes_[item.excerpt];
    }
  }
}

void Dispatcher::place(const Ticket& ticket, int device) {
  Trip& trip = trip_of(ticket);
  std::int64_t bytes = 0;
  for (const Cargo& item : trip.node->cargo[ticket.step().side()]) {
    bytes += excerpt_bytes_[item.excerpt];
  }
  // A device that is full of its own fields cannot take guests.
  trip.place = bytes <= context_.pools[device].capacity() ? device : trip.task.home;
  trip.at_home = trip.place == trip.task.home && is_resident(trip);
  join_line(station(trip.place).placed, ticket);
  if (trip.place == host) return;
  ++loads_[trip.place].tasks;
  loads_[trip.place].seconds += trip.task.seconds;
}

bool Dispatcher::find_room(Trip& trip, int side) {
  if (trip.at_home) return true;
  const std::vector<Cargo>& cargo = trip.node->cargo[side];
  for (std::size_t n = 0; n < cargo.size(); ++n) {
    const int excerpt = cargo[n].excerpt;
    trip.claims[n] = {excerpt, excerpt_bytes_[excerpt], versions_[excerpt]};
  }
  now_ = trip.position + side * static_cast<int>(plan_.nodes.size());
  return context_.pools[trip.place].acquire(
      trip.claims,
      [this](int excerpt, std::uint64_t version) { return next_use(excerpt, version); });
}

int Dispatcher::next_use(int excerpt, std::uint64_t version) const {
  const int period = 2 * static_cast<int>(plan_.nodes.size());
  const int read = distance_to_next(plan_.excerpts[excerpt].reads, now_, period);
  const int overwritten = distance_to_next(plan_.excerpts[excerpt].writes, now_, period);
  return version == versions_[excerpt] && read <= overwritten ? read : Pool::never;
}

void Dispatcher::finish_work(Trip& trip) {
  const std::scoped_lock lock(mutex_);
  --station(trip.place).admitted;
  has_news_ = true;
  if (trip.place == host) return;
  station(trip.place).free_timers.push_back(trip.timer);
  DeviceLoad& load = loads_[trip.place];
  load.seconds = --load.tasks == 0 ? 0 : load.seconds - trip.task.seconds;
}

void Dispatcher::finish(Trip& trip, int side) {
  spoil(*trip.node, side);
  if (trip.at_home) return;
  const std::scoped_lock lock(mutex_);
  for (std::size_t n = 0; n < trip.claims.size(); ++n) {
    const Cargo& item = trip.node->cargo[side][n];
    const std::uint64_t version = versions_[item.excerpt];
    context_.pools[trip.place].release(trip.claims[n],
                                       item.stays_valid ? std::optional(version) : std::nullopt);
  }
  has_news_ = true;
}

}  // namespace selvage
