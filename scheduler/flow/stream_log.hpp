#pragma once

#include <deque>

#include "scheduler/profile/device_timer.hpp"

namespace selvage {

/// What has been put on one stream and has not been seen to end. Places count from 1.
template <class Item>
class StreamLog {
 public:
  StreamLog(Device& device, int number, Device::Stream stream)
      : device_(&device), number_(number), stream_(stream) {}

  Device::Stream stream() const { return stream_; }
  int size() const { return static_cast<int>(entries_.size()); }
  std::int64_t last_place() const { return passed_ + size(); }
  bool has_passed(std::int64_t place) const { return place <= passed_; }

  /// Times what `work` puts on the stream, and returns its place.
  template <class Work>
  std::int64_t put(Item item, const Work& work) {
    if (spare_.empty()) spare_.emplace_back(*device_, number_);
    DeviceTimer& timer = entries_.emplace_back(std::move(item), std::move(spare_.back())).second;
    spare_.pop_back();
    timer.start(stream_);
    work();
    timer.stop(stream_);
    return last_place();
  }
  /// What is put on `other` from now on comes after this place.
  void hold_up(Device::Stream other, std::int64_t place) const {
    if (!has_passed(place)) entries_[place - passed_ - 1].second.hold_up(other);
  }
  /// Calls `ended(item, timer)` for each that has, until that refuses. Says if any was taken.
  template <class Ended>
  bool retire(const Ended& ended) {
    const std::int64_t before = passed_;
    for (; !entries_.empty() && entries_.front().second.is_over(); entries_.pop_front()) {
      if (!ended(entries_.front().first, entries_.front().second)) break;
      ++passed_;
      spare_.push_back(std::move(entries_.front().second));
    }
    return passed_ > before;
  }

 private:
  Device* device_;
  int number_;
  Device::Stream stream_;
  std::deque<std::pair<Item, DeviceTimer>> entries_;
  std::vector<DeviceTimer> spare_;
  std::int64_t passed_ = 0;
};

}  // namespace selvage
