#pragma once

#include <deque>

#include "scheduler/flow/dependency_tracker.hpp"
#include "scheduler/flow/setting.hpp"
#include "scheduler/flow/stream_log.hpp"
#include "scheduler/memory/pool.hpp"

namespace selvage {

/// Where on a rank the arrays of a flow are valid, and the copies that bring them elsewhere. What a
/// device writes stays there until the host or another device needs it, or its room is needed.
/// Only one thread may call at a time.
class CoherenceDirectory {
 public:
  CoherenceDirectory(const FlowSetting& setting, const Step& step, const HostAllocator& allocator);

  /// Each task that may run on a device comes here first, and then to `dismiss` once it is placed.
  void expect(const FlowTask& flow_task);
  void dismiss(const FlowTask& flow_task);

  std::int64_t bytes_to_fetch(const FlowTask& flow_task, int device) const;
  /// Starts to bring home what the flow task cannot take from where it is. Says if nothing is left
  /// to.
  bool gather(const FlowTask& flow_task, int place);
  /// Marks all copies elsewhere of what it writes as stale.
  void note_writes(const FlowTask& flow_task, int place);

  /// Whether the device's pool should be larger and can be. It must be idle for `grow`.
  bool should_grow(int device) const;
  void grow(int device);
  bool is_full_grown(int device) const { return stores_[device].is_full_grown; }
  std::int64_t capacity(int device) const { return stores_[device].pool.capacity(); }
  std::int64_t most_capacity(int device) const;
  /// Finds room for all its needs or for none, fetches them, and lets the stream wait for that.
  std::optional<std::vector<Pool::Claim>> claim(const FlowTask& flow_task, int device,
                                                Device::Stream stream);
  void release(std::span<const Pool::Claim> claims, int device);
  /// Frees the room of those that have been destroyed since, such as scratch memory.
  void forget_destroyed(std::span<const Pool::Claim> claims, int device);

  /// Returns whether any copy has ended.
  bool advance();

 private:
  struct Entry {
    std::weak_ptr<LocalCopy> local_copy;
    int newest = host;                       // which alone has the last write, unless the host has
    std::pair<int, std::int64_t> store{};    // the device and place of the last copy home
    std::vector<std::int64_t> fetches = {};  // by device: the place of the last
    std::deque<std::int64_t> uses = {};      // the numbers of the expected flow tasks
  };
  struct Store {
    Device* device;
    StreamLog<bool> fetching;
    StreamLog<std::shared_ptr<LocalCopy>> storing;
    Pool pool = {};
    bool is_full_grown = false;
  };

  int admit(const std::shared_ptr<LocalCopy>& local_copy);
  int next_use(int subarray, std::int64_t now) const;
  void bring_home(int subarray, int device, const std::byte* data);
  void fetch(const FlowTask& flow_task, std::span<const Pool::Claim> claims, int device);

  const FlowSetting& setting_;
  Step step_;
  const HostAllocator& allocator_;
  int fetch_label_;
  int store_label_;
  std::deque<Store> stores_;      // by device
  std::vector<Entry> directory_;  // by subarray
  std::vector<int> vacant_;
};

}  // namespace selvage
