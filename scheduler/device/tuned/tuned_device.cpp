// The device of CUDA and of HIP, which differ only in names.
#include <selvage/detail/queue.hpp>

#include "scheduler/device/gpu_device.hpp"

#include <cstdlib>
#include <deque>

namespace selvage {
namespace {

/// A GPU has so many hardware queues.
constexpr int hardware_queues = 32;

namespace gpu = detail::gpu;
using gpu::check;

/// Where nothing could be done about a failure.
void ignore(gpu::Status /*status*/) {}

std::string bus_address(int ordinal) {
  std::array<char, 32> bus{};
  check(SELVAGE_GPU(DeviceGetPCIBusId)(bus.data(), bus.size(), ordinal));
  return bus.data();
}

/// Lets copies go straight between this GPU and those that the process already uses.
void enable_peers(int ordinal) {
  static std::vector<int> in_use;
  if (std::count(in_use.begin(), in_use.end(), ordinal) > 0) return;
  for (const int other : in_use) {
    for (const auto& [from, to] : {std::pair(ordinal, other), std::pair(other, ordinal)}) {
      check(SELVAGE_GPU(SetDevice)(from));
      // Where it is refused, the driver stages the copies itself.
      if (SELVAGE_GPU(DeviceEnablePeerAccess)(to, 0) != SELVAGE_GPU(Success))
        ignore(SELVAGE_GPU(GetLastError)());
    }
  }
  in_use.push_back(ordinal);
}

class TunedDevice final : public Device {
 public:
  TunedDevice(int ordinal, std::optional<int> part, std::optional<std::int64_t> cap)
      : Device(hardware_queues, cap), ordinal_(ordinal), part_(part) {
    enable_peers(ordinal);
    make_current();
    int least = 0;
    int greatest = 0;
    check(SELVAGE_GPU(DeviceGetStreamPriorityRange)(&least, &greatest));
    check(gpu::restore_caches());
    for (int index = 0; index < stream_count(); ++index) {
      const auto role = static_cast<Stream>(index);
      gpu::Stream stream = nullptr;
      check(SELVAGE_GPU(StreamCreateWithPriority)(&stream, SELVAGE_GPU(StreamNonBlocking),
                                                  role == Stream::urgent ? greatest : least));
      queues_.emplace_back().make_current = [this] { make_current(); };
      queues_.back().device.emplace(stream, role == Stream::capture);
    }
    check(SELVAGE_GPU(StreamCreateWithFlags)(&clock_stream_, SELVAGE_GPU(StreamNonBlocking)));
    anchor_ = create_event(true);
    next_anchor_ = create_event(true);
    check(SELVAGE_GPU(EventRecord)(handle(anchor_), clock_stream_));
    check(SELVAGE_GPU(EventSynchronize)(handle(anchor_)));
    anchor_time_ = seconds_now();
  }

  ~TunedDevice() override {
    ignore(SELVAGE_GPU(SetDevice)(ordinal_));
    for (Queue& each : queues_) ignore(SELVAGE_GPU(StreamDestroy)(each.device->stream()));
    ignore(SELVAGE_GPU(StreamDestroy)(clock_stream_));
  }

  std::string name() const override {
    gpu::Properties properties{};
    check(SELVAGE_GPU(GetDeviceProperties)(&properties, ordinal_));
    return (part_ ? "logical device " + std::to_string(*part_) + " of " : "") + properties.name +
           " at " + bus_address(ordinal_);
  }
  bool is_emulated() const override { return false; }
  bool can_replay() const override { return true; }

  Queue& queue(Stream stream) override { return queues_[static_cast<int>(stream)]; }
  void* native_stream(Stream stream) override { return stream_of(stream); }

  void copy_bytes(Stream stream, void* to, const void* from, std::int64_t bytes) override {
    check(SELVAGE_GPU(MemcpyAsync)(to, from, bytes, SELVAGE_GPU(MemcpyDefault), stream_of(stream)));
  }
  void fill_bytes(Stream stream, void* to, std::byte value, std::int64_t bytes) override {
    check(SELVAGE_GPU(MemsetAsync)(to, static_cast<int>(value), bytes, stream_of(stream)));
  }

