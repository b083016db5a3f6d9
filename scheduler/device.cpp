#include "device.hpp"

#include <selvage/detail/queue.hpp>

#include "text.hpp"

namespace selvage {
namespace {

std::string size_text(std::int64_t bytes) { return format_bytes(static_cast<double>(bytes)); }

/// Shows an allocation to Kokkos Tools, and calls `released` when it goes.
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

}  // namespace

Device::Stream Device::side_stream(int patch) {
  if (side_streams_ == 0) return Stream::bulk;
  const auto stream = static_cast<Stream>(static_cast<int>(Stream::side) + patch % side_streams_);
  open(stream);
  return stream;
}

std::int64_t Device::room() const {
  return cap_ ? std::min(*cap_ - used_, free_bytes()) : free_bytes();
}

Memory Device::allocate(const std::string& label, std::int64_t bytes) {
  const bool over_cap = cap_ && used_ + bytes > *cap_;
  Memory memory = over_cap ? nullptr : try_allocate(bytes);
  if (!memory) {
    throw std::runtime_error(
        name() + " has no room for '" + label + "': it needs " + size_text(bytes) + ", " +
        size_text(used_) + " are in use and " + size_text(room()) + " are left" +
        (over_cap ? " within --device-memory. Raise that limit."
                  : ". Give --device-memory a size that it has, and the rest is streamed through "
                    "it; or use more devices."));
  }
  ++allocations_;
  peak_ = std::max(peak_.load(), used_ += bytes);
  return labelled(std::move(memory), is_emulated() ? "Emulated" : "Cuda", label, bytes,
                  [this, bytes] { used_ -= bytes; });
}

Memory Device::allocate_pinned(const std::string& label, std::int64_t bytes) {
  Memory memory = try_allocate_pinned(bytes);
  if (!memory) {
    throw std::runtime_error(size_text(bytes) + " of host memory cannot be pinned for '" + label +
                             "'. Use a smaller grid, or more nodes.");
  }
  ++allocations_;
  return labelled(std::move(memory), is_emulated() ? "Host" : "CudaHostPinned", label, bytes, {});
}

void Device::copy_box(Stream stream, const detail::Binding& to, const detail::Binding& from,
                      const Box& box, int scalar_bytes) {
  copied_bytes_ += box.volume() * scalar_bytes;
  copy_rows(stream, to, from, box, scalar_bytes);
}

void Device::finish(Stream stream) {
  ++waits_;
  synchronize(stream);
}

void Device::call(Stream stream, std::function<void(void*)> work) {
  ++queue(stream).launches;
  run_call(stream, std::move(work));
}

Device::Recording Device::capture(const std::function<void()>& work) {
  const std::scoped_lock lock(capturing_);
  Recording recording{capture_graph(work)};
  recording.launches = queue(Stream::capture).launches.exchange(0);
  return recording;
}

void Device::replay(Stream stream, const Recording& recording) {
  launch_graph(stream, recording.graph);
  queue(stream).launches += recording.launches;
  ++replays_;
}

Device::Tally Device::tally() {
  Tally tally{0, replays_, copied_bytes_, allocations_, waits_, peak_};
  for (int stream = 0; stream < stream_count(); ++stream) {
    tally.launches += queue(static_cast<Stream>(stream)).launches;
  }
  return tally;
}

}  // namespace selvage
