// Kokkos and the device, behind an interface that includes neither.
#pragma once

#include <selvage/detail/sweep.hpp>

#include <functional>
#include <memory>

#include "plan.hpp"

namespace selvage {

using detail::Queue;
using Memory = std::shared_ptr<std::byte>;

/// The vendor's calls. Work on one stream runs in order, and nothing here waits but `finish`.
class Device {
 public:
  enum class Stream : std::uint8_t { bulk, urgent };
  using Event = std::shared_ptr<void>;

  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  /// The model and the bus address, which together tell it from the others on its node.
  virtual std::string name() const = 0;
  virtual std::int64_t free_bytes() const = 0;
  /// Each thread calls this before its first other call.
  virtual void attach_thread() = 0;

  virtual Memory allocate(const std::string& label, std::int64_t bytes) = 0;
  /// Host memory that kernels can reach too.
  virtual Memory allocate_pinned(const std::string& label, std::int64_t bytes) = 0;

  virtual Queue& queue(Stream stream) = 0;
  virtual void* native(Stream stream) = 0;
  virtual void copy(Stream stream, void* to, const void* from, std::int64_t bytes) = 0;
  /// Copies a box of an array to the host, x fastest and without gaps.
  virtual void fetch(Stream stream, void* to, const detail::Binding& from, const Box& box,
                     int scalar_bytes) = 0;
  virtual void fill(Stream stream, void* to, std::byte value, std::int64_t bytes) = 0;
  virtual void finish(Stream stream) = 0;

  virtual Event create_event() = 0;
  virtual void record(Stream stream, const Event& event) = 0;
  virtual void wait(Stream stream, const Event& event) = 0;
  virtual bool reached(const Event& event) = 0;
};

/// The build's Kokkos backend. A process has one at a time, and all memory must go before it does.
class Backend {
 public:
  struct Options {
    int threads = 1;                      ///< Of the team, if the backend has one.
    std::function<void(int)> pin_thread;  ///< Called on each of the team's threads.
    int gpu = 0;                          ///< Which of the visible GPUs, if the backend has any.
    bool use_gpu = true;
  };

  static std::string name();
  static bool has_gpus();
  /// Throws if the backend has GPUs and none is visible.
  static int visible_gpus();
  static Target::Processor processor(bool use_gpu);

  explicit Backend(const Options& options);
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend();

  /// Null if the run is on the host.
  Device* device() const { return device_.get(); }
  Target::Processor processor() const { return processor(device_ != nullptr); }

  /// Memory where kernels run.
  Memory allocate(const std::string& label, std::int64_t bytes) const;
  /// Memory that both the host and kernels can reach.
  Memory allocate_shared(const std::string& label, std::int64_t bytes) const;
  /// Sets memory from `allocate`, and waits for that.
  void fill(void* to, std::byte value, std::int64_t bytes) const;

  /// A copy of a table in the device's memory, or null if there is no device.
  template <class T>
  std::shared_ptr<const T> mirror(const std::vector<T>& table) const {
    return std::reinterpret_pointer_cast<const T>(upload(std::as_bytes(std::span(table))));
  }

  static std::shared_ptr<Queue> make_host_queue();
  static std::int64_t launches(const Queue& queue);

 private:
  Memory upload(std::span<const std::byte> bytes) const;

  bool started_here_ = false;
  std::unique_ptr<Device> device_;
};

}  // namespace selvage