  Event new_event(bool timed) override {
    SELVAGE_GPU(Event_t) event = nullptr;
    check(SELVAGE_GPU(EventCreateWithFlags)(
        &event, timed ? SELVAGE_GPU(EventDefault) : SELVAGE_GPU(EventDisableTiming)));
    return {event, releaser(SELVAGE_GPU(EventDestroy))};
  }
  void record_event(Stream stream, const Event& event) override {
    // Launches are not checked, and one that was refused would pass for finished.
    if (const gpu::Status last = SELVAGE_GPU(GetLastError)(); last != SELVAGE_GPU(ErrorNotReady))
      check(last);
    check(SELVAGE_GPU(EventRecord)(handle(event), stream_of(stream)));
  }
  void wait_for_event(Stream stream, const Event& event) override {
    check(SELVAGE_GPU(StreamWaitEvent)(stream_of(stream), handle(event)));
  }
  bool query_event(const Event& event) override {
    const gpu::Status status = SELVAGE_GPU(EventQuery)(handle(event));
    if (status == SELVAGE_GPU(ErrorNotReady)) return false;
    check(status);
    return true;
  }

  /// Events give differences in single precision, so they are taken from an anchor that moves on.
  double event_time(const Event& event) override {
    constexpr double longest_span = 0.5;
    const std::scoped_lock lock(clock_mutex_);
    if (anchor_is_moving_ && reached(next_anchor_)) {
      anchor_time_ += since_anchor(next_anchor_);
      std::swap(anchor_, next_anchor_);
      anchor_is_moving_ = false;
    }
    const double seconds = since_anchor(event);
    if (seconds > longest_span && !anchor_is_moving_) {
      check(SELVAGE_GPU(EventRecord)(handle(next_anchor_), clock_stream_));
      anchor_is_moving_ = true;
    }
    return anchor_time_ + seconds;
  }

 private:
  static SELVAGE_GPU(Event_t) handle(const Event& event) {
    return static_cast<SELVAGE_GPU(Event_t)>(event.get());
  }
  void make_current() const override { check(SELVAGE_GPU(SetDevice)(ordinal_)); }
  gpu::Stream stream_of(Stream stream) { return queue(stream).device->stream(); }

  /// Whichever thread drops the last owner would otherwise open a context on GPU 0.
  template <class Handle>
  std::function<void(Handle)> releaser(gpu::Status (*release)(Handle)) const {
    return [ordinal = ordinal_, release](Handle handle) {
      ignore(SELVAGE_GPU(SetDevice)(ordinal));
      ignore(release(handle));
    };
  }

  double since_anchor(const Event& event) const {
    float milliseconds = 0;
    check(SELVAGE_GPU(EventElapsedTime)(&milliseconds, handle(anchor_), handle(event)));
    return milliseconds * 1e-3;
  }

  std::int64_t query_free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(SELVAGE_GPU(MemGetInfo)(&free, &total));
    return static_cast<std::int64_t>(free);
  }

  Memory adopt(gpu::Status status, void* data, gpu::Status (*release)(void*)) const {
    if (status == SELVAGE_GPU(ErrorMemoryAllocation)) {
      ignore(SELVAGE_GPU(GetLastError)());
      return nullptr;
    }
    check(status);
    return {static_cast<std::byte*>(data), releaser(release)};
  }
  // Kokkos 4 allocates from stream-ordered pools, which some MPI libraries cannot send from.
  Memory try_allocate(std::int64_t bytes) override {
    void* data = nullptr;
    const gpu::Status status = SELVAGE_GPU(Malloc)(&data, bytes);
    return adopt(status, data, SELVAGE_GPU(Free));
  }
  Memory try_allocate_pinned(std::int64_t bytes) override {
    void* data = nullptr;
    const gpu::Status status = gpu::allocate_pinned(&data, bytes);
    return adopt(status, data, gpu::free_pinned);
  }

