#pragma once

#include <selvage/detail/queue.hpp>

#include <algorithm>
#include <cstring>

#include "core/grid/layout.hpp"
#include "scheduler/backend/backend.hpp"

namespace selvage::particles {

/// Loops and copies in one memory, between two steps. They run in the order of the calls.
class ParticleExecutor {
 public:
  ParticleExecutor(const Backend& backend, int memory)
      : device_(memory == host ? nullptr : &backend.device(memory)) {}

  template <class Loop>
  void run([[maybe_unused]] const char* label, int count, const Loop& loop) const {
#ifdef SELVAGE_HAS_DEVICE
    if (is_gpu()) return device_->queue(stream).for_each_between_steps(label, count, loop);
#endif
    const Loop own = loop;  // which no store can change
    if constexpr (requires { own.has_nothing_to_do(0); }) {
      run_where_needed(count, own);
    } else {
      for (int n = 0; n < count; ++n) own(n);
    }
  }

  /// To or from the host. It is complete on return.
  template <class T>
  void copy(T* to, const T* from, std::int64_t count) const {
    if (count == 0) return;
    if (!is_gpu()) {
      std::memcpy(static_cast<void*>(to), from, count * sizeof(T));
      return;
    }
    device_->copy(stream, to, from, count * std::int64_t{sizeof(T)});
    finish();
  }

  template <class T>
  void clear(T* values, std::int64_t count) const {
    if (is_gpu()) {
      device_->fill(stream, values, std::byte{0}, count * std::int64_t{sizeof(T)});
    } else {
      std::memset(values, 0, count * sizeof(T));
    }
  }

  void finish() const {
    if (is_gpu()) device_->finish(stream);
  }

 private:
  static constexpr Device::Stream stream = Device::Stream::bulk;

  /// The test is a vector loop.
  template <class Loop>
  static void run_where_needed(int count, const Loop& loop) {
    constexpr int at_a_time = 256;
    int is_skipped[at_a_time];
    for (int first = 0; first < count;) {
      const int length = std::min(at_a_time, count - first);
      for (int n = 0; n < length; ++n) is_skipped[n] = loop.has_nothing_to_do(first + n) ? 1 : 0;
      for (int n = 0; n < length; ++n) {
        if (is_skipped[n] == 0) loop(first + n);
      }
      first += length;
    }
  }

  bool is_gpu() const { return device_ != nullptr && !device_->is_emulated(); }

  Device* device_;
};

}  // namespace selvage::particles
