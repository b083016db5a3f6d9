// A device in Kokkos alone, for any backend that has no tuned one. Kokkos has neither events nor
// priorities, so all streams are its default instance, and run in the order of the calls.
#include <selvage/detail/queue.hpp>

#include "scheduler/device/gpu_device.hpp"

#include <array>

#include "core/grid/box_set.hpp"
#include "scheduler/device/address_book.hpp"

namespace selvage {
namespace {

using detail::Binding;
using detail::DeviceLauncher;
using detail::DeviceSpace;

using OwnMemory = DeviceSpace::memory_space;
#if defined(SELVAGE_BACKEND_CPU)
using PinnedMemory = Kokkos::HostSpace;
#elif KOKKOS_VERSION >= 40000
using PinnedMemory = Kokkos::SharedHostPinnedSpace;
#else
#error "On a GPU, the device in Kokkos alone needs Kokkos 4 or later."
#endif

template <class Space>
Memory allocate_in(std::int64_t bytes) {
  try {
    return {static_cast<std::byte*>(Space().allocate(bytes)), [bytes](std::byte* data) {
              const auto turn = DeviceLauncher::take_turn();
              DeviceSpace().fence();  // Kernels that use it may still be running.
              Space().deallocate(data, bytes);
            }};
  } catch (const std::exception&) {
    return nullptr;
  }
}

/// The backends find out from an address where it lies, so these serve for every memory.
using Bytes = Kokkos::View<char*, OwnMemory, Kokkos::MemoryUnmanaged>;

struct Fill {
  std::byte* to;
  std::byte value;
  SELVAGE_DEVICE_FUNCTION void operator()(std::int64_t n) const { to[n] = value; }
};

/// Both arrays are in the device's memory or pinned.
template <class Scalar>
struct CopyBox {
  Binding to;
  Binding from;
  Box box;

  SELVAGE_DEVICE_FUNCTION void operator()(std::int64_t n) const {
    const Int3 extent = box.extent();
    const std::int64_t row = n / extent[0];
    const Int3 index =
        box.lo + Int3{static_cast<int>(n % extent[0]), static_cast<int>(row % extent[1]),
                      static_cast<int>(row / extent[1])};
    *to.at<Scalar>(index) = *from.at<Scalar>(index);
  }
};

/// An event is a number, which a kernel stores in pinned memory when its turn comes.
struct Announce {
  std::uint64_t* reached;
  std::uint64_t number;
  SELVAGE_DEVICE_FUNCTION void operator()(int /*thread*/) const {
#if SELVAGE_ON_GPU
    *reached = number;
#else
    std::atomic_ref(*reached).store(number, std::memory_order_release);
#endif
  }
};

class KokkosDevice final : public Device {
 public:
  KokkosDevice(std::optional<int> part, std::optional<std::int64_t> cap)
      : Device(0, cap),
        part_(part),
        reached_(std::reinterpret_pointer_cast<std::uint64_t>(
            allocate_in<PinnedMemory>(sizeof(std::uint64_t)))) {
    *reached_ = 0;
    for (Queue& each : queues_) {
      each.make_current = [] {};
      each.device.emplace();
    }
  }

  std::string name() const override {
    return (part_ ? "logical device " + std::to_string(*part_) + " of " : "") +
           ("Kokkos's " + std::string(DeviceSpace::name()) + " device");
  }
  bool is_emulated() const override { return false; }
  Queue& queue(Stream stream) override { return queues_[static_cast<int>(stream)]; }

 private:
  struct Marker {
    bool is_timed = false;
    std::atomic<std::uint64_t> number = 0;
    std::atomic<double> time = 0;  ///< When it was reached if it is timed, and else recorded.
  };
  static Marker& marker(const Event& event) { return *static_cast<Marker*>(event.get()); }

  void make_current() const override {}
  void* native_stream(Stream /*stream*/) override { return detail::native_stream_of(space_); }

