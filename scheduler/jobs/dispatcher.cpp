#include "scheduler/jobs/dispatcher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scheduler/device/policies.hpp"

namespace selvage {
namespace {

using Ticket = JobGraph::Ticket;

constexpr int most_staged_tasks_on_a_device = 16;
/// After so many refusals from the front of one home's line, the rest wait their turn.
constexpr int most_refusals = 16;

void enqueue(std::vector<Ticket>& line, const Ticket& ticket) {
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
      versions_(plan.subarrays.size()),
      staged_tasks_per_task_(plan.phase->tasks.size()),
      numbered_per_task_(plan.phase->tasks.size()),
      queues_(context.backend.device_count() + 1),
      loads_(context.backend.device_count()),
      bytes_to_move_(loads_.size()) {
  for (const Subarray& subarray : plan.subarrays) {
    subarray_bytes_.push_back(shape_of(subarray, context.program, context.layout).bytes());
  }
  int staged_tasks = 0;
  for (const Node& node : plan.nodes) {
    if (node.staging == Node::Staging::none) continue;
    ++staged_tasks_per_task_[node.task];
    ++staged_tasks;
  }
  for (int device = host; device < std::ssize(loads_) && staged_tasks > 0; ++device) {
    queue_of(device).undecided.reserve(staged_tasks);
    queue_of(device).placed.reserve(staged_tasks);
    for (int n = 0; n < most_staged_tasks_on_a_device && device != host; ++n) {
      queue_of(device).free_timers.push_back(
          &timers_.emplace_back(context.backend.device(device), device));
    }
  }
}

StagedTask& Dispatcher::add_staged_task(int position, int vertex) {
  const Node& node = plan_.nodes[position];
  ReadyTask task{.name = plan_.phase->tasks[node.task].name,
                 .index = numbered_per_task_[node.task]++,
                 .count = staged_tasks_per_task_[node.task],
                 .home = node.device,
                 .bytes_to_move = bytes_to_move_};
  for (const Piece& piece : node.pieces) task.points += piece.box.volume();
  StagedTask& staged =
      staged_tasks_.emplace(vertex, StagedTask{&node, position, task}).first->second;
  staged.claims.resize(node.accesses[0].size());
  return staged;
}

bool Dispatcher::is_resident(const StagedTask& staged) const {
  return !context_.layout[staged.node->pieces.front().block].home.streamed;
}

void Dispatcher::hold(const Ticket& ticket) {
  const std::scoped_lock lock(mutex_);
  StagedTask& staged = staged_task_of(ticket);
  staged.task.step = ticket.step().number;
  staged.task.seconds = staged.measured_seconds;
  const int home = staged.task.home;
  if (!plan_.runs_in(*staged.node, staged.task.step, ticket.step().saves_now())) {
    // It passes through, and moves nothing.
    staged.place = host;
    staged.at_home = true;
    enqueue(queue_of(host).placed, ticket);
  } else if (staged.node->staging == Node::Staging::to_host) {
    place(ticket, host);
  } else if (loads_.size() == 1) {
    place(ticket, home);
  } else {
    enqueue(queue_of(home).undecided, ticket);
    ++loads_[home].waiting_tasks;
    loads_[home].waiting_seconds += staged.task.seconds;
  }
  has_news_ = true;
}

void Dispatcher::admit(std::vector<Ticket>& admitted) {
  const std::scoped_lock lock(mutex_);
  has_news_ = false;
  ask_policy();
  for (int device = host; device < std::ssize(loads_); ++device) {
    DeviceQueue& here = queue_of(device);
    const int most =
        device == host ? 2 * context_.options.workers + 2 : most_staged_tasks_on_a_device;
    for (; !here.placed.empty() && here.admitted < most; here.placed.pop_back()) {
      StagedTask& staged = staged_task_of(here.placed.back());
      if (!find_room(staged, here.placed.back().step().side())) break;
      ++here.admitted;
      admitted.push_back(here.placed.back());
      if (device == host) continue;
      staged.timer = here.free_timers.back();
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
    if (queue_of(home).undecided.empty()) continue;
    throw std::runtime_error(fmt::format(
        "the policy '{}' gives task '{}' to no device, though all are idle. It must choose then.",
        policy_.name, staged_task_of(queue_of(home).undecided.back()).task.name));
  }
}

bool Dispatcher::ask_about_first(int home) {
  Line& line = queue_of(home).undecided;
  for (auto ticket = line.rbegin(); ticket != line.rend() && ticket - line.rbegin() < most_refusals;
       ++ticket) {
    const StagedTask& staged = staged_task_of(*ticket);
    estimate_moves(staged, ticket->step().side());
    const std::optional<int> device = policy_.choose(staged.task, loads_);
    if (!device) continue;
    if (*device < 0 || *device >= std::ssize(loads_)) {
      throw std::runtime_error(
          fmt::format("the policy '{}' gives task '{}' to device {}, but they go from 0 to {}.",
                      policy_.name, staged.task.name, *device, loads_.size() - 1));
    }
    DeviceLoad& load = loads_[home];
    load.waiting_seconds =
        --load.waiting_tasks == 0 ? 0 : load.waiting_seconds - staged.task.seconds;
    place(*ticket, *device);
    line.erase(std::next(ticket).base());
    return true;
  }
  return false;
}

void Dispatcher::estimate_moves(const StagedTask& staged, int side) {
  for (int device = 0; device < std::ssize(loads_); ++device) {
    std::int64_t& bytes = bytes_to_move_[device] = 0;
    if (device == staged.task.home && is_resident(staged)) continue;
    for (const StagedAccess& item : staged.node->accesses[side]) {
      const bool is_missing =
          !context_.pools[device].holds(item.subarray, versions_[item.subarray]);
      if (item.fetched && is_missing) bytes += subarray_bytes_[item.subarray];
      if (item.stored) bytes += subarray_bytes_[item.subarray];
    }
  }
}

void Dispatcher::place(const Ticket& ticket, int device) {
  StagedTask& staged = staged_task_of(ticket);
  std::int64_t bytes = 0;
  for (const StagedAccess& item : staged.node->accesses[ticket.step().side()]) {
    bytes += subarray_bytes_[item.subarray];
  }
  // A device that is full of its own fields cannot take staged tasks.
  staged.place = bytes <= context_.pools[device].capacity() ? device : staged.task.home;
  staged.at_home = staged.place == staged.task.home && is_resident(staged);
  enqueue(queue_of(staged.place).placed, ticket);
  if (staged.place == host) return;
  ++loads_[staged.place].tasks;
  loads_[staged.place].seconds += staged.task.seconds;
}

bool Dispatcher::find_room(StagedTask& staged, int side) {
  if (staged.at_home) return true;
  const std::vector<StagedAccess>& accesses = staged.node->accesses[side];
  for (std::size_t n = 0; n < accesses.size(); ++n) {
    const int subarray = accesses[n].subarray;
    staged.claims[n] = {subarray, subarray_bytes_[subarray], versions_[subarray]};
  }
  now_ = staged.position + side * static_cast<int>(plan_.nodes.size());
  return context_.pools[staged.place].acquire(
      staged.claims,
      [this](int subarray, std::uint64_t version) { return next_use(subarray, version); });
}

int Dispatcher::next_use(int subarray, std::uint64_t version) const {
  const int period = 2 * static_cast<int>(plan_.nodes.size());
  const int read = distance_to_next(plan_.subarrays[subarray].reads, now_, period);
  const int overwritten = distance_to_next(plan_.subarrays[subarray].writes, now_, period);
  return version == versions_[subarray] && read <= overwritten ? read : Pool::never;
}

void Dispatcher::finish_work(StagedTask& staged) {
  const std::scoped_lock lock(mutex_);
  --queue_of(staged.place).admitted;
  has_news_ = true;
  if (staged.place == host) return;
  queue_of(staged.place).free_timers.push_back(staged.timer);
  DeviceLoad& load = loads_[staged.place];
  load.seconds = --load.tasks == 0 ? 0 : load.seconds - staged.task.seconds;
}

void Dispatcher::finish(StagedTask& staged, int side) {
  invalidate(*staged.node, side);
  if (staged.at_home) return;
  const std::scoped_lock lock(mutex_);
  for (std::size_t n = 0; n < staged.claims.size(); ++n) {
    const StagedAccess& item = staged.node->accesses[side][n];
    const std::uint64_t version = versions_[item.subarray];
    context_.pools[staged.place].release(staged.claims[n],
                                         item.stays_valid ? std::optional(version) : std::nullopt);
  }
  has_news_ = true;
}

}  // namespace selvage
