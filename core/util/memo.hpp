#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace selvage {

using MemoKey = std::vector<std::int64_t>;

/// Values that are each made once, by the first of any threads to ask.
template <class Value>
class Memo {
 public:
  template <class Make>
  std::shared_ptr<const Value> get(const MemoKey& key, const Make& make) {
    const std::shared_ptr<Entry> entry = find(key);
    const std::scoped_lock lock(entry->making);
    if (!entry->value) entry->value = std::make_shared<const Value>(make());
    return entry->value;
  }

  /// Likewise, but it does not wait for another thread that is making the value.
  template <class Make>
  void prepare(const MemoKey& key, const Make& make) {
    const std::shared_ptr<Entry> entry = find(key);
    const std::unique_lock lock(entry->making, std::try_to_lock);
    if (lock && !entry->value) entry->value = std::make_shared<const Value>(make());
  }

  // No other thread may be at work during these three.
  template <class Test>
  void erase_if(const Test& test) {
    std::erase_if(entries_, [&](const auto& each) {
      return !each.second->value || test(*each.second->value);
    });
  }
  /// Drops the values that nobody else holds.
  void erase_unshared() {
    std::erase_if(entries_, [](const auto& each) { return each.second->value.use_count() <= 1; });
  }
  /// Drops the values that nobody has asked for since the last call.
  void erase_unused() {
    std::erase_if(entries_, [](const auto& each) { return !each.second->is_used; });
    for (const auto& each : entries_) each.second->is_used = false;
  }

 private:
  struct Entry {
    std::mutex making;
    std::shared_ptr<const Value> value;
    bool is_used = false;
  };

  std::shared_ptr<Entry> find(const MemoKey& key) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<Entry>& entry = entries_[key];
    if (!entry) entry = std::make_shared<Entry>();
    entry->is_used = true;
    return entry;
  }

  std::mutex mutex_;
  std::map<MemoKey, std::shared_ptr<Entry>> entries_;
};

}  // namespace selvage
