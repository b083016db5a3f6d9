#include "scheduler/flow/offload.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/util/text.hpp"
#include "scheduler/backend/backend.hpp"
#include "scheduler/device/policies.hpp"

namespace selvage {
namespace {

constexpr std::array<Device::Stream, Chore::lanes> lane_streams{
    Device::Stream::bulk, Device::Stream::second, Device::Stream::urgent};
constexpr int urgent_lane = Chore::lanes - 1;
/// On a device: so many that are urgent, and so many that are not.
constexpr int most_tasks_ahead = 16;
/// So many tasks at an end of a line are considered, and the rest wait their turn.
constexpr int most_considered = 32;
/// Until a core has run a kind of task, it is taken to be so much slower than a GPU.
constexpr double guessed_slowness = 1000;
/// A core takes a task only if the devices have other work for so many times as long.
constexpr double safety_factor = 2;

std::int64_t pool_bytes_of(const Chore& chore) {
  std::int64_t bytes = 0;
  for (const Chore::Need& need : chore.needs) bytes += need.replica->pool_bytes();
  return bytes;
}

}  // namespace

Offload::Offload(Chores& chores, const FlowSetting& setting, const Step& step,
                 const HostStock& stock)
    : chores_(chores),
      setting_(setting),
      step_(step),
      policy_(setting.policy.value_or(affinity_policy())),
      residences_(setting, step, stock),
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
  std::int64_t least = residences_.most_capacity(0);
  for (int device = 1; device < devices(); ++device) {
    least = std::min(least, residences_.most_capacity(device));
  }
  return least;
}

bool Offload::advance(Chores::News& news) {
  const bool has_copied = residences_.advance();
  const bool has_ended = retire() || has_copied;
  const bool has_news = std::exchange(has_moved_, false) || has_ended || !news.ready.empty();
  for (Chore* chore : news.added) expect(*chore);
  for (Chore* chore : news.ready) {
    chore->runs == Runs::on_cores ? for_host_.push_back(chore) : join_line(*chore);
  }
  news.ready.clear();
  // A launch may free a task that comes before the rest, which the next look then finds.
  if (has_news) has_moved_ = place_one(lines_[1]) || place_one(lines_[0]);
  if (!has_moved_) share_with_cores();
  if (!has_news) return has_moved_;
  std::erase_if(for_host_, [&](Chore* chore) {
    if (!is_ready_on_host(*chore)) return false;
    news.ready.push_back(chore);
    return true;
  });
  return has_ended || has_moved_;
}

void Offload::expect(Chore& chore) {
  residences_.expect(chore);
  chore.times = &times_[{chore.task, pool_bytes_of(chore)}];
}

void Offload::join_line(Chore& chore) {
  lines_[chore.urgent ? 1 : 0].emplace(chore.order(), &chore);
  ++chore.times->ready;
  DeviceLoad& load = loads_[home_of(chore)];
  ++load.waiting_tasks;
  load.waiting_seconds += chore.times->on_device;
}

void Offload::leave_line(const Chore& chore) {
  lines_[chore.urgent ? 1 : 0].erase(chore.order());
  residences_.dismiss(chore);
  --chore.times->ready;
  DeviceLoad& load = loads_[home_of(chore)];
  load.waiting_seconds =
      --load.waiting_tasks == 0 ? 0 : std::max(load.waiting_seconds - chore.times->on_device, 0.0);
}

void Offload::give_to_host(Chore& chore) {
  leave_line(chore);
  for_host_.push_back(&chore);
  has_moved_ = true;
}

bool Offload::follows_nothing(const Chore& chore) {
  for (int lane = 0; lane < Chore::lanes; ++lane) {
    if (!log_of(0, lane).has_passed(chore.behind[lane])) return false;
  }
  return true;
}

bool Offload::is_ready_on_host(const Chore& chore) {
  if (!follows_nothing(chore)) return false;
  if (chores_.skips()) return true;
  if (!residences_.gather(chore, host)) return false;
  residences_.note_writes(chore, host);
  return true;
}

