// Looks at an array on a GPU between steps, with a thread for each short column along z.
#pragma once

#ifdef SELVAGE_HAS_DEVICE
#include <selvage/detail/queue.hpp>

#include "scheduler/device/device.hpp"

namespace selvage {

constexpr Int3 column_foot(const Box& box, int depth, std::int64_t thread) {
  const Int3 extent = box.extent();
  const std::int64_t row = thread / extent[0];
  return box.lo + Int3{static_cast<int>(thread % extent[0]), static_cast<int>(row % extent[1]),
                       static_cast<int>(row / extent[1]) * depth};
}

/// On the bulk stream.
template <class Column>
void for_each_column(Device& device, const std::string& label, const Box& box,
                     const Column& column) {
  const Int3 columns = detail::Tiles::counts(box.extent(), {1, 1, Column::depth});
  device.queue(Device::Stream::bulk)
      .for_each_between_steps(label, Box{{}, columns}.volume(), column);
}

}  // namespace selvage
#endif
