#include "simulation/io/field_sources.hpp"

#include "scheduler/memory/device_copy.hpp"

namespace selvage {

FieldSources::FieldSources(const Layout& layout, const Storage& storage, const Backend& backend,
                           std::int64_t step)
    : layout_(layout), storage_(storage), backend_(backend), step_(step) {
  // The rest is for a regrid or new particles, and for other ranks on the device. Under a cap, the
  // pools count on all the room.
  constexpr int share = 4;
  for (int number = 0; number < backend.device_count(); ++number) {
    const Device& device = backend.device(number);
    room_.push_back(device.has_cap() ? 0 : device.room() / share);
  }
}

FieldSource FieldSources::of(const Variable& field, const Piece& piece) {
  const int memory = layout_[piece.block].home.memory();
  const std::int64_t bytes = DeviceCopy::bytes_for(field, piece.box);
  if (memory != host && bytes <= room_[memory]) {
    Device& device = backend_.device(memory);
    if (Memory taken = device.allocate_if_room("copy of " + field.name, bytes)) {
      room_[memory] -= bytes;
      const DeviceCopy copy(storage_, device, std::move(taken), field, step_, piece);
      device.finish(Device::Stream::bulk);
      return {[copy](const Box& box, int component, void* to) { copy.read(box, component, to); },
              true};
    }
  }
  return {[&storage = storage_, &field, step = step_, block = piece.block](
              const Box& box, int component, void* to) {
            storage.read(field, step, block, box, component, to);
          },
          false};
}

}  // namespace selvage
