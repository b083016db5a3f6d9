// Looks at an array on a GPU between steps, with a thread for each short column along z.
#pragma once

#ifdef SELVAGE_BACKEND_CUDA
#include <selvage/detail/queue.hpp>

#include "scheduler/device/device.hpp"

namespace selvage {

constexpr Int3 column_foot(const Box& box, int depth, std::int64_t thread) {
  const Int3 extent = box.extent();
  const std::int64_t row = thread / extent[0];
  return box.lo + Int3{static_cast<int>(thread % extent[0]), static_cast<int>(row % extent[1]),
                       static_cast<int>(row / extent[1]) * depth};
}

/// On the bulk stream, but not through its queue, which would count it as a launch of some step.
template <class Column>
void for_each_column(Device& device, const std::string& label, const Box& box,
                     const Column& column) {
  device.native(Device::Stream::bulk);
  const Int3 columns = detail::Tiles::counts(box.extent(), {1, 1, Column::depth});
  using Policy = Kokkos::RangePolicy<Kokkos::Cuda, Kokkos::IndexType<std::int64_t>>;
  Kokkos::parallel_for(
      label, Policy(*device.queue(Device::Stream::bulk).device, 0, Box{{}, columns}.volume()),
      column);
}

}  // namespace selvage
#endif
