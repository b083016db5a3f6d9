#include "scheduler/device/device.hpp"

#include <selvage/detail/queue.hpp>
#include <selvage/patch.hpp>

#include "core/util/text.hpp"

namespace selvage {
namespace {

using DeviceMemory = Kokkos::DefaultExecutionSpace::memory_space;

std::string size_text(std::int64_t bytes) { return format_bytes(static_cast<double>(bytes)); }

}  // namespace

void detail::make_current(Queue& queue) { queue.make_current(); }

Memory labelled(Memory memory, const char* space, const std::string& label, std::int64_t bytes,
                std::function<void()> released) {
  const auto handle = Kokkos::Tools::make_space_handle(space);
  std::byte* data = memory.get();
  Kokkos::Tools::allocateData(handle, label, data, bytes);
  return {data, [=, memory = std::move(memory), released = std::move(released)](std::byte*) {
            Kokkos::Tools::deallocateData(handle, label, data, bytes);
            if (released) released();
          }};
}

Device::Device(int side_streams, std::optional<std::int64_t> cap)
    : side_streams_(side_streams),
      cap_(cap),
      pinned_memory_(std::make_shared<MemoryCache>(
          [this](std::int64_t bytes) { return try_allocate_pinned(bytes); })) {
  const MemoryCache::Source source = [this](std::int64_t bytes) { return try_allocate(bytes); };
  own_memory_ = cap ? std::make_shared<MemoryCache>(source, *cap / 64)
                    : std::make_shared<MemoryCache>(source);
}

Device::Stream Device::side_stream(int patch) const {
  if (side_streams_ == 0) return Stream::bulk;
  return static_cast<Stream>(static_cast<int>(Stream::side) + patch % side_streams_);
}

std::int64_t Device::free_bytes() const {
  make_current();
  return query_free_bytes() + own_memory_->spare_bytes();
}

std::int64_t Device::room() const {
  return cap_ ? std::min(*cap_ - used_, free_bytes()) : free_bytes();
}

Memory Device::allocate(const std::string& label, std::int64_t bytes) {
  if (Memory memory = allocate_if_room(label, bytes)) return memory;
  throw std::runtime_error(
      name() + " has no room for '" + label + "': it needs " + size_text(bytes) + ", " +
      size_text(used_) + " are in use and " + size_text(room()) + " are left" +
      (cap_ && used_ + bytes > *cap_
           ? " within --device-memory. Raise that limit."
           : ". Give --device-memory a size that it has, and the rest is streamed through "
             "it; or use more devices."));
}

Memory Device::allocate_if_room(const std::string& label, std::int64_t bytes) {
  make_current();
  Memory memory = cap_ && used_ + bytes > *cap_ ? nullptr : own_memory_->take(bytes);
  if (!memory) return nullptr;
  peak_ = std::max(peak_.load(), used_ += bytes);
  return labelled(std::move(memory), is_emulated() ? "Emulated" : DeviceMemory::name(), label,
                  bytes, [this, bytes] { used_ -= bytes; });
}

void Device::trim() {
  own_memory_->trim();
  pinned_memory_->trim();
}

Memory Device::allocate_pinned(const std::string& label, std::int64_t bytes) {
  make_current();
  Memory memory = pinned_memory_->take(bytes);
  if (!memory) {
    throw std::runtime_error(size_text(bytes) + " of host memory cannot be pinned for '" + label +
                             "'. Use a smaller grid, or more nodes.");
  }
  const std::string space =
      is_emulated() ? "Host" : DeviceMemory::name() + std::string("HostPinned");
  return labelled(std::move(memory), space.c_str(), label, bytes);
}

void* Device::native(Stream stream) {
  make_current();
  return native_stream(stream);
}

void Device::copy(Stream stream, void* to, const void* from, std::int64_t bytes) {
  make_current();
  copy_bytes(stream, to, from, bytes);
}

void Device::fill(Stream stream, void* to, std::byte value, std::int64_t bytes) {
  make_current();
  fill_bytes(stream, to, value, bytes);
}

void Device::copy_box(Stream stream, const detail::Binding& to, const detail::Binding& from,
                      const Box& box, int scalar_bytes) {
  copied_bytes_ += box.volume() * scalar_bytes;
  make_current();
  copy_rows(stream, to, from, box, scalar_bytes);
}

void Device::finish(Stream stream) {
  ++waits_;
  make_current();
  synchronize(stream);
}

void Device::call(Stream stream, std::function<void(void*)> work) {
  ++queue(stream).launches;
  make_current();
  run_call(stream, std::move(work));
}

Device::Event Device::create_event(bool timed) {
  make_current();
  return new_event(timed);
}

void Device::record(Stream stream, const Event& event) {
  make_current();
  record_event(stream, event);
}

void Device::wait(Stream stream, const Event& event) {
  make_current();
  wait_for_event(stream, event);
}

bool Device::reached(const Event& event) {
  make_current();
  return query_event(event);
}

double Device::time_of(const Event& event) {
  make_current();
  return event_time(event);
}

Device::Recording Device::capture(const std::function<void()>& work) {
  const std::scoped_lock lock(capturing_);
  make_current();
  Recording recording{capture_graph(work)};
  recording.launches = queue(Stream::capture).launches.exchange(0);
  return recording;
}

void Device::replay(Stream stream, const Recording& recording) {
  make_current();
  launch_graph(stream, recording.graph);
  queue(stream).launches += recording.launches;
  ++replays_;
}

std::shared_ptr<void> Device::capture_graph(const std::function<void()>& /*work*/) {
  throw std::logic_error(name() + " cannot record launches");
}

void Device::launch_graph(Stream /*stream*/, const std::shared_ptr<void>& /*graph*/) {
  throw std::logic_error(name() + " cannot replay launches");
}

Device::Tally Device::tally() {
  Tally tally{
      0,      replays_, copied_bytes_, own_memory_->allocations() + pinned_memory_->allocations(),
      waits_, peak_};
  for (int stream = 0; stream < stream_count(); ++stream) {
    tally.launches += queue(static_cast<Stream>(stream)).launches;
  }
  return tally;
}

}  // namespace selvage
