#include "scheduler/flow/coherence_directory.hpp"

#include <algorithm>

#include "scheduler/backend/backend.hpp"

namespace selvage {
namespace {

using Stream = Device::Stream;

/// A stale copy is forgotten at once, so all in a pool have the same version.
constexpr std::uint64_t only_version = 0;

}  // namespace

CoherenceDirectory::CoherenceDirectory(const FlowSetting& setting, const Step& step,
                                       const HostAllocator& allocator)
    : setting_(setting),
      step_(step),
      allocator_(allocator),
      fetch_label_(setting.timeline->number_of({"fetch", Activity::copy})),
      store_label_(setting.timeline->number_of({"store", Activity::copy})) {
  for (int number = 0; number < setting.backend->device_count(); ++number) {
    Device& device = setting.backend->device(number);
    stores_.push_back({&device, {device, number, Stream::fetch}, {device, number, Stream::store}});
  }
}

int CoherenceDirectory::admit(const std::shared_ptr<LocalCopy>& local_copy) {
  if (vacant_.empty()) {
    directory_.resize(2 * directory_.size() + 1);
    for (Store& store : stores_) store.pool.extend(directory_.size());
    for (int subarray = 0; subarray < std::ssize(directory_); ++subarray) {
      if (!directory_[subarray].local_copy.expired()) continue;
      for (Store& store : stores_) store.pool.forget(subarray);
      vacant_.push_back(subarray);
    }
  }
  const int subarray = vacant_.back();
  vacant_.pop_back();
  directory_[subarray] = {.local_copy = local_copy,
                          .fetches = std::vector<std::int64_t>(stores_.size())};
  return subarray;
}

void CoherenceDirectory::expect(const FlowTask& flow_task) {
  for (const FlowTask::Need& need : flow_task.needs) {
    if (need.local_copy->subarray < 0) need.local_copy->subarray = admit(need.local_copy);
    directory_[need.local_copy->subarray].uses.push_back(flow_task.number);
  }
}

void CoherenceDirectory::dismiss(const FlowTask& flow_task) {
  for (const FlowTask::Need& need : flow_task.needs) {
    std::deque<std::int64_t>& uses = directory_[need.local_copy->subarray].uses;
    uses.erase(std::lower_bound(uses.begin(), uses.end(), flow_task.number));
  }
}

/// Among the copies that no known task needs, those that need no copying go first.
int CoherenceDirectory::next_use(int subarray, std::int64_t now) const {
  const Entry& entry = directory_[subarray];
  if (entry.local_copy.expired()) return Pool::never;
  if (entry.uses.empty()) return Pool::never - (entry.newest == host ? 1 : 2);
  return static_cast<int>(
      std::clamp<std::int64_t>(entry.uses.front() - now + Pool::never / 2, 0, Pool::never - 3));
}

std::int64_t CoherenceDirectory::bytes_to_fetch(const FlowTask& flow_task, int device) const {
  std::int64_t bytes = 0;
  for (const FlowTask::Need& need : flow_task.needs) {
    const int subarray = need.local_copy->subarray;
    if (!need.reads || stores_[device].pool.holds(subarray, only_version)) continue;
    bytes += need.local_copy->bytes * (directory_[subarray].newest == host ? 1 : 2);
  }
  return bytes;
}

void CoherenceDirectory::bring_home(int subarray, int device, const std::byte* data) {
  Entry& entry = directory_[subarray];
  const std::shared_ptr<LocalCopy> local_copy = entry.local_copy.lock();
  if (!local_copy || entry.newest != device) return;
  Store& store = stores_[device];
  local_copy->make_room_on_host();
  const auto copy = [&] {
    if (local_copy->bytes == 0) return;
    store.device->copy(Stream::store, local_copy->on_host.get(), data, local_copy->bytes);
  };
  entry.store = {device, store.storing.put(local_copy, copy)};
  entry.newest = host;
  setting_.tally->stored_bytes += local_copy->bytes;
}

bool CoherenceDirectory::gather(const FlowTask& flow_task, int place) {
  bool has_all = true;
  for (const FlowTask::Need& need : flow_task.needs) {
    const int subarray = need.local_copy->subarray;
    if (subarray < 0) continue;
    const Entry& entry = directory_[subarray];
    if (need.reads && entry.newest != host && entry.newest != place) {
      bring_home(subarray, entry.newest, stores_[entry.newest].pool.find(subarray));
    }
    // On the same device, the streams keep the order.
    const auto [device, store] = entry.store;
    has_all = has_all && (device == place || stores_[device].storing.has_passed(store));
  }
  return has_all;
}

void CoherenceDirectory::note_writes(const FlowTask& flow_task, int place) {
  for (const FlowTask::Need& need : flow_task.needs) {
    const int subarray = need.local_copy->subarray;
    if (subarray < 0 || !need.writes) continue;
    directory_[subarray].newest = place;
    for (int device = 0; device < std::ssize(stores_); ++device) {
      if (device != place) stores_[device].pool.forget(subarray);
    }
  }
}

bool CoherenceDirectory::should_grow(int device) const {
  return !stores_[device].is_full_grown && allocator_.pool_bytes() > capacity(device);
}

std::int64_t CoherenceDirectory::most_capacity(int device) const {
  const Device& its_device = *stores_[device].device;
  const std::int64_t free = its_device.free_bytes() + capacity(device);
  // The rest is for the workspaces of libraries. Others on the GPU may be growing their pools too.
  return std::min(its_device.room() + capacity(device), (free - free / 16) / setting_.users_of_gpu);
}

void CoherenceDirectory::grow(int device) {
  Store& store = stores_[device];
  store.pool.evict_all(
      [&](int subarray, const std::byte* data) { bring_home(subarray, device, data); });
  if (store.storing.size() > 0) store.device->finish(Stream::store);
  store.pool = {};
  const std::int64_t most = most_capacity(device);
  const std::int64_t bytes = std::min(most, 2 * allocator_.pool_bytes());
  store.is_full_grown = bytes == most;
  if (bytes > 0) store.pool = {store.device->allocate("pool", bytes), bytes};
  store.pool.reset(directory_.size());
}

std::optional<std::vector<Pool::Claim>> CoherenceDirectory::claim(const FlowTask& flow_task,
                                                                  int device, Stream stream) {
  Store& store = stores_[device];
  std::vector<Pool::Claim> claims;
  claims.reserve(flow_task.needs.size());
  for (const FlowTask::Need& need : flow_task.needs) {
    claims.push_back({need.local_copy->subarray, need.local_copy->pool_bytes(), only_version});
  }
  const bool fits = store.pool.acquire(
      claims, [&](int subarray, std::uint64_t) { return next_use(subarray, flow_task.number); },
      [&](int subarray, const std::byte* data) { bring_home(subarray, device, data); });
  if (!fits) return std::nullopt;
  if (!std::all_of(claims.begin(), claims.end(), std::mem_fn(&Pool::Claim::is_current))) {
    fetch(flow_task, claims, device);
  }
  std::int64_t last_fetch = 0;
  for (const Pool::Claim& claim : claims) {
    last_fetch = std::max(last_fetch, directory_[claim.subarray].fetches[device]);
  }
  store.fetching.hold_up(stream, last_fetch);
  return claims;
}

void CoherenceDirectory::fetch(const FlowTask& flow_task, std::span<const Pool::Claim> claims,
                               int device) {
  Store& store = stores_[device];
  // Its room, or its data, may be on the way home.
  store.storing.hold_up(Stream::fetch, store.storing.last_place());
  const std::int64_t place = store.fetching.put(true, [&] {
    for (std::size_t n = 0; n < claims.size(); ++n) {
      const LocalCopy& local_copy = *flow_task.needs[n].local_copy;
      if (claims[n].is_current || !flow_task.needs[n].reads || local_copy.bytes == 0) continue;
      store.device->copy(Stream::fetch, claims[n].data, local_copy.on_host.get(), local_copy.bytes);
      setting_.tally->fetched_bytes += local_copy.bytes;
    }
  });
  for (const Pool::Claim& claim : claims) {
    if (claim.is_current) continue;
    store.pool.publish(claim);
    directory_[claim.subarray].fetches[device] = place;
  }
}

void CoherenceDirectory::release(std::span<const Pool::Claim> claims, int device) {
  for (const Pool::Claim& claim : claims) stores_[device].pool.release(claim, only_version);
}

void CoherenceDirectory::forget_destroyed(std::span<const Pool::Claim> claims, int device) {
  for (const Pool::Claim& claim : claims) {
    if (directory_[claim.subarray].local_copy.expired())
      stores_[device].pool.forget(claim.subarray);
  }
}

bool CoherenceDirectory::advance() {
  const auto logger = [this](int label) {
    return [this, label](const auto& /*item*/, const DeviceTimer& timer) {
      if (step_.timed) setting_.timeline->add(timer.span(step_.number, label));
      return true;
    };
  };
  bool has_news = false;
  for (Store& store : stores_) {
    has_news = store.fetching.retire(logger(fetch_label_)) || has_news;
    has_news = store.storing.retire(logger(store_label_)) || has_news;
  }
  return has_news;
}

}  // namespace selvage
