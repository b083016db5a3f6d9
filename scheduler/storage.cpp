#include "storage.hpp"

#include <cstring>

namespace selvage {
namespace {

using detail::Binding;

constexpr std::int64_t array_alignment = 256;
/// Arrays that start at equal offsets in their pages compete for the same cache sets.
constexpr std::int64_t slot_stagger = 37 * array_alignment;
constexpr int staggers = 16;

std::int64_t round_up(std::int64_t number, std::int64_t step) {
  return (number + step - 1) / step * step;
}

void* advanced(void* data, std::int64_t bytes) { return static_cast<std::byte*>(data) + bytes; }

/// How one slot lies in memory on one block. The block's first cell starts a cache line, and so
/// does that of every row, unless rows are so short that the padding would matter.
struct ArrayShape {
  ArrayShape(const Slot& slot, const Box& cells, Target::Processor processor)
      : box(cells.grown(slot.below, slot.above)) {
    int ghosts_before = slot.below[0];
    if (slot.kind == VariableKind::line) {
      box = {{box.lo[slot.line_axis], 0, 0}, {box.hi[slot.line_axis], 1, 1}};
      ghosts_before = slot.below[slot.line_axis];
    }
    const int line = (processor == Target::Processor::device ? 128 : 64) / slot.scalar_bytes;
    const int length = box.extent()[0];
    strides.row = length >= 8 * line ? static_cast<int>(round_up(length, line)) : length;
    strides.plane = std::int64_t{strides.row} * box.extent()[1];
    strides.component = round_up(strides.plane * box.extent()[2], line);
    lead_bytes = (round_up(ghosts_before, line) - ghosts_before) * slot.scalar_bytes;
    bytes = round_up(lead_bytes + strides.component * slot.components * slot.scalar_bytes,
                     array_alignment);
  }

  Box box;
  Binding strides;
  std::int64_t lead_bytes;
  std::int64_t bytes;
};

std::int64_t slot_bytes(const Slot& slot, const Layout& layout, const std::vector<int>& blocks,
                        Target::Processor processor) {
  std::int64_t bytes = 0;
  if (slot.kind == VariableKind::reduction) return bytes;
  for (const int block : blocks) bytes += ArrayShape(slot, layout[block].cells, processor).bytes;
  return bytes;
}

}  // namespace

Binding packed(void* data, const Box& box) {
  const Int3 extent = box.extent();
  return {.data = data,
          .plane = std::int64_t{extent[0]} * extent[1],
          .row = extent[0],
          .origin = box.lo};
}

std::int64_t Storage::bytes_needed(const Program& program, const Layout& layout, int rank,
                                   Target::Processor processor) {
  const std::vector<int> blocks = layout.owned_by(rank);
  std::int64_t bytes = 0;
  for (const Slot& slot : program.slots) bytes += slot_bytes(slot, layout, blocks, processor);
  return bytes;
}

Storage::Storage(const Program& program, const Layout& layout, int rank, const Backend& backend,
                 bool poison)
    : program_(&program), backend_(&backend), arrays_(program.slots.size()) {
  const std::vector<int> blocks = layout.owned_by(rank);
  for (int index = 0; index < std::ssize(program.slots); ++index) {
    const Slot& slot = program.slots[index];
    if (slot.kind == VariableKind::reduction) allocate_reduction(index);
    const std::int64_t bytes = slot_bytes(slot, layout, blocks, backend.processor());
    if (bytes == 0) continue;
    const std::int64_t stagger = index % staggers * slot_stagger;
    std::size_t room = bytes + stagger + array_alignment;
    void* next =
        memory_.emplace_back(backend.allocate(slot.name, static_cast<std::int64_t>(room))).get();
    next = advanced(std::align(array_alignment, bytes + stagger, next, room), stagger);
    if (poison) backend.fill(next, std::byte{0xff}, bytes);
    for (const int block : blocks) {
      const ArrayShape shape(slot, layout[block].cells, backend.processor());
      Binding binding = shape.strides;
      binding.data = advanced(next, shape.lead_bytes);
      binding.origin = shape.box.lo;
      arrays_[index][block] = binding;
      next = advanced(next, shape.bytes);
    }
  }
}

void Storage::allocate_reduction(int slot) {
  const Slot& info = program_->slots[slot];
  const int replicas = backend_->device() != nullptr ? detail::device_replicas : 1;
  const std::int64_t words = std::int64_t{replicas} * info.components * detail::accumulator_words;
  const std::int64_t bytes = (words + info.components) * std::int64_t{sizeof(detail::Word)};

  std::byte* on_host = memory_.emplace_back(backend_->allocate_shared(info.name, bytes)).get();
  std::memset(on_host, 0, bytes);
  std::byte* for_kernels = on_host;
  if (backend_->device() != nullptr) {
    for_kernels = memory_.emplace_back(backend_->allocate(info.name, bytes)).get();
    backend_->fill(for_kernels, std::byte{0}, bytes);
  }
  const std::int64_t partial_bytes = words * std::int64_t{sizeof(detail::Word)};
  reduced_[slot] = {replicas,
                    reinterpret_cast<detail::Word*>(for_kernels),
                    reinterpret_cast<detail::Word*>(on_host),
                    reinterpret_cast<double*>(for_kernels + partial_bytes),
                    reinterpret_cast<double*>(on_host + partial_bytes),
                    partial_bytes};
}

Binding Storage::array(int slot, int block, int component) const {
  Binding binding = array(slot, block);
  binding.data =
      advanced(binding.data, component * binding.component * program_->slots[slot].scalar_bytes);
  return binding;
}

void Storage::read(const Variable& variable, std::int64_t step, int block, const Box& box,
                   int component, void* to) const {
  const Binding from = array(variable.slot_at(step), block, component);
  if (Device* device = backend_->device()) {
    device->fetch(Device::Stream::bulk, to, from, box, bytes_of(variable.scalar));
    device->finish(Device::Stream::bulk);
    return;
  }
  const detail::Copy copy{
      .box = box, .from = from, .to = packed(to, box), .scalar = variable.scalar};
  detail::run_copies({&copy, 1}, box);
}

}  // namespace selvage
