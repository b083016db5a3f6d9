#pragma once

#include "scheduler/device/device.hpp"
#include "scheduler/profile/timeline.hpp"

namespace selvage {

/// Marks the start and the end of some work on a stream.
class DeviceTimer {
 public:
  DeviceTimer(Device& device, int number)
      : device_(&device),
        number_(number),
        begin_(device.create_event(true)),
        end_(device.create_event(true)) {}

  /// Only the first call before each `stop` counts.
  void start(Device::Stream stream) {
    if (!running_) device_->record(stream, begin_);
    running_ = true;
  }
  void stop(Device::Stream stream) {
    start(stream);
    device_->record(stream, end_);
    stream_ = stream;
    running_ = false;
  }

  /// What is put on that stream from now on waits for the end.
  void hold_up(Device::Stream stream) const { device_->wait(stream, end_); }
  bool is_over() const { return device_->reached(end_); }
  Span span(std::int64_t step, int label, const Node* node = nullptr) const {
    const double begin = device_->time_of(begin_);
    return {begin,   std::max(begin, device_->time_of(end_)),
            step,    label,
            number_, static_cast<int>(stream_),
            node};
  }

 private:
  Device* device_;
  int number_;
  Device::Event begin_;
  Device::Event end_;
  Device::Stream stream_ = Device::Stream::bulk;
  bool running_ = false;
};

}  // namespace selvage
