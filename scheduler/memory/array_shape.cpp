#include "scheduler/memory/array_shape.hpp"

namespace selvage {
namespace {

std::int64_t round_up(std::int64_t number, std::int64_t step) {
  return (number + step - 1) / step * step;
}

/// The number of values to which rows are aligned. A GPU streams the many arrays of a vector field
/// a few per cent faster from pairs of cache lines.
int line_of(const Slot& slot, int length, const Block& block) {
  if (block.home.device == host) return 64 / slot.scalar_bytes;
  const int line = 128 / slot.scalar_bytes;
  return slot.components > 1 && length >= 16 * line ? 2 * line : line;
}

}  // namespace

ArrayShape::ArrayShape(const Slot& slot, const Box& box, const Block& block) {
  const Box cells =
      (slot.window ? slot.window->map : slot.coarsening.value_or(LevelMap{}))(block.cells);
  const int first_cell = cells.lo[slot.kind == VariableKind::line ? slot.line_axis : 0];
  const int length = box.extent()[0];
  const int line = line_of(slot, length, block);
  unbound_.origin = box.lo;
  unbound_.components = slot.components;
  // A GPU's threads load 16 bytes at a time.
  const int pack = block.home.device != host && length >= 16 ? 16 / slot.scalar_bytes : 1;
  unbound_.row = static_cast<int>(round_up(length, length >= 8 * line ? line : pack));
  unbound_.plane = std::int64_t{unbound_.row} * box.extent()[1];
  unbound_.component = round_up(unbound_.plane * box.extent()[2], line);
  lead_bytes_ = std::int64_t{(box.lo[0] - first_cell) & (line - 1)} * slot.scalar_bytes;
  bytes_ =
      round_up(lead_bytes_ + unbound_.component * slot.components * slot.scalar_bytes, alignment);
}

detail::Binding ArrayShape::bind(std::byte* memory) const {
  detail::Binding binding = unbound_;
  binding.data = memory + lead_bytes_;
  return binding;
}

detail::Binding packed(void* data, const Box& box) {
  const Int3 extent = box.extent();
  return {.data = data,
          .plane = std::int64_t{extent[0]} * extent[1],
          .component = box.volume(),
          .row = extent[0],
          .origin = box.lo};
}

detail::Binding one_component(detail::Binding array, const Slot& slot, int component) {
  array.data =
      static_cast<std::byte*>(array.data) + component * array.component * slot.scalar_bytes;
  return array;
}

}  // namespace selvage
