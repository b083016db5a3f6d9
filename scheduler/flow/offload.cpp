#include "scheduler/flow/offload.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/util/text.hpp"
#include "scheduler/backend/backend.hpp"
#include "scheduler/device/policies.hpp"

namespace selvage {
namespace {

constexpr std::array<Device::Stream, FlowTask::lanes> lane_streams{
    Device::Stream::bulk, Device::Stream::second, Device::Stream::urgent};
constexpr int urgent_lane = FlowTask::lanes - 1;
/// On a device: so many that are urgent, and so many that are not.
constexpr int most_tasks_ahead = 16;
/// Batches are put on a device less far ahead, so that more tasks are ready to join each.
constexpr int most_batches_ahead = 4;
/// A batch takes at most this part of a pool that cannot grow, so as not to evict what is
/// needed next.
constexpr std::int64_t batches_in_pool = 4;
/// So many tasks at an end of a line are considered, and the rest wait their turn.
constexpr int most_considered = 32;
/// Until a core has run a kind of task, it is taken to be so much slower than a GPU.
constexpr double guessed_slowness = 1000;
/// A core takes a task only if the devices have other work for so many times as long.
constexpr double safety_factor = 2;

std::int64_t pool_bytes_of(const FlowTask& flow_task) {
  std::int64_t bytes = 0;
  for (const FlowTask::Need& need : flow_task.needs) bytes += need.local_copy->pool_bytes();
  return bytes;
}

}  // namespace

Offload::Offload(DependencyTracker& tracker, const FlowSetting& setting, const Step& step,
                 const HostAllocator& allocator)
    : tracker_(tracker),
      setting_(setting),
      step_(step),
      policy_(setting.policy.value_or(affinity_policy())),
      directory_(setting, step, allocator),
      loads_(setting.backend->device_count()) {
  for (int device = 0; device < devices(); ++device) {
    for (const Device::Stream stream : lane_streams) {
      logs_.emplace_back(setting.backend->device(device), device, stream);
    }
  }
}

void Offload::finish() {
  using enum Device::Stream;
  for (int device = 0; device < devices(); ++device) {
    for (const Device::Stream stream : {fetch, bulk, second, urgent, store}) {
      try {
        setting_.backend->device(device).finish(stream);
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it runs nothing more
      }
    }
  }
}

std::int64_t Offload::device_memory() const {
  std::int64_t least = directory_.most_capacity(0);
  for (int device = 1; device < devices(); ++device) {
    least = std::min(least, directory_.most_capacity(device));
  }
  return least;
}

bool Offload::advance(DependencyTracker::News& news) {
  const bool has_copied = directory_.advance();
  const bool has_ended = retire() || has_copied;
  const bool has_news = std::exchange(has_moved_, false) || has_ended || !news.ready.empty();
  for (FlowTask* flow_task : news.added) expect(*flow_task);
  for (FlowTask* flow_task : news.ready) {
    flow_task->runs == Runs::on_cores ? for_host_.push_back(flow_task) : enqueue(*flow_task);
  }
  news.ready.clear();
  // A launch may free a task that comes before the rest, which the next look then finds.
  if (has_news) has_moved_ = place_one(lines_[1]) || place_one(lines_[0]);
  if (!has_moved_) share_with_cores();
  if (!has_news) return has_moved_;
  std::erase_if(for_host_, [&](FlowTask* flow_task) {
    if (!is_ready_on_host(*flow_task)) return false;
    news.ready.push_back(flow_task);
    return true;
  });
  return has_ended || has_moved_;
}

void Offload::expect(FlowTask& flow_task) {
  directory_.expect(flow_task);
  std::int64_t bytes = 0;
  for (const FlowTask::Need& need : flow_task.needs) bytes += need.local_copy->first_bytes;
  flow_task.times = &times_[{flow_task.task, bytes}];
}

void Offload::enqueue(FlowTask& flow_task) {
  lines_[flow_task.urgent ? 1 : 0].emplace(flow_task.order(), &flow_task);
  ++flow_task.times->ready;
  DeviceLoad& load = loads_[home_of(flow_task)];
  ++load.waiting_tasks;
  load.waiting_seconds += flow_task.times->on_device;
}

void Offload::dequeue(const FlowTask& flow_task) {
  lines_[flow_task.urgent ? 1 : 0].erase(flow_task.order());
  directory_.dismiss(flow_task);
  --flow_task.times->ready;
  DeviceLoad& load = loads_[home_of(flow_task)];
  load.waiting_seconds = --load.waiting_tasks == 0
                             ? 0
                             : std::max(load.waiting_seconds - flow_task.times->on_device, 0.0);
}

void Offload::give_to_host(FlowTask& flow_task) {
  dequeue(flow_task);
  for_host_.push_back(&flow_task);
  has_moved_ = true;
}

bool Offload::follows_nothing(const FlowTask& flow_task) {
  for (int lane = 0; lane < FlowTask::lanes; ++lane) {
    if (!log_of(0, lane).has_passed(flow_task.behind[lane])) return false;
  }
  return true;
}

bool Offload::is_ready_on_host(const FlowTask& flow_task) {
  if (!follows_nothing(flow_task)) return false;
  if (tracker_.skips()) return true;
  if (!directory_.gather(flow_task, host)) return false;
  directory_.note_writes(flow_task, host);
  return true;
}

bool Offload::retire() {
  bool has_ended = false;
  for (int index = 0; index < std::ssize(logs_); ++index) {
    const int device = index / FlowTask::lanes;
    const auto ended = [&](const Launch& launch, const DeviceTimer& timer) {
      const auto is_next = [&](const FlowTask* flow_task) { return follows_nothing(*flow_task); };
      // Those before are over too, and are retired first.
      if (!std::ranges::all_of(launch.flow_tasks, is_next)) return false;
      const Span span = timer.span(step_.number, launch.flow_tasks.front()->task->account.label);
      if (step_.timed) setting_.timeline->add(span);
      const double seconds =
          (span.end - span.begin) / static_cast<double>(launch.flow_tasks.size());
      directory_.release(launch.claims, device);
      DeviceLoad& load = loads_[device];
      for (FlowTask* flow_task : launch.flow_tasks) {
        double& forecast = flow_task->times->on_device;
        load.seconds = --load.tasks == 0 ? 0 : std::max(load.seconds - forecast, 0.0);
        // The least, since the first run loads kernels, and others share the device.
        forecast = forecast > 0 ? std::min(forecast, seconds) : seconds;
        tracker_.complete(*flow_task);
      }
      directory_.forget_destroyed(launch.claims, device);
      return true;
    };
    has_ended = logs_[index].retire(ended) || has_ended;
  }
  return has_ended;
}

bool Offload::place_one(Line& line) {
  std::vector<bool> is_closed(devices());
  bool is_any_chosen = false;
  int considered = 0;
  for (const auto& entry : line) {
    FlowTask* const flow_task = entry.second;
    if (tracker_.skips()) {
      give_to_host(*flow_task);
      return true;
    }
    if (++considered > most_considered) break;
    const std::optional<int> device = choose_device(*flow_task);
    is_any_chosen = is_any_chosen || device;
    if (!device || is_closed[*device]) continue;
    const std::optional<int> lane = choose_lane(*flow_task, *device);
    is_closed[*device] = !lane || !has_pool(*device);
    if (!lane || is_closed[*device]) continue;
    if (pool_bytes_of(*flow_task) > directory_.capacity(*device)) {
      refuse(*flow_task, *device);
      return true;
    }
    if (!directory_.gather(*flow_task, *device)) continue;
    if (auto claims = directory_.claim(*flow_task, *device, lane_streams[*lane])) {
      Launch launch{{flow_task}, std::move(*claims)};
      if (flow_task->body.batch) fill_batch(launch, line, *device, *lane);
      start(std::move(launch), *device, *lane);
      return true;
    }
    is_closed[*device] = true;
  }
  const auto is_idle = [](const DeviceLoad& load) { return load.tasks == 0; };
  if (line.empty() || is_any_chosen || !std::all_of(loads_.begin(), loads_.end(), is_idle)) {
    return false;
  }
  throw std::runtime_error(fmt::format(
      "the policy '{}' gives {} to no device, though all are idle. It must choose then.",
      policy_.name, line.begin()->second->description()));
}

std::optional<int> Offload::choose_device(const FlowTask& flow_task) {
  if (devices() == 1) return 0;
  std::vector<std::int64_t> bytes(devices());
  for (int device = 0; device < devices(); ++device) {
    bytes[device] = directory_.bytes_to_fetch(flow_task, device);
  }
  const ReadyTask task{.name = *flow_task.task->name,
                       .step = step_.number,
                       .index = static_cast<int>(flow_task.datum),
                       .count = static_cast<int>(flow_task.data),
                       .seconds = flow_task.times->on_device,
                       .home = home_of(flow_task),
                       .bytes_to_move = bytes};
  const std::optional<int> device = policy_.choose(task, loads_);
  if (!device || (*device >= 0 && *device < devices())) return device;
  throw std::runtime_error(
      fmt::format("the policy '{}' gives {} to device {}, but they go from 0 to {}.", policy_.name,
                  flow_task.description(), *device, devices() - 1));
}

std::optional<int> Offload::choose_lane(const FlowTask& flow_task, int device) {
  const int most = flow_task.body.batch ? most_batches_ahead : most_tasks_ahead;
  if (flow_task.urgent) {
    return log_of(device, urgent_lane).size() < most ? std::optional(urgent_lane) : std::nullopt;
  }
  const StreamLog<Launch>& first = log_of(device, 0);
  const StreamLog<Launch>& second = log_of(device, 1);
  if (first.size() + second.size() >= most) return std::nullopt;
  if (!first.has_passed(flow_task.behind[0])) return 0;
  return !second.has_passed(flow_task.behind[1]) || second.size() < first.size() ? 1 : 0;
}

/// A pool that is to grow takes no more tasks until those that it has are over.
bool Offload::has_pool(int device) {
  if (!directory_.should_grow(device)) return true;
  if (loads_[device].tasks > 0) return false;
  directory_.grow(device);
  return true;
}

void Offload::refuse(FlowTask& flow_task, int device) {
  if (flow_task.runs == Runs::on_devices) {
    tracker_.fail(flow_task,
                  fmt::format("it needs {} on device {}, which has {} for it. Raise "
                              "--device-memory, or use smaller arrays.",
                              format_bytes(static_cast<double>(pool_bytes_of(flow_task))), device,
                              format_bytes(static_cast<double>(directory_.capacity(device)))));
  }
  give_to_host(flow_task);
}

/// Tasks that are ready together do not depend on each other.
void Offload::fill_batch(Launch& launch, const Line& line, int device, int lane) {
  const FlowTask& first = *launch.flow_tasks.front();
  std::int64_t bytes = pool_bytes_of(first);
  for (auto next = line.upper_bound(first.order()); next != line.end(); ++next) {
    FlowTask& other = *next->second;
    if (other.body.batch != first.body.batch || other.task != first.task) continue;
    if (choose_device(other) != device || !directory_.gather(other, device)) continue;
    bytes += pool_bytes_of(other);
    if (directory_.is_full_grown(device) && bytes > directory_.capacity(device) / batches_in_pool)
      return;
    const auto claims = directory_.claim(other, device, lane_streams[lane]);
    if (!claims) return;
    launch.flow_tasks.push_back(&other);
    launch.claims.insert(launch.claims.end(), claims->begin(), claims->end());
  }
}

void Offload::start(Launch launch, int device, int lane) {
  StreamLog<Launch>& log = log_of(device, lane);
  std::array<std::int64_t, FlowTask::lanes> behind{};
  for (FlowTask* flow_task : launch.flow_tasks) {
    dequeue(*flow_task);
    directory_.note_writes(*flow_task, device);
    ++loads_[device].tasks;
    loads_[device].seconds += flow_task->times->on_device;
    ++setting_.tally->device_tasks;
    std::ranges::transform(behind, flow_task->behind, behind.begin(), std::ranges::max);
  }
  ++setting_.tally->launches;
  for (int other = 0; other < FlowTask::lanes; ++other) {
    if (other != lane) log_of(device, other).hold_up(log.stream(), behind[other]);
  }

  std::vector<void*> addresses(launch.claims.size());
  std::ranges::transform(launch.claims, addresses.begin(), &Pool::Claim::data);
  Device& its_device = setting_.backend->device(device);
  const bool is_emulated = its_device.is_emulated();
  launch.memory =
      is_emulated ? std::make_unique<detail::SiteMemory>()
                  : std::make_unique<detail::SiteMemory>(*setting_.backend, device, log.stream());
  const Site site{is_emulated ? Site::Kind::emulated : Site::Kind::gpu, device, nullptr,
                  launch.memory.get(), &its_device.queue(log.stream())};
  const std::vector<FlowTask*> flow_tasks = launch.flow_tasks;
  const std::int64_t place = log.put(std::move(launch), [&] {
    its_device.call(log.stream(), [&tracker = tracker_, flow_tasks, site, addresses](void* stream) {
      Site on_stream = site;
      on_stream.stream = stream;
      tracker.call(flow_tasks, on_stream, addresses);
    });
  });
  if (setting_.synchronous) its_device.finish(log.stream());
  for (FlowTask* flow_task : flow_tasks) tracker_.started(*flow_task, lane, place);
}

/// A core takes the task that the devices would come to last.
void Offload::share_with_cores() {
  const Line& line = lines_[0];
  if (line.empty() || tracker_.on_cores() + std::ssize(for_host_) >= tracker_.workers()) return;
  double backlog = 0;
  for (const auto& [kind, times] : times_) backlog += times.ready * times.on_device / devices();
  const double slowness = setting_.backend->device(0).is_emulated() ? 1 : guessed_slowness;
  int considered = 0;
  for (auto last = line.rbegin(); last != line.rend() && ++considered <= most_considered; ++last) {
    FlowTask& flow_task = *last->second;
    const TaskTimes& times = *flow_task.times;
    const double seconds = times.on_core > 0 ? times.on_core.load() : slowness * times.on_device;
    if (flow_task.runs == Runs::anywhere && seconds > 0 && follows_nothing(flow_task) &&
        safety_factor * (seconds + 2 * seconds_to_move(pool_bytes_of(flow_task))) < backlog) {
      give_to_host(flow_task);
      return;
    }
  }
}

}  // namespace selvage
