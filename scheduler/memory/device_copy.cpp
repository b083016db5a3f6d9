#include "scheduler/memory/device_copy.hpp"

namespace selvage {

DeviceCopy::DeviceCopy(const Storage& storage, Device& device, Memory memory, const Variable& field,
                       std::int64_t step, const Piece& piece)
    : device_(&device),
      memory_(std::move(memory)),
      box_(piece.box),
      scalar_bytes_(bytes_of(field.scalar)) {
  for (int component = 0; component < field.components; ++component) {
    device.copy_box(Device::Stream::bulk, array(component),
                    storage.array(field.slot_at(step), piece.block, component), box_,
                    scalar_bytes_);
  }
}

detail::Binding DeviceCopy::array(int component) const {
  return packed(memory_.get() + component * box_.volume() * scalar_bytes_, box_);
}

void DeviceCopy::read(const Box& box, int component, void* to) const {
  device_->copy_box(Device::Stream::output, packed(to, box), array(component), box, scalar_bytes_);
  device_->finish(Device::Stream::output);
}

}  // namespace selvage