  void copy_rows(Stream stream, const detail::Binding& to, const detail::Binding& from,
                 const Box& box, int scalar_bytes) override {
    const std::size_t size = scalar_bytes;
    const auto pitched = [&](const detail::Binding& array) {
      void* first = static_cast<std::byte*>(array.data) + array.offset(box.lo) * scalar_bytes;
      return SELVAGE_GPU(PitchedPtr){first, array.row * size, static_cast<std::size_t>(array.row),
                                     static_cast<std::size_t>(array.plane / array.row)};
    };
    SELVAGE_GPU(Memcpy3DParms) copy{};
    copy.srcPtr = pitched(from);
    copy.dstPtr = pitched(to);
    copy.extent = {box.extent()[0] * size, static_cast<std::size_t>(box.extent()[1]),
                   static_cast<std::size_t>(box.extent()[2])};
    copy.kind = SELVAGE_GPU(MemcpyDefault);
    check(SELVAGE_GPU(Memcpy3DAsync)(&copy, stream_of(stream)));
  }
  void synchronize(Stream stream) override {
    check(SELVAGE_GPU(StreamSynchronize)(stream_of(stream)));
  }

  std::shared_ptr<void> capture_graph(const std::function<void()>& work) override {
    // Relaxed, since other threads go on launching and polling on the other streams.
    check(SELVAGE_GPU(StreamBeginCapture)(stream_of(Stream::capture),
                                          SELVAGE_GPU(StreamCaptureModeRelaxed)));
    work();
    make_current();
    const gpu::Stream stream = stream_of(Stream::capture);
    check(SELVAGE_GPU(GetLastError)());
    SELVAGE_GPU(Graph_t) graph = nullptr;
    check(SELVAGE_GPU(StreamEndCapture)(stream, &graph));
    const std::shared_ptr<void> owner(graph, releaser(SELVAGE_GPU(GraphDestroy)));
    SELVAGE_GPU(GraphExec_t) executable = nullptr;
    check(SELVAGE_GPU(GraphInstantiateWithFlags)(&executable, graph, 0));
    std::shared_ptr<void> result(executable, releaser(SELVAGE_GPU(GraphExecDestroy)));
    check(SELVAGE_GPU(GraphUpload)(executable, stream));
    return result;
  }
  void launch_graph(Stream stream, const std::shared_ptr<void>& graph) override {
    check(SELVAGE_GPU(GraphLaunch)(static_cast<SELVAGE_GPU(GraphExec_t)>(graph.get()),
                                   stream_of(stream)));
  }

  int ordinal_;
  std::optional<int> part_;
  std::deque<Queue> queues_;

  std::mutex clock_mutex_;
  gpu::Stream clock_stream_ = nullptr;
  Event anchor_;
  Event next_anchor_;
  double anchor_time_ = 0;
  bool anchor_is_moving_ = false;
};

}  // namespace

std::vector<std::string> list_gpus() {
  int count = 0;
  const gpu::Status status = SELVAGE_GPU(GetDeviceCount)(&count);
  if (status != SELVAGE_GPU(Success) || count == 0) {
    throw std::runtime_error(std::string("this is a ") + gpu::vendor +
                             " build, but no GPU is usable (" +
                             SELVAGE_GPU(GetErrorString)(status) + "). Check the driver and " +
                             gpu::visibility_variable + ", or use the cpu preset.");
  }
  std::vector<std::string> addresses;
  for (int ordinal = 0; ordinal < count; ++ordinal) addresses.push_back(bus_address(ordinal));
  return addresses;
}

void make_gpu_current(int ordinal) { check(SELVAGE_GPU(SetDevice)(ordinal)); }

void widen_hardware_queues() {
  setenv(gpu::queues_variable, std::to_string(hardware_queues).c_str(), 0);
}

std::unique_ptr<Device> make_gpu_device(int ordinal, std::optional<int> part,
                                        std::optional<std::int64_t> cap) {
  return std::make_unique<TunedDevice>(ordinal, part, cap);
}

}  // namespace selvage
