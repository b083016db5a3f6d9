#include "memory_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "console.hpp"
#include "deployment.hpp"
#include "pools.hpp"
#include "text.hpp"
#include "together.hpp"

namespace selvage {
namespace {

std::string shortage(double needed, std::string_view where, double room) {
  return fmt::format("the fields need {} on {} that has {}", format_bytes(needed), where,
                     format_bytes(room));
}

double bytes_per_point(const Variable& field) { return field.components * bytes_of(field.scalar); }

/// For a cell of one of the input's levels, with what it brings of the coarsened ones.
double state_bytes_per_cell(const Program& program, int level) {
  double bytes = 0;
  for (const int index : program.state) {
    const Variable& field = program.variables[index];
    if (!field.is_field() || (program.is_refined() && field.level != level)) continue;
    bytes += bytes_per_point(field) * static_cast<double>(field.points->domain().volume()) /
             static_cast<double>((*program.levels)[level].cells().volume());
  }
  return bytes;
}

/// Each gather of a step has a buffer of the whole level on the host.
double gather_bytes(const Program& program) {
  double bytes = 0;
  for (const Gather& gather : program.advance.gathers) {
    const Variable& field = program.variables[gather.variable];
    bytes += bytes_per_point(field) * static_cast<double>(field.points->all().volume());
  }
  return bytes;
}

/// Of the state that `rank` has in `layout`: all, or what it has not in `other`.
double state_bytes(const Program& program, const Layout& layout, int rank,
                   const Layout* other = nullptr) {
  double bytes = 0;
  for (int level = 0; level < program.levels->rules().levels(); ++level) {
    std::int64_t cells = 0;
    for (const int block : layout.owned_by(rank, level)) {
      cells += layout[block].cells.volume();
      if (other == nullptr) continue;
      for (const int heir : other->within(layout[block].cells, level)) {
        if ((*other)[heir].owner == rank)
          cells -= ((*other)[heir].cells & layout[block].cells).volume();
      }
    }
    bytes += static_cast<double>(cells) * state_bytes_per_cell(program, level);
  }
  return bytes;
}

}  // namespace

std::int64_t field_bytes_of(const Program& program, const Layout& layout, int rank,
                            std::optional<int> memory) {
  std::vector<int> blocks;
  int devices = 0;
  for (const int index : layout.on_all_levels_of(rank)) {
    devices = std::max(devices, layout[index].home.device + 1);
    if (!memory || layout[index].home.memory() == *memory) blocks.push_back(index);
  }
  return Storage::field_bytes(program, layout, blocks) +
         Storage::replica_bytes(program, layout, rank, devices, memory);
}

double memory_beyond_reach(double node_memory, const Communicator& ranks) {
  constexpr double margin = 16;  // Devices may have more than their host, and other nodes too.
  return margin * node_memory * ranks.size();
}

/// Logical devices share their GPU's memory.
std::int64_t MemoryCheck::sharers_of(const Backend& backend, int device) const {
  if (backend.device(device).is_emulated()) return 1;
  return std::count(equipment.gpus.begin(), equipment.gpus.end(), equipment.gpus[device]);
}

void MemoryCheck::before_run(const Backend& backend) const {
  const auto bytes_in = [&](int memory) {
    return static_cast<double>(field_bytes_of(problem.program(), layout, ranks.rank(), memory));
  };
  const Input grid = problem.document().root().child("Grid");
  const double on_node = ranks.node().sum(bytes_in(host) + gather_bytes(problem.program()));
  together(ranks, [&] {
    if (node_memory > 0 && on_node > node_memory) {
      grid.fail(shortage(on_node, "a node", node_memory), "Use a coarser grid, or more nodes");
    }
    for (int index = 0; index < backend.device_count(); ++index) {
      const Device& device = backend.device(index);
      const std::int64_t parts = sharers_of(backend, index);
      const double room = static_cast<double>(device.free_bytes()) / static_cast<double>(parts);
      if (bytes_in(index) <= room) continue;
      const char* where = parts > 1 ? "a logical device" : "a GPU";
      const std::string cause =
          shortage(bytes_in(index), device.is_emulated() ? "an emulated device" : where, room);
      if (problem.program().is_refined())
        grid.fail(cause, "A refined grid cannot be streamed: use more devices, or a coarser grid");
      grid.fail(cause,
                fmt::format("Stream them through it with --device-memory {:.0f}MiB, or use more "
                            "devices or a coarser grid",
                            std::max(0.9 * room / 0x1p20, 1.0)));
    }
  });
}

bool MemoryCheck::has_room_for(const Layout& next, const Backend& backend) const {
  const auto bytes_in = [&](const Layout& blocks, std::optional<int> memory) {
    return static_cast<double>(field_bytes_of(problem.program(), blocks, ranks.rank(), memory));
  };
  // The luggage waits on the host: beside the old fields with what leaves, then beside the new.
  const double kept = state_bytes(problem.program(), next, ranks.rank());
  const double leaving = state_bytes(problem.program(), layout, ranks.rank(), &next);
  const double peak = kept + gather_bytes(problem.program()) +
                      std::max(bytes_in(layout, host) + leaving, bytes_in(next, host));
  const double on_node = ranks.node().sum(peak);
  // Other grids keep within a cap by streaming.
  const bool is_capped = problem.program().is_refined();
  bool fits = node_memory <= 0 || on_node <= node_memory;
  for (int device = 0; device < backend.device_count(); ++device) {
    const double growth = bytes_in(next, device) - bytes_in(layout, device);
    fits = fits && growth * static_cast<double>(sharers_of(backend, device)) <=
                       static_cast<double>(is_capped ? backend.device(device).room()
                                                     : backend.device(device).free_bytes());
  }
  return ranks.max(fits ? 0 : 1) == 0;
}

void MemoryCheck::without_run(const Plans& plans, std::optional<std::int64_t> cap) const {
  const Program& program = problem.program();
  const double on_node = ranks.node().sum(
      static_cast<double>(field_bytes_of(program, layout, ranks.rank())) + gather_bytes(program));
  if (ranks.is_root() && node_memory > 0 && on_node > node_memory) {
    warn(shortage(on_node, "a node", node_memory) + ", so it cannot run here.");
  }
  together(ranks, [&] {
    for (int device = 0; cap && device < equipment.devices(); ++device) {
      const std::int64_t used = field_bytes_of(program, layout, ranks.rank(), device) +
                                Storage::reduction_bytes(program, equipment.emulated > 0);
      check_streaming(program, layout, plans, device, *cap - used);
    }
  });
}

}  // namespace selvage
