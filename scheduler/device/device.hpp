#pragma once

#include <selvage/detail/sweep.hpp>
#include "scheduler/device/memory_cache.hpp"

#include <atomic>
#include <memory>
#include <mutex>

#include "core/util/stopwatch.hpp"

namespace selvage {

using detail::Queue;

/// Shows an allocation to Kokkos Tools, and calls `released` when it goes.
Memory labelled(Memory memory, const char* space, const std::string& label, std::int64_t bytes,
                std::function<void()> released = nullptr);

/// The vendor's calls. Work on one stream runs in order, and nothing here waits but `finish`.
/// Any thread may call, and each call makes this that thread's current device. Copies reach all of
/// a rank's memories; kernels reach their own device's and pinned memory.
class Device {
 public:
  /// The side streams, for general tasks, are numbered on from `side`. Flows alone use
  /// `second`, so that one task fills the gaps that another leaves.
  enum class Stream : std::uint8_t { bulk, urgent, fetch, store, second, output, capture, side };
  using Event = std::shared_ptr<void>;

  /// Launches that can be run again in one call.
  struct Recording {
    std::shared_ptr<void> graph;
    std::int64_t launches = 0;
  };

  struct Tally {
    std::int64_t launches = 0;  ///< Replayed ones too.
    std::int64_t replays = 0;
    std::int64_t copied_bytes = 0;  ///< Of subarrays of fields.
    std::int64_t allocations = 0;   ///< By the driver. Pinned ones too.
    std::int64_t waits = 0;         ///< Calls of `finish`.
    std::int64_t peak_bytes = 0;
  };

  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  /// It tells the device from the others on its node.
  virtual std::string name() const = 0;
  virtual bool is_emulated() const = 0;
  int side_streams() const { return side_streams_; }
  int stream_count() const { return static_cast<int>(Stream::side) + side_streams_; }
  /// Small kernels of different patches can run side by side, if they are on different streams.
  Stream side_stream(int patch) const;

  /// What can still be allocated: in all, and within the cap.
  std::int64_t free_bytes() const;
  std::int64_t room() const;
  bool has_cap() const { return cap_.has_value(); }
  /// Throws, with the sizes and a remedy, if there is no room.
  Memory allocate(const std::string& label, std::int64_t bytes);
  /// Null in that case.
  Memory allocate_if_room(const std::string& label, std::int64_t bytes);
  /// Frees what has been cached beyond need.
  void trim();
  /// Host memory that the kernels of every device can reach too.
  Memory allocate_pinned(const std::string& label, std::int64_t bytes);

  virtual Queue& queue(Stream stream) = 0;
  /// The vendor's handle, if there is one.
  void* native(Stream stream);
  void copy(Stream stream, void* to, const void* from, std::int64_t bytes);
  /// Copies a box of one component.
  void copy_box(Stream stream, const detail::Binding& to, const detail::Binding& from,
                const Box& box, int scalar_bytes);
  void fill(Stream stream, void* to, std::byte value, std::int64_t bytes);
  void finish(Stream stream);
  /// Runs `work(native stream)`: at once if it can launch on that, and otherwise in its turn.
  void call(Stream stream, std::function<void(void*)> work);

  Event create_event(bool timed);
  void record(Stream stream, const Event& event);
  /// Waits for the event's newest record, on whichever device. Without one, it does nothing.
  void wait(Stream stream, const Event& event);
  bool reached(const Event& event);
  /// When a timed event was reached, as `seconds_now` counts.
  double time_of(const Event& event);

  /// Otherwise the next two throw.
  virtual bool can_replay() const { return false; }
  /// Records, and does not run, what `work` puts on the capture stream.
  Recording capture(const std::function<void()>& work);
  void replay(Stream stream, const Recording& recording);

  Tally tally();

 protected:
  Device(int side_streams, std::optional<std::int64_t> cap);
  std::int64_t used_bytes() const { return own_memory_->held_bytes(); }

 private:
  virtual void make_current() const = 0;

  // The device is current whenever one of these is called.
  virtual std::int64_t query_free_bytes() const = 0;
  virtual void* native_stream(Stream stream) = 0;
  virtual void copy_bytes(Stream stream, void* to, const void* from, std::int64_t bytes) = 0;
  virtual void fill_bytes(Stream stream, void* to, std::byte value, std::int64_t bytes) = 0;
  virtual Event new_event(bool timed) = 0;
  virtual void record_event(Stream stream, const Event& event) = 0;
  virtual void wait_for_event(Stream stream, const Event& event) = 0;
  virtual bool query_event(const Event& event) = 0;
  virtual double event_time(const Event& event) = 0;
  /// These two return null if there is no room.
  virtual Memory try_allocate(std::int64_t bytes) = 0;
  virtual Memory try_allocate_pinned(std::int64_t bytes) = 0;
  virtual void copy_rows(Stream stream, const detail::Binding& to, const detail::Binding& from,
                         const Box& box, int scalar_bytes) = 0;
  virtual void run_call(Stream stream, std::function<void(void*)> work) { work(native(stream)); }
  virtual void synchronize(Stream stream) = 0;
  virtual std::shared_ptr<void> capture_graph(const std::function<void()>& work);
  virtual void launch_graph(Stream stream, const std::shared_ptr<void>& graph);

  int side_streams_;
  std::optional<std::int64_t> cap_;
  std::shared_ptr<MemoryCache> own_memory_;
  std::shared_ptr<MemoryCache> pinned_memory_;
  std::mutex capturing_;
  std::atomic<std::int64_t> used_ = 0;
  std::atomic<std::int64_t> peak_ = 0;
  std::atomic<std::int64_t> replays_ = 0;
  std::atomic<std::int64_t> copied_bytes_ = 0;
  std::atomic<std::int64_t> waits_ = 0;
};

}  // namespace selvage
