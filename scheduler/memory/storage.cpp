#include "scheduler/memory/storage.hpp"

#include <selvage/table_axis.hpp>

#include <cstring>

#include "core/grid/coarse_blocks.hpp"
#include "taskgraph/model/parameters.hpp"

namespace selvage {
namespace {

/// Large arrays that start at equal offsets in their pages compete for the same sets of a core's
/// cache.
std::int64_t gap_after(std::int64_t bytes, const Block& block) {
  constexpr std::int64_t large = std::int64_t{1} << 18;
  constexpr std::int64_t page = 4096;
  if (block.home.device != host || bytes < large) return 0;
  return (-bytes & (page - 1)) + 37 * ArrayShape::alignment;
}

ArrayShape shape_on(const Slot& slot, const Block& block) {
  return {slot, slot.stored_around(block.stored_cells()), block};
}

Block coarsened(Block block, const Hierarchy& levels, int level) {
  if (level == 0) return block;
  const int finer = levels.finer_than(level);
  block.cells = levels.map(finer, level)(coarsened(block, levels, finer).cells);
  return block;
}

/// Any home may get one of the blocks into which a level is gathered.
std::int64_t gathered_bytes(const Slot& slot, const Hierarchy& levels, Block block) {
  const Box& all = levels[slot.level].grid().cells;
  block.cells = all & Box{all.lo, all.lo + Int3::filled(gathered_block_side)};
  return shape_on(slot, block).bytes();
}

std::int64_t partial_bytes(const Slot& slot, int shards) {
  return std::int64_t{shards} * slot.components * detail::accumulator_words *
         std::int64_t{sizeof(detail::Word)};
}

std::int64_t result_bytes(const Slot& slot) {
  return 2 * std::int64_t{sizeof(double)} * slot.components;
}

int shards_on(bool is_gpu) { return is_gpu ? detail::device_shards : 1; }

ArrayShape shape_of_replica(const Program& program, int replica, int device) {
  const Variable& field = program.variables[program.replicas[replica]];
  const Block level{0, {}, program.level->grid().cells, 0, {device}};
  return {program.slots[field.slot], field.points->all().bounds(), level};
}

/// A device that streams needs all its room for that, and reads replicas from the host's memory.
bool streams(const Layout& layout, int rank, int device) {
  const std::vector<int> blocks = layout.owned_by(rank);
  return std::any_of(blocks.begin(), blocks.end(),
                     [&](int block) { return layout[block].home == Home{device, true}; });
}

}  // namespace

std::int64_t Storage::replica_bytes(const Program& program, const Layout& layout, int rank,
                                    int devices, std::optional<int> memory) {
  std::int64_t bytes = 0;
  for (int replica = 0; replica < std::ssize(program.replicas); ++replica) {
    for (const int device : memories_of_replica(program, replica, layout, rank, devices)) {
      if (memory && *memory != (streams(layout, rank, device) ? host : device)) continue;
      bytes += shape_of_replica(program, replica, device).bytes();
    }
  }
  return bytes;
}

std::int64_t Storage::field_bytes(const Program& program, std::span<const Block> blocks) {
  std::int64_t bytes = 0;
  for (const Slot& slot : program.slots) {
    if (!slot.is_on_the_grid()) continue;
    const bool is_coarsened = program.levels->is_coarsened(slot.level);
    for (const Block& block : blocks) {
      if (block.level != (is_coarsened ? 0 : slot.level)) continue;
      bytes += shape_on(slot, is_coarsened ? coarsened(block, *program.levels, slot.level) : block)
                   .bytes();
    }
    if (is_coarsened && !blocks.empty() && blocks[0].level == 0)
      bytes += gathered_bytes(slot, *program.levels, blocks[0]);
  }
  return bytes;
}

std::int64_t Storage::field_bytes(const Program& program, const Layout& layout,
                                  std::span<const int> blocks) {
  std::int64_t bytes = 0;
  for (int slot = 0; slot < std::ssize(program.slots); ++slot) {
    for (const int block : blocks) {
      if (!program.has_array(slot, layout, block)) continue;
      bytes += shape_on(program.slots[slot], layout[block]).bytes();
    }
  }
  return bytes;
}

std::int64_t Storage::reduction_bytes(const Program& program, bool emulated) {
  std::int64_t bytes = 0;
  for (const Slot& slot : program.slots) {
    if (slot.kind != VariableKind::reduction) continue;
    bytes += partial_bytes(slot, shards_on(!emulated)) + result_bytes(slot);
  }
  return bytes;
}

std::int64_t Storage::table_bytes(const Program& program) {
  std::int64_t bytes = 0;
  for (const detail::PackedTable* table : tables_of(program)) bytes += std::ssize(table->bytes());
  return bytes;
}

Storage::Storage(const Program& program, const Layout& layout, int rank, const Backend& backend,
                 bool poison)
    : program_(&program),
      layout_(&layout),
      backend_(&backend),
      rank_(rank),
      poisons_(poison),
      versions_(program.levels->size()),
      slots_(program.levels->size()),
      places_(program.slots.size()),
      replicas_(program.replicas.size()),
      reduced_(program.slots.size()) {
  number_slots();
  for (int slot = 0; slot < std::ssize(program.slots); ++slot) {
    if (program.slots[slot].kind != VariableKind::reduction) continue;
    for (int device = host; device < backend.device_count(); ++device) {
      reduced_[slot].push_back(allocate_reduction(program.slots[slot], device));
    }
  }
  for (const detail::PackedTable* each : tables_of(program)) copy_to_devices(*each);
  allocate();  // Replicas take a device's room only if any is left.
}

void Storage::release() {
  of_replicas_.clear();
  of_blocks_.clear();
  particles_.reset();
}

void Storage::allocate(const Lasting& lasting) {
  ++version_;
  particles_ = std::make_unique<particles::Store>(*program_, *layout_, rank_, *backend_);
  first_arrays_.assign(layout_->size(), 0);
  arrays_.clear();
  for (const int block : layout_->on_all_levels_of(rank_)) {
    const auto kept = lasting.find(block);
    if (kept == lasting.end()) versions_[(*layout_)[block].level] = version_;
    add_block(block, kept == lasting.end() ? nullptr : &kept->second);
  }
  for (int replica = 0; replica < std::ssize(replicas_); ++replica) allocate_replica(replica);
}

/// A task may move to any device, so each gets every table.
void Storage::copy_to_devices(const detail::PackedTable& table) {
  const std::span<const std::byte> bytes = table.bytes();
  for (int index = 0; index < backend_->device_count(); ++index) {
    std::byte* copy =
        memory_.emplace_back(backend_->allocate(index, table.name(), std::ssize(bytes))).get();
    Device& device = backend_->device(index);
    device.copy(Device::Stream::bulk, copy, bytes.data(), std::ssize(bytes));
    device.finish(Device::Stream::bulk);
    tables_[&table].push_back(copy);
  }
}

detail::Binding Storage::table(const detail::PackedTable& table, int device) const {
  return table.bind(device == host ? table.bytes().data() : tables_.at(&table)[device]);
}

void Storage::allocate_replica(int replica) {
  replicas_[replica].clear();
  const std::string label = "whole " + program_->variables[program_->replicas[replica]].name;
  for (const int device :
       memories_of_replica(*program_, replica, *layout_, rank_, backend_->device_count())) {
    const ArrayShape shape = shape_of_replica(*program_, replica, device);
    Backend::NearMemory taken;
    if (device == host) {
      taken = {backend_->allocate(host, label, shape.bytes()), false};
    } else {
      taken = backend_->allocate_near(streams(*layout_, rank_, device) ? host : device, label,
                                      shape.bytes());
    }
    std::byte* start = of_replicas_.emplace_back(std::move(taken.memory)).get();
    if (poisons_)
      backend_->fill(taken.is_near ? device : host, start, std::byte{0xff}, shape.bytes());
    replicas_[replica][device] = shape.bind(start);
  }
}

void Storage::number_slots() {
  for (int slot = 0; slot < std::ssize(program_->slots); ++slot) {
    if (program_->slots[slot].kind != VariableKind::particle) continue;
    places_[slot] = static_cast<int>(slots_.front().size());
    for (int level = 0; level < program_->levels->input_levels(); ++level)
      slots_[level].push_back(slot);
  }
  for (int slot = 0; slot < std::ssize(program_->slots); ++slot) {
    if (!program_->slots[slot].is_on_the_grid()) continue;
    std::vector<int>& others = slots_[program_->slots[slot].level];
    places_[slot] = static_cast<int>(others.size());
    others.push_back(slot);
  }
}

std::vector<int> Storage::slots_on(const Layout& layout, int block) const {
  std::vector<int> slots = slots_[layout[block].level];
  std::erase_if(slots, [&](int slot) { return !program_->has_array(slot, layout, block); });
  return slots;
}

/// A block's arrays share one allocation, unless Kokkos Tools is there to be told their names.
void Storage::add_block(int block, const BlockMemory* lasting) {
  const Block& own = (*layout_)[block];
  const std::int64_t first = first_arrays_[block] = std::ssize(arrays_);
  for (const int slot : slots_[own.level]) {
    const bool is_particle = program_->slots[slot].kind == VariableKind::particle;
    arrays_.push_back(is_particle ? particles_->binding(slot, block) : detail::Binding{});
  }
  auto& [slots, memory] = of_blocks_[block];
  slots = slots_on(*layout_, block);
  const std::size_t together = Backend::has_tool() ? 1 : slots.size();
  for (std::span<const int> rest(slots); !rest.empty(); rest = rest.subspan(together)) {
    std::vector<std::pair<ArrayShape, std::int64_t>> placed;
    std::int64_t bytes = 0;
    for (const int slot : rest.first(together)) {
      const ArrayShape shape = shape_on(program_->slots[slot], own);
      placed.emplace_back(shape, bytes);
      bytes += shape.bytes() + gap_after(shape.bytes(), own);
    }
    const std::string label = together == 1 ? program_->slots[rest.front()].name : "fields";
    if (lasting != nullptr) {
      memory.push_back(lasting->memory.at(memory.size()));
    } else {
      memory.push_back(own.home.streamed ? backend_->allocate_shared(label, bytes)
                                         : backend_->allocate(own.home.device, label, bytes));
      if (poisons_) backend_->fill(own.home.memory(), memory.back().get(), std::byte{0xff}, bytes);
    }
    for (std::size_t n = 0; n < together; ++n)
      arrays_[first + places_[rest[n]]] =
          placed[n].first.bind(memory.back().get() + placed[n].second);
  }
}

Storage::Lasting Storage::lasting_in(const Layout& next) const {
  Lasting lasting;
  for (const auto& [block, arrays] : of_blocks_) {
    const Block& own = (*layout_)[block];
    const std::optional<int> heir = next.find(own);
    if (!heir) continue;
    const Block& other = next[*heir];
    if (other.stored_cells() == own.stored_cells() && other.owner == own.owner &&
        other.home == own.home && slots_on(next, *heir) == arrays.slots) {
      lasting[*heir] = arrays;
    }
  }
  return lasting;
}

Storage::Reduced Storage::allocate_reduction(const Slot& slot, int device) {
  const int shards = shards_on(device != host && !backend_->device(device).is_emulated());
  const std::int64_t partial = partial_bytes(slot, shards);
  const std::int64_t bytes = partial + result_bytes(slot);

  std::byte* on_host = memory_.emplace_back(backend_->allocate_shared(slot.name, bytes)).get();
  std::memset(on_host, 0, bytes);
  std::byte* for_kernels = on_host;
  if (device != host) {
    for_kernels = memory_.emplace_back(backend_->allocate(device, slot.name, bytes)).get();
    backend_->fill(device, for_kernels, std::byte{0}, bytes);
  }
  return {shards,
          reinterpret_cast<detail::Word*>(for_kernels),
          reinterpret_cast<detail::Word*>(on_host),
          reinterpret_cast<double*>(for_kernels + partial),
          partial,
          result_bytes(slot)};
}

void Storage::copy_at(int block, const detail::Copy& copy) const {
  const int memory = (*layout_)[block].home.memory();
  if (memory == host) {
    detail::run_copies({&copy, 1}, copy.box);
    return;
  }
  Device& device = backend_->device(memory);
  device.copy_box(Device::Stream::bulk, copy.to, copy.from, copy.box, bytes_of(copy.scalar));
  device.finish(Device::Stream::bulk);
}

void Storage::read(const Variable& variable, std::int64_t step, int block, const Box& box,
                   int component, void* to) const {
  const detail::Binding from = array(variable.slot_at(step), block, component);
  copy_at(block, {.box = box, .from = from, .to = packed(to, box), .scalar = variable.scalar});
}

void Storage::write(const Variable& variable, std::int64_t step, int block, const Box& box,
                    int component, void* from) const {
  const detail::Binding to = array(variable.slot_at(step), block, component);
  copy_at(block, {.box = box, .from = packed(from, box), .to = to, .scalar = variable.scalar});
}

void Storage::write_result(const Variable& variable, std::int64_t step,
                           std::span<const double> result) const {
  const int slot = variable.slot_at(step);
  double* on_host = reduced(slot, host).result;
  std::copy(result.begin(), result.end(), on_host);
  for (int index = 0; index < backend_->device_count(); ++index) {
    Device& device = backend_->device(index);
    device.copy(Device::Stream::bulk, reduced(slot, index).result, on_host,
                result_bytes(program_->slots[slot]));
    device.finish(Device::Stream::bulk);
  }
}

}  // namespace selvage
