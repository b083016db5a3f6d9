#include "simulation/resources/memory_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <new>
#include <numeric>
#include <sstream>

#include "core/util/text.hpp"
#include "scheduler/memory/pools.hpp"
#include "simulation/resources/particle_estimate.hpp"
#include "simulation/setup/collective_setup.hpp"
#include "simulation/setup/console.hpp"

namespace selvage {
namespace {

constexpr const char* the_fields = "the fields";

struct OutOfMemory : std::bad_alloc {
  const char* what() const noexcept override {
    return "out of memory. Use a smaller problem or more nodes, or raise the job's limit on "
           "memory.";
  }
};

double total_of(const std::vector<MemoryNeed>& needs) {
  double bytes = 0;
  for (const MemoryNeed& need : needs) bytes += need.bytes;
  return bytes;
}

/// By device: the address of its GPU, which logical devices share. Empty if it is emulated.
std::vector<std::string> gpus_of_devices(const DeviceSet& device_set) {
  std::vector<std::string> gpus(device_set.devices());
  std::istringstream addresses(device_set.addresses);
  std::string address;
  for (std::size_t device = 0; device < device_set.gpus.size(); ++device) {
    if (device == 0 || device_set.gpus[device] != device_set.gpus[device - 1]) addresses >> address;
    gpus[device] = address;
  }
  return gpus;
}

double bytes_per_point(const Variable& field) { return field.components * bytes_of(field.scalar); }

/// For a cell of one of the input's levels, with what it brings of the coarsened ones.
double state_bytes_per_cell(const Program& program, int level) {
  double bytes = 0;
  for (const int index : program.state) {
    const Variable& field = program.variables[index];
    if (!field.is_field() || (program.levels->is_coarsened(field.level) ? 0 : field.level) != level)
      continue;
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

[[noreturn]] void refuse_for_device(const Program& program, const Input& grid,
                                    const std::string& where, double needed, double room,
                                    int users) {
  const auto tables = static_cast<double>(Storage::table_bytes(program));
  const bool has_particles = !program.particles.empty();
  if (tables * users > room) {
    grid.fail(fmt::format("the tables need {} on {} that has {}", format_bytes(tables * users),
                          where, format_bytes(room)),
              "Each device holds all of them: use smaller tables");
  }
  const std::string cause =
      fmt::format("the fields {}{}need {} on {} that has {}", has_particles ? "and particles " : "",
                  tables > 0 ? "and tables " : "", format_bytes(needed), where, format_bytes(room));
  if (has_particles)
    grid.fail(cause, "Particles cannot be streamed: use more devices, or a coarser grid");
  grid.fail(cause, fmt::format("Stream them through it with --device-memory {:.0f}MiB, or use "
                               "more devices or a coarser grid",
                               std::max(0.9 * room / users / 0x1p20, 1.0)));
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

double memory_beyond_reach(const Communicator& ranks) {
  constexpr double margin = 16;  // Devices may have more than their host, and other nodes too.
  return margin * memory_limits().front().bytes * ranks.size();
}

void explain_failed_allocations() {
  if (std::get_new_handler() == nullptr) std::set_new_handler([] { throw OutOfMemory(); });
}

MemoryCheck::MemoryCheck(const Problem& problem, const DeviceSet& device_set,
                         const Communicator& ranks, std::vector<MemoryLimit> limits)
    : problem_(problem),
      device_set_(device_set),
      ranks_(ranks),
      node_(ranks.node()),
      limits_(std::move(limits)) {}

void MemoryCheck::count(const Layout& layout, const RestartPoint& restart_point, int threads) {
  const Program& program = problem_.program();
  const Input grid = problem_.document().root().child("Grid");
  run_collectively(ranks_, [&] {
    std::map<int, double> particles =
        particle_bytes_of(problem_, layout, ranks_.rank(), restart_point);
    MemoryNeed of_fields{the_fields, gather_bytes(program), grid, "Use a coarser grid"};
    MemoryNeed of_particles{"the particles", 0, grid, "Use fewer particles"};
    // The host's own tables exist already, and so count among what each limit has used.
    MemoryNeed of_tables{"the copies of the tables", 0, grid, "Use smaller tables"};
    const auto tables = static_cast<double>(Storage::table_bytes(program));
    on_devices_.clear();
    for (int memory = host; memory < device_set_.devices(); ++memory) {
      const auto fields =
          static_cast<double>(field_bytes_of(program, layout, ranks_.rank(), memory));
      if (memory != host) on_devices_.push_back(fields + particles[memory] + tables);
      if (!is_on_host(memory)) continue;
      if (memory != host) of_tables.bytes += tables;
      of_fields.bytes += fields;
      of_particles.bytes += particles[memory];
    }
    on_host_ = problem_.component().memory_needs(ranks_.rank(), ranks_.size());
    for (MemoryNeed& need : on_host_) {
      if (need.prefers_gpus && !device_set_.gpus.empty()) need.bytes = 0;
    }
    stated_bytes_ = total_of(on_host_);
    constexpr double stack_and_heap = 72 << 20;  // as glibc reserves them
    reserved_bytes_ = 0;
    for (const MemoryNeed& need : on_host_) reserved_bytes_ += threads * need.reserved_by_thread;
    // Threads can do without heaps of their own, but take them first.
    if (reserved_bytes_ > 0) reserved_bytes_ += (threads + 2) * stack_and_heap;
    on_host_.insert(on_host_.end(), {of_fields, of_particles, of_tables});
  });
}

/// Adds up the node's `bytes` of equal names. What has no name is shared with nobody.
std::vector<MemoryCheck::Load> MemoryCheck::loads_of(const std::vector<std::string>& names,
                                                     const std::vector<double>& bytes) const {
  std::string own;
  for (std::size_t n = 0; n < names.size(); ++n) own += fmt::format("{} {}\n", bytes[n], names[n]);
  std::map<std::string, Load> shared;
  for (const std::string& text : node_.gather_all(own)) {
    std::istringstream lines(text);
    std::string name;
    for (double its = 0; lines >> its && lines.ignore() && std::getline(lines, name);) {
      shared[name].bytes += its;
      ++shared[name].users;
    }
  }
  std::vector<Load> loads;
  loads.reserve(names.size());
  for (std::size_t n = 0; n < names.size(); ++n)
    loads.push_back(names[n].empty() ? Load{bytes[n], 1} : shared[names[n]]);
  return loads;
}

std::vector<MemoryCheck::Load> MemoryCheck::loads_on_host(double bytes) const {
  std::vector<std::string> names;
  std::vector<double> own;
  for (const MemoryLimit& limit : limits_) {
    names.push_back(limit.identity);
    own.push_back(limit.used + bytes + (limit.identity.empty() ? reserved_bytes_ : 0));
  }
  return loads_of(names, own);
}

std::vector<MemoryCheck::Load> MemoryCheck::loads_on_devices(
    const std::vector<double>& bytes) const {
  return loads_of(gpus_of_devices(device_set_), bytes);
}

int MemoryCheck::users_of_gpu() const {
  int most = 1;
  for (const Load& load : loads_on_devices(std::vector<double>(device_set_.devices())))
    most = std::max(most, load.users);
  return most;
}

/// Of the limit that is exceeded the most.
std::optional<MemoryCheck::Shortage> MemoryCheck::shortage_on_host() const {
  const std::vector<Load> loads = loads_on_host(total_of(on_host_));
  const MemoryNeed& largest = *std::max_element(on_host_.begin(), on_host_.end(),
                                                [](auto& a, auto& b) { return a.bytes < b.bytes; });
  std::optional<Shortage> worst;
  double excess = 1;
  for (std::size_t n = 0; n < loads.size(); ++n) {
    const MemoryLimit& limit = limits_[n];
    if (loads[n].bytes <= excess * limit.bytes) continue;
    excess = loads[n].bytes / limit.bytes;
    const std::string sizes = fmt::format("{} {} that has {}", format_bytes(loads[n].bytes),
                                          limit.place(), format_bytes(limit.bytes));
    const bool is_for_fields =
        largest.what == the_fields && largest.bytes > 0.95 * (total_of(on_host_) + limit.used);
    worst = {largest.cause,
             is_for_fields
                 ? "the fields need " + sizes
                 : fmt::format("the run needs at least {}, mostly for {}", sizes, largest.what),
             largest.remedy + (limit.kind == MemoryLimit::Kind::node ? ", or use more nodes"
                                                                     : ", or raise that limit")};
  }
  return worst;
}

void MemoryCheck::require_room_on_host() const {
  const std::optional<Shortage> shortage = shortage_on_host();
  run_collectively(ranks_, [&] {
    if (shortage) shortage->cause.fail(shortage->text, shortage->remedy);
  });
}

bool MemoryCheck::warn_of_shortage() {
  if (!device_set_.gpus.empty()) {  // None is opened, so the host's memory stands in for theirs.
    on_host_.push_back({the_fields, std::accumulate(on_devices_.begin(), on_devices_.end(), 0.0),
                        problem_.document().root().child("Grid"), "Use a coarser grid"});
  }
  const std::optional<Shortage> shortage = shortage_on_host();
  const double first = -ranks_.max(shortage ? -ranks_.rank() : -ranks_.size());
  if (shortage && ranks_.rank() == first) warn(shortage->text + ", so it cannot run here.");
  return first == ranks_.size();
}

void MemoryCheck::require_room_on_devices(const Backend& backend) const {
  const Program& program = problem_.program();
  const Input grid = problem_.document().root().child("Grid");
  const std::vector<Load> loads = loads_on_devices(on_devices_);
  const bool has_particles = !program.particles.empty();
  run_collectively(ranks_, [&] {
    for (int index = 0; index < backend.device_count(); ++index) {
      const Device& device = backend.device(index);
      const auto [needed, users] = loads[index];
      std::string where = device_set_.emulated > 0 ? "an emulated device" : "a GPU";
      if (users > 1) where += fmt::format(", shared by {} ranks or logical devices,", users);
      if (const auto free = static_cast<double>(device.free_bytes()); needed > free)
        refuse_for_device(program, grid, where, needed, free, users);
      // Without particles, a run keeps within a cap by streaming.
      if (const auto room = static_cast<double>(device.room());
          has_particles && on_devices_[index] > room)
        refuse_for_device(program, grid, "a device (under --device-memory)", on_devices_[index],
                          room, 1);
    }
  });
}

void MemoryCheck::check_cap(const Layout& layout, const Plans& plans, std::int64_t cap) const {
  const Program& program = problem_.program();
  const std::int64_t tables = Storage::table_bytes(program);
  for (int device = 0; device < device_set_.devices(); ++device) {
    const std::int64_t used = field_bytes_of(program, layout, ranks_.rank(), device) + tables +
                              Storage::reduction_bytes(program, device_set_.emulated > 0);
    check_streaming(program, layout, plans, device, cap - used);
  }
}

bool MemoryCheck::has_room_for(const Layout& next, const Layout& present, const Storage& storage,
                               const Backend& backend) const {
  const Program& program = problem_.program();
  const auto bytes_in = [&](const Layout& blocks, std::optional<int> memory) {
    return static_cast<double>(field_bytes_of(program, blocks, ranks_.rank(), memory));
  };
  // The migration waits on the host: beside the old fields with what leaves, then beside the new.
  const std::optional<int> own = device_set_.emulated > 0 ? std::nullopt : std::optional(host);
  const double kept = state_bytes(program, next, ranks_.rank());
  const double leaving = state_bytes(program, present, ranks_.rank(), &next);
  double peak = kept + gather_bytes(program) +
                std::max(bytes_in(present, own) + leaving, bytes_in(next, own) + stated_bytes_);
  for (int set = 0; set < std::ssize(program.particles); ++set) {
    const particles::Store& store = storage.particles();
    const double packed = store.format(set).words() * double{sizeof(particles::RowWord)};
    peak += static_cast<double>(store.count(set)) *
            (packed + (device_set_.gpus.empty() ? bytes_per_particle(program, set) : 0));
  }
  bool fits = true;
  const std::vector<Load> on_host = loads_on_host(peak);
  for (std::size_t n = 0; n < on_host.size(); ++n)
    fits = fits && on_host[n].bytes <= limits_[n].bytes;

  std::vector<double> growth(backend.device_count());
  for (int index = 0; index < backend.device_count(); ++index)
    growth[index] = std::max(bytes_in(next, index) - bytes_in(present, index), 0.0);
  const std::vector<Load> on_devices = loads_on_devices(growth);
  for (int index = 0; index < backend.device_count(); ++index) {
    const Device& device = backend.device(index);
    fits = fits && on_devices[index].bytes <= static_cast<double>(device.free_bytes());
  }
  return ranks_.max(fits ? 0 : 1) == 0;
}

double MemoryCheck::spare_bytes() const {
  const std::vector<Load> loads = loads_on_host(total_of(on_host_));
  double spare = std::numeric_limits<double>::infinity();
  for (std::size_t n = 0; n < loads.size(); ++n)
    spare = std::min(spare, (limits_[n].bytes - loads[n].bytes) / loads[n].users);
  return spare;
}

}  // namespace selvage
