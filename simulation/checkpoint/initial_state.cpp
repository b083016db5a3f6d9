#include "simulation/checkpoint/initial_state.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "simulation/io/field_file.hpp"

namespace selvage::checkpoint {
namespace {

/// The hash of a variable is the sum of those of its values, whose order thus does not matter.
using Hash = std::uint32_t;

Hash hash_of(std::int64_t identifier, Int3 index, int component, double value) {
  const std::array<std::int64_t, 6> words{identifier, index[0],
                                          index[1],   index[2],
                                          component,  std::bit_cast<std::int64_t>(value + 0.0)};
  return static_cast<Hash>(
      std::hash<std::string_view>{}({reinterpret_cast<const char*>(words.data()), sizeof(words)}));
}

Hash hash_of_points(const Storage& storage, const Variable& variable, int block, const Box& box) {
  Hash hash = 0;
  with_scalar(variable.scalar, [&]<class T>(T) {
    for (int k = box.lo[2]; k < box.hi[2]; ++k) {
      const Box plane = box.sliced(2, k, k + 1);
      std::vector<T> values(plane.volume());
      for (int component = 0; component < variable.components; ++component) {
        storage.read(variable, 0, block, plane, component, values.data());
        auto next = values.begin();
        for_each_index(plane, [&](Int3 index) {
          hash += hash_of(0, index, component, static_cast<double>(*next++));
        });
      }
    }
  });
  return hash;
}

Hash hash_of_particles(const Storage& storage, const Program& program, const Variable& variable,
                       int block) {
  const Variable& id = program.variables[program.particles[variable.particle_set].id];
  const auto identifiers = particle_values<std::int64_t>(storage, id, 0, block);
  Hash hash = 0;
  with_scalar(variable.scalar, [&]<class T>(T) {
    const std::vector<T> values = particle_values<T>(storage, variable, 0, block);
    for (std::int64_t n = 0; n < std::ssize(values); ++n) {
      hash += hash_of(identifiers[n / variable.components], {},
                      static_cast<int>(n % variable.components), static_cast<double>(values[n]));
    }
  });
  return hash;
}

Hash hash_on(int block, int index, const Program& program, const Layout& layout,
             const Storage& storage) {
  const Variable& variable = program.variables[index];
  if (variable.kind == VariableKind::particle)
    return hash_of_particles(storage, program, variable, block);
  Hash hash = 0;
  for (const Box& box : program.held_by(layout, block, index, 0)) {
    if (variable.is_field()) {
      hash += hash_of_points(storage, variable, block, box);
      continue;
    }
    // A value of a line counts once for each cell at its coordinate.
    const Box& cells = layout[block].cells;
    const int axis = variable.line_axis;
    hash += static_cast<Hash>(cells.volume() / cells.extent()[axis]) *
            hash_of_points(storage, variable, block, box.sliced(0, cells.lo[axis], cells.hi[axis]));
  }
  return hash;
}

/// Whether each step derives it anew from other variables, by the very kernels that first did. A
/// setting of those kernels then acts from the next step on.
bool is_derived(const Program& program, int variable) {
  const auto recurs = [&](const Task& first) {
    const auto is_the_same = [&](const Task& later) {
      return later.kernel.target_type() == first.kernel.target_type() &&
             later.general.target_type() == first.general.target_type() &&
             later.region == first.region && later.has_use(variable, Mode::computes);
    };
    return std::ranges::any_of(first.uses, [](const Use& use) { return !use.writes(); }) &&
           std::ranges::any_of(program.advance.tasks, is_the_same);
  };
  return program.variables[variable].kind != VariableKind::particle &&
         std::ranges::all_of(program.initialize.tasks, [&](const Task& task) {
           return !task.writes(variable) || task.is_at_interface() || (!task.flow && recurs(task));
         });
}

}  // namespace

InitialState::InitialState(const Program& program, const Layout& layout, Runtime& runtime,
                           const StepSchedule& schedule, const Communicator& ranks) {
  if (!program.step_rules.empty()) proposed_step_ = runtime.proposed_step(schedule.step_end()).size;
  for (const int index : program.state) {
    const auto takes_it = [&](const auto& rule) { return rule.first == index; };
    if (std::ranges::any_of(program.step_rules, takes_it) || is_derived(program, index)) continue;
    const Variable& variable = program.variables[index];
    Hash hash = 0;
    if (variable.kind != VariableKind::reduction) {
      for (const int block : program.blocks_with(variable, layout, ranks.rank()))
        hash += hash_on(block, index, program, layout, runtime.storage());
    } else if (ranks.is_root()) {
      int component = 0;
      for (const double value : runtime.result(index, 0))
        hash += hash_of(0, {}, component++, value);
    }
    hashes_[{variable.plain_name(), variable.level}] = std::fmod(ranks.sum(hash), 0x1p32);
  }
}

std::set<std::string> InitialState::differences_from(const InitialState& other) const {
  std::set<std::string> names;
  for (const auto& [key, hash] : hashes_) {
    const auto found = other.hashes_.find(key);
    if (found != other.hashes_.end() && found->second != hash) names.insert(key.first);
  }
  return names;
}

}  // namespace selvage::checkpoint