bool Offload::retire() {
  bool has_ended = false;
  for (int index = 0; index < std::ssize(logs_); ++index) {
    const int device = index / Chore::lanes;
    const auto ended = [&](const Launch& launch, const DeviceTimer& timer) {
      Chore& chore = *launch.chore;
      if (!follows_nothing(chore)) return false;  // Those are over too, and are retired first.
      const Span span = timer.span(step_.number, chore.task->account.label);
      if (step_.timed) setting_.timeline->add(span);
      DeviceLoad& load = loads_[device];
      double& forecast = chore.times->on_device;
      load.seconds = --load.tasks == 0 ? 0 : std::max(load.seconds - forecast, 0.0);
      // The least, since the first run loads kernels, and others share the device.
      const double seconds = span.end - span.begin;
      forecast = forecast > 0 ? std::min(forecast, seconds) : seconds;
      residences_.release(launch.claims, device);
      chores_.complete(chore);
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
    Chore* const chore = entry.second;
    if (chores_.skips()) {
      give_to_host(*chore);
      return true;
    }
    if (++considered > most_considered) break;
    const std::optional<int> device = choose_device(*chore);
    is_any_chosen = is_any_chosen || device;
    if (!device || is_closed[*device]) continue;
    const std::optional<int> lane = choose_lane(*chore, *device);
    is_closed[*device] = !lane || !has_pool(*device);
    if (!lane || is_closed[*device]) continue;
    if (pool_bytes_of(*chore) > residences_.capacity(*device)) {
      refuse(*chore, *device);
      return true;
    }
    if (!residences_.gather(*chore, *device)) continue;
    if (auto claims = residences_.claim(*chore, *device, lane_streams[*lane])) {
      launch(*chore, *device, *lane, std::move(*claims));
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

std::optional<int> Offload::choose_device(const Chore& chore) {
  if (devices() == 1) return 0;
  std::vector<std::int64_t> bytes(devices());
  for (int device = 0; device < devices(); ++device) {
    bytes[device] = residences_.bytes_to_fetch(chore, device);
  }
  const ReadyTask task{.name = *chore.task->name,
                       .step = step_.number,
                       .index = static_cast<int>(chore.datum),
                       .count = static_cast<int>(chore.data),
                       .seconds = chore.times->on_device,
                       .home = home_of(chore),
                       .bytes_to_move = bytes};
  const std::optional<int> device = policy_.choose(task, loads_);
  if (!device || (*device >= 0 && *device < devices())) return device;
  throw std::runtime_error(
      fmt::format("the policy '{}' gives {} to device {}, but they go from 0 to {}.", policy_.name,
                  chore.description(), *device, devices() - 1));
}

std::optional<int> Offload::choose_lane(const Chore& chore, int device) {
  if (chore.urgent) {
    return log_of(device, urgent_lane).size() < most_tasks_ahead ? std::optional(urgent_lane)
                                                                 : std::nullopt;
  }
  const StreamLog<Launch>& first = log_of(device, 0);
  const StreamLog<Launch>& second = log_of(device, 1);
  if (first.size() + second.size() >= most_tasks_ahead) return std::nullopt;
  if (!first.has_passed(chore.behind[0])) return 0;
  return !second.has_passed(chore.behind[1]) || second.size() < first.size() ? 1 : 0;
}

/// A pool that is to grow takes no more tasks until those that it has are over.
bool Offload::has_pool(int device) {
  if (!residences_.should_grow(device)) return true;
  if (loads_[device].tasks > 0) return false;
  residences_.grow(device);
  return true;
}

void Offload::refuse(Chore& chore, int device) {
  if (chore.runs == Runs::on_devices) {
    chores_.fail(chore,
                 fmt::format("it needs {} on device {}, which has {} for it. Raise "
                             "--device-memory, or use smaller arrays.",
                             format_bytes(static_cast<double>(pool_bytes_of(chore))), device,
                             format_bytes(static_cast<double>(residences_.capacity(device)))));
  }
  give_to_host(chore);
}

void Offload::launch(Chore& chore, int device, int lane, std::vector<Pool::Claim> claims) {
  leave_line(chore);
  residences_.note_writes(chore, device);
  ++loads_[device].tasks;
  loads_[device].seconds += chore.times->on_device;
  ++setting_.tally->device_tasks;

  std::vector<void*> addresses(claims.size());
  std::transform(claims.begin(), claims.end(), addresses.begin(), std::mem_fn(&Pool::Claim::data));
  Device& its_device = setting_.backend->device(device);
  const Site::Kind kind = its_device.is_emulated() ? Site::Kind::emulated : Site::Kind::gpu;
  StreamLog<Launch>& log = log_of(device, lane);
  for (int other = 0; other < Chore::lanes; ++other) {
    if (other != lane) log_of(device, other).hold_up(log.stream(), chore.behind[other]);
  }
  const std::int64_t place = log.put({&chore, std::move(claims)}, [&] {
    its_device.call(log.stream(),
                    [&chores = chores_, &chore, kind, device, addresses](void* stream) {
                      chores.call(chore, {kind, device, stream}, addresses);
                    });
  });
  if (setting_.synchronous) its_device.finish(log.stream());
  chores_.started(chore, lane, place);
}

/// A core takes the task that the devices would come to last.
void Offload::share_with_cores() {
  const Line& line = lines_[0];
  if (line.empty() || chores_.on_cores() + std::ssize(for_host_) >= chores_.workers()) return;
  double backlog = 0;
  for (const auto& [kind, times] : times_) backlog += times.ready * times.on_device / devices();
  const double slowness = setting_.backend->device(0).is_emulated() ? 1 : guessed_slowness;
  int considered = 0;
  for (auto last = line.rbegin(); last != line.rend() && ++considered <= most_considered; ++last) {
    Chore& chore = *last->second;
    const TaskTimes& times = *chore.times;
    const double seconds = times.on_core > 0 ? times.on_core.load() : slowness * times.on_device;
    if (chore.runs == Runs::anywhere && seconds > 0 && follows_nothing(chore) &&
        safety_factor * (seconds + 2 * seconds_to_move(pool_bytes_of(chore))) < backlog) {
      give_to_host(chore);
      return;
    }
  }
}

}  // namespace selvage
