#include "scheduler/migration.hpp"

#include <set>

#include "scheduler/kernels/copy_table.hpp"
#include "taskgraph/routes/ghosts.hpp"

namespace selvage {
namespace {

/// Where a new block's state comes from. Both ends work this out, and get the same list.
std::vector<Transfer> transfers_to(int block, const Program& program, const Layout& from,
                                   const Layout& to, std::int64_t step) {
  std::vector<Transfer> transfers;
  for (const int index : program.state) {
    const Variable& variable = program.variables[index];
    if (!program.slots[variable.slot].is_on_the_grid()) continue;
    const auto add = [&](int holder, const Box& box, Int3 shift) {
      transfers.emplace_back(Transfer{index, 0, holder, block, box, shift, {}}).components =
          variable.components;
    };
    BoxSet missing = program.held_by(to, block, index, step);
    if (variable.is_field()) {
      for (const Box& wanted : missing) {
        for (const auto& [holder, box, shift] : holdings_of(wanted, variable, from))
          add(holder, box, shift);
      }
      continue;
    }
    for (const int holder : from.within(to[block].cells, to[block].level)) {
      const BoxSet held = program.held_by(from, holder, index, step);
      for (const Box& box : missing& held) add(holder, box, {});
      missing -= held;  // Several blocks hold each stretch of a line.
    }
  }
  return transfers;
}

/// The new blocks that a rank owns, or may give to.
std::set<int> blocks_concerning(int rank, const Layout& from, const Layout& to) {
  const std::vector<int> arriving = to.on_all_levels_of(rank);
  std::set<int> concerned(arriving.begin(), arriving.end());
  for (const int block : from.on_all_levels_of(rank)) {
    // At the edge of a level, a node may pass to the block beside it.
    for (const int heir : to.near(from[block].cells.grown(Int3::filled(1)), from[block].level))
      concerned.insert(heir);
  }
  return concerned;
}

std::int64_t offset_of(const Transfer& transfer, int component, const Program& program) {
  return transfer.message_offset + component * transfer.source.volume() *
                                       bytes_of(program.variables[transfer.variable].scalar);
}

}  // namespace

Migration::Migration(const Program& program, const Layout& from, const Layout& to, int rank,
                     const Storage& storage, const Backend& backend, std::int64_t step)
    : program_(&program), backend_(&backend), step_(step), lasting_(storage.lasting_in(to)) {
  for (const int block : blocks_concerning(rank, from, to)) {
    for (const Transfer& transfer : transfers_to(block, program, from, to, step)) {
      const bool is_in_place = lasting_.contains(block) && transfer.shift == Int3{} &&
                               from[transfer.from_block].cells == to[block].cells;
      if (is_in_place) continue;
      Buffer* buffer = buffer_for(from[transfer.from_block], to[block], rank);
      if (buffer != nullptr)
        buffer->message.append(buffer->transfers.emplace_back(transfer), program);
    }
  }
  for (auto& [peer, buffer] : incoming_)
    buffer.bytes = backend.allocate(host, "migration", buffer.message.bytes);
  const auto pack = [&](Buffer& buffer) {
    for (const Transfer& each : buffer.transfers) {
      for (int n = 0; n < each.components; ++n) {
        storage.read(program.variables[each.variable], step, each.from_block, each.source, n,
                     buffer.bytes.get() + offset_of(each, n, program));
      }
    }
  };
  if (incoming_.contains(rank)) pack(incoming_[rank]);
  for (auto& [device, buffer] : staying_) {
    const auto bytes_in = [&, memory = device](const Layout& layout) {
      std::vector<int> blocks = layout.on_all_levels_of(rank);
      std::erase_if(blocks, [&](int block) { return layout[block].home.memory() != memory; });
      return Storage::field_bytes(program, layout, blocks);
    };
    const bool fits =
        buffer.message.bytes + bytes_in(to) - bytes_in(from) < backend.device(device).room() / 2;
    buffer.bytes =
        backend.allocate_near(fits ? device : host, "migration", buffer.message.bytes).memory;
    copy_on(device, buffer, storage, true);
  }
  for (auto& [peer, buffer] : outgoing_) {
    buffer.bytes = backend.allocate(host, "migration", buffer.message.bytes);
    pack(buffer);
  }
  for (const int index : program.state) {
    const Variable& variable = program.variables[index];
    if (variable.kind != VariableKind::reduction) continue;
    const double* result = storage.reduced(variable.slot_at(step), host).result;
    results_[index].assign(result, result + variable.components);
  }
  for (int set = 0; set < std::ssize(program.particles); ++set) {
    particles_.push_back(storage.particles().take_all(set, step));
  }
}

Migration::Buffer* Migration::buffer_for(const Block& giver, const Block& taker, int rank) {
  if (taker.owner != rank) return giver.owner == rank ? &outgoing_[taker.owner] : nullptr;
  const int memory = taker.home.memory();
  const bool stays = giver.owner == rank && memory != host && memory == giver.home.memory();
  return stays ? &staying_[memory] : &incoming_[giver.owner];
}

void Migration::copy_on(int device, const Buffer& buffer, const Storage& storage,
                        bool packs) const {
  std::vector<detail::Copy> copies;
  for (const Transfer& each : buffer.transfers) {
    const Variable& variable = program_->variables[each.variable];
    detail::Binding array = storage.array(variable.slot_at(step_),
                                          packs ? each.from_block : each.to_block, each.component);
    if (!packs) array.origin += each.shift;
    const detail::Binding bytes = packed(buffer.bytes.get() + each.message_offset, each.source);
    copies.push_back({.box = each.source,
                      .from = packs ? array : bytes,
                      .to = packs ? bytes : array,
                      .scalar = variable.scalar,
                      .components = each.components});
  }
  const CopyTable table(std::move(copies), *backend_, device);
  table.launch(backend_->device(device).queue(Device::Stream::bulk));
  backend_->device(device).finish(Device::Stream::bulk);
}

void Migration::send(const Communicator& ranks) {
  const auto bytes_in = [](const Buffer& buffer) {
    return std::span(buffer.bytes.get(), buffer.message.bytes);
  };
  for (auto& [peer, buffer] : incoming_) {
    if (peer != ranks.rank()) ranks.receive(bytes_in(buffer), peer, 0, buffer.request);
  }
  for (auto& [peer, buffer] : outgoing_) ranks.send(bytes_in(buffer), peer, 0, buffer.request);
}

bool Migration::has_arrived() {
  const auto is_through = [](auto& entry) { return entry.second.request.test(); };
  if (!std::all_of(outgoing_.begin(), outgoing_.end(), is_through)) return false;
  outgoing_.clear();
  return std::all_of(incoming_.begin(), incoming_.end(), is_through);
}

void Migration::unpack(const Storage& storage) const {
  for (const auto& [peer, buffer] : incoming_) {
    for (const Transfer& each : buffer.transfers) {
      for (int n = 0; n < each.components; ++n) {
        storage.write(program_->variables[each.variable], step_, each.to_block,
                      each.source.shifted(-each.shift), n,
                      buffer.bytes.get() + offset_of(each, n, *program_));
      }
    }
  }
  for (const auto& [device, buffer] : staying_) copy_on(device, buffer, storage, false);
  for (const auto& [variable, result] : results_) {
    storage.write_result(program_->variables[variable], step_, result);
  }
  for (int set = 0; set < std::ssize(particles_); ++set)
    storage.particles().admit(set, particles_[set]);
}

}  // namespace selvage