  void copy_bytes(Stream /*stream*/, void* to, const void* from, std::int64_t bytes) override {
    const auto turn = DeviceLauncher::take_turn();
    const auto view = [bytes](const void* data) {
      return Bytes(static_cast<char*>(const_cast<void*>(data)), bytes);
    };
    Kokkos::deep_copy(DeviceSpace(), view(to), view(from));
  }
  void fill_bytes(Stream stream, void* to, std::byte value, std::int64_t bytes) override {
    queue(stream).for_each_between_steps("fill", bytes, Fill{static_cast<std::byte*>(to), value});
  }
  void copy_rows(Stream stream, const Binding& to, const Binding& from, const Box& box,
                 int scalar_bytes) override {
    if (!is_in_reach(to) || !is_in_reach(from)) {
      for_each_index(box.sliced(0, box.lo[0], box.lo[0] + 1), [&](Int3 row) {
        copy_bytes(stream, static_cast<std::byte*>(to.data) + to.offset(row) * scalar_bytes,
                   static_cast<std::byte*>(from.data) + from.offset(row) * scalar_bytes,
                   std::int64_t{box.extent()[0]} * scalar_bytes);
      });
    } else if (scalar_bytes == sizeof(std::uint64_t)) {
      queue(stream).for_each_between_steps("copy", box.volume(),
                                           CopyBox<std::uint64_t>{to, from, box});
    } else {
      queue(stream).for_each_between_steps("copy", box.volume(),
                                           CopyBox<std::uint32_t>{to, from, box});
    }
  }

  Event new_event(bool timed) override {
    const auto event = std::make_shared<Marker>();
    event->is_timed = timed;
    return event;
  }
  void record_event(Stream stream, const Event& event) override {
    if (marker(event).is_timed) {
      synchronize(stream);
    } else {
      const std::scoped_lock lock(recording_);
      queue(stream).for_each_between_steps("event", 1, Announce{reached_.get(), ++recorded_});
      marker(event).number = recorded_;
    }
    marker(event).time = seconds_now();
  }
  void wait_for_event(Stream /*stream*/, const Event& /*event*/) override {}
  bool query_event(const Event& event) override {
    // A kernel that fails stores nothing, and only a fence reports that.
    constexpr double patience = 1;
    if (seconds_now() - marker(event).time > patience && !has_reached(event))
      synchronize(Stream::bulk);
    return has_reached(event);
  }
  bool has_reached(const Event& event) const {
    return std::atomic_ref(*reached_).load(std::memory_order_acquire) >= marker(event).number;
  }
  double event_time(const Event& event) override { return marker(event).time; }
  void synchronize(Stream /*stream*/) override {
    const auto turn = DeviceLauncher::take_turn();
    DeviceSpace().fence();
  }

  /// Kokkos cannot tell, until it has refused an allocation.
  std::int64_t query_free_bytes() const override { return is_full_ ? 0 : std::int64_t{1} << 40; }
  Memory try_allocate(std::int64_t bytes) override {
    Memory memory = allocate_in<OwnMemory>(bytes);
    is_full_ = !memory;
    return AddressBook::of_process().enter(std::move(memory), bytes, nullptr);
  }
  Memory try_allocate_pinned(std::int64_t bytes) override {
    return AddressBook::of_process().enter(allocate_in<PinnedMemory>(bytes), bytes, nullptr);
  }
  bool is_in_reach(const Binding& array) const {
    return AddressBook::of_process().is_in_reach(this, array.data);
  }

  std::optional<int> part_;
  DeviceSpace space_;
  std::array<Queue, static_cast<int>(Stream::side)> queues_;
  std::atomic<bool> is_full_ = false;
  std::shared_ptr<std::uint64_t> reached_;
  std::mutex recording_;
  std::uint64_t recorded_ = 0;
};

}  // namespace

std::vector<std::string> list_gpus() {
  int count = 1;
#if KOKKOS_VERSION >= 40300
  if (DeviceLauncher::has_wide_teams) count = Kokkos::num_devices();
#endif
  if (count < 1)
    throw std::runtime_error("Kokkos finds no GPU. Check the driver, or use the cpu preset.");
  std::vector<std::string> names;
  names.reserve(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) names.push_back(std::to_string(ordinal));
  return names;
}

// Kokkos takes its one GPU when it starts.
void make_gpu_current(int /*ordinal*/) {}
void widen_hardware_queues() {}

std::unique_ptr<Device> make_gpu_device(int /*ordinal*/, std::optional<int> part,
                                        std::optional<std::int64_t> cap) {
  return std::make_unique<KokkosDevice>(part, cap);
}

}  // namespace selvage
