#include "scheduler/flow/residences.hpp"

#include <algorithm>

#include "scheduler/backend/backend.hpp"

namespace selvage {
namespace {

using Stream = Device::Stream;

/// A stale copy is forgotten at once, so all in a pool have the same version.
constexpr std::uint64_t only_version = 0;

}  // namespace

Residences::Residences(const FlowSetting& setting, const Step& step, const HostStock& stock)
    : setting_(setting),
      step_(step),
      stock_(stock),
      fetch_label_(setting.timeline->number_of({"fetch", Activity::copy})),
      store_label_(setting.timeline->number_of({"store", Activity::copy})) {
  for (int number = 0; number < setting.backend->device_count(); ++number) {
    Device& device = setting.backend->device(number);
    stores_.push_back({&device, {device, number, Stream::fetch}, {device, number, Stream::store}});
  }
}

int Residences::admit(const std::shared_ptr<Replica>& replica) {
  if (vacant_.empty()) {
    residences_.resize(2 * residences_.size() + 1);
    for (Store& store : stores_) store.pool.extend(residences_.size());
    for (int excerpt = 0; excerpt < std::ssize(residences_); ++excerpt) {
      if (!residences_[excerpt].replica.expired()) continue;
      for (Store& store : stores_) store.pool.forget(excerpt);
      vacant_.push_back(excerpt);
    }
  }
  const int excerpt = vacant_.back();
  vacant_.pop_back();
  residences_[excerpt] = {.replica = replica, .fetches = std::vector<std::int64_t>(stores_.size())};
  return excerpt;
}

void Residences::expect(const Chore& chore) {
  for (const Chore::Need& need : chore.needs) {
    if (need.replica->excerpt < 0) need.replica->excerpt = admit(need.replica);
    residences_[need.replica->excerpt].uses.push_back(chore.number);
  }
}

void Residences::dismiss(const Chore& chore) {
  for (const Chore::Need& need : chore.needs) {
    std::deque<std::int64_t>& uses = residences_[need.replica->excerpt].uses;
    uses.erase(std::lower_bound(uses.begin(), uses.end(), chore.number));
  }
}

/// Among the copies that no known task needs, those that need no copying go first.
int Residences::next_use(int excerpt, std::int64_t now) const {
  const Residence& residence = residences_[excerpt];
  if (residence.replica.expired()) return Pool::never;
  if (residence.uses.empty()) return Pool::never - (residence.newest == host ? 1 : 2);
  return static_cast<int>(
      std::clamp<std::int64_t>(residence.uses.front() - now + Pool::never / 2, 0, Pool::never - 3));
}

std::int64_t Residences::bytes_to_fetch(const Chore& chore, int device) const {
  std::int64_t bytes = 0;
  for (const Chore::Need& need : chore.needs) {
    const int excerpt = need.replica->excerpt;
    if (!need.reads || stores_[device].pool.holds(excerpt, only_version)) continue;
    bytes += need.replica->bytes * (residences_[excerpt].newest == host ? 1 : 2);
  }
  return bytes;
}

void Residences::bring_home(int excerpt, int device, const std::byte* data) {
  Residence& residence = residences_[excerpt];
  const std::shared_ptr<Replica> replica = residence.replica.lock();
  if (!replica || residence.newest != device) return;
  Store& store = stores_[device];
  replica->make_room_on_host();
  const auto copy = [&] {
    if (replica->bytes == 0) return;
    store.device->copy(Stream::store, replica->on_host.get(), data, replica->bytes);
  };
  residence.store = {device, store.storing.put(replica, copy)};
  residence.newest = host;
  setting_.tally->stored_bytes += replica->bytes;
}

bool Residences::gather(const Chore& chore, int place) {
  bool has_all = true;
  for (const Chore::Need& need : chore.needs) {
    const int excerpt = need.replica->excerpt;
    if (excerpt < 0) continue;
    const Residence& residence = residences_[excerpt];
    if (need.reads && residence.newest != host && residence.newest != place) {
      bring_home(excerpt, residence.newest, stores_[residence.newest].pool.find(excerpt));
    }
    // On the same device, the streams keep the order.
    const auto [device, store] = residence.store;
    has_all = has_all && (device == place || stores_[device].storing.has_passed(store));
  }
  return has_all;
}

void Residences::note_writes(const Chore& chore, int place) {
  for (const Chore::Need& need : chore.needs) {
    const int excerpt = need.replica->excerpt;
    if (excerpt < 0 || !need.writes) continue;
    residences_[excerpt].newest = place;
    for (int device = 0; device < std::ssize(stores_); ++device) {
      if (device != place) stores_[device].pool.forget(excerpt);
    }
  }
}

bool Residences::should_grow(int device) const {
  return !stores_[device].is_full_grown && stock_.pool_bytes > capacity(device);
}

std::int64_t Residences::most_capacity(int device) const {
  const Device& its_device = *stores_[device].device;
  const std::int64_t free = its_device.free_bytes() + capacity(device);
  // The rest is for the workspaces of libraries.
  return std::min(its_device.room() + capacity(device), free - free / 16);
}

void Residences::grow(int device) {
  Store& store = stores_[device];
  store.pool.evict_all(
      [&](int excerpt, const std::byte* data) { bring_home(excerpt, device, data); });
  if (store.storing.size() > 0) store.device->finish(Stream::store);
  store.pool = {};
  const std::int64_t most = most_capacity(device);
  const std::int64_t bytes = std::min(most, 2 * stock_.pool_bytes);
  store.is_full_grown = bytes == most;
  if (bytes > 0) store.pool = {store.device->allocate("pool", bytes), bytes};
  store.pool.reset(residences_.size());
}

std::optional<std::vector<Pool::Claim>> Residences::claim(const Chore& chore, int device,
                                                          Stream stream) {
  Store& store = stores_[device];
  std::vector<Pool::Claim> claims;
  claims.reserve(chore.needs.size());
  for (const Chore::Need& need : chore.needs) {
    claims.push_back({need.replica->excerpt, need.replica->pool_bytes(), only_version});
  }
  const bool fits = store.pool.acquire(
      claims, [&](int excerpt, std::uint64_t) { return next_use(excerpt, chore.number); },
      [&](int excerpt, const std::byte* data) { bring_home(excerpt, device, data); });
  if (!fits) return std::nullopt;
  if (!std::all_of(claims.begin(), claims.end(), std::mem_fn(&Pool::Claim::is_current))) {
    fetch(chore, claims, device);
  }
  std::int64_t last_fetch = 0;
  for (const Pool::Claim& claim : claims) {
    last_fetch = std::max(last_fetch, residences_[claim.excerpt].fetches[device]);
  }
  store.fetching.hold_up(stream, last_fetch);
  return claims;
}

void Residences::fetch(const Chore& chore, std::span<const Pool::Claim> claims, int device) {
  Store& store = stores_[device];
  // Its room, or its data, may be on the way home.
  store.storing.hold_up(Stream::fetch, store.storing.last_place());
  const std::int64_t place = store.fetching.put(true, [&] {
    for (std::size_t n = 0; n < claims.size(); ++n) {
      const Replica& replica = *chore.needs[n].replica;
      if (claims[n].is_current || !chore.needs[n].reads || replica.bytes == 0) continue;
      store.device->copy(Stream::fetch, claims[n].data, replica.on_host.get(), replica.bytes);
      setting_.tally->fetched_bytes += replica.bytes;
    }
  });
  for (const Pool::Claim& claim : claims) {
    if (claim.is_current) continue;
    store.pool.publish(claim);
    residences_[claim.excerpt].fetches[device] = place;
  }
}

void Residences::release(std::span<const Pool::Claim> claims, int device) {
  for (const Pool::Claim& claim : claims) stores_[device].pool.release(claim, only_version);
}

bool Residences::advance() {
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
