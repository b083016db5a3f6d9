#include "taskgraph/analysis/level_transfers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "taskgraph/analysis/passes.hpp"
#include "taskgraph/analysis/runge_kutta.hpp"

namespace selvage {
namespace {

using TransferKind = LevelTransfer::Kind;

const LevelTransfer* find_transfer(const Program& program, int field, bool averages) {
  for (const LevelTransfer& transfer : program.transfers) {
    if ((transfer.kind == TransferKind::average) == averages && transfer.computes(field)) {
      return &transfer;
    }
  }
  return nullptr;
}

const Task* writer_in_advance(const Program& program, int field) {
  const auto writer = std::ranges::find_if(program.advance.tasks,
                                           [&](const Task& task) { return task.writes(field); });
  return writer == program.advance.tasks.end() ? nullptr : &*writer;
}

std::string call_of(const LevelTransfer& transfer) {
  constexpr std::array calls{"interpolate", "fill", "average"};
  return fmt::format("{} on level {}", calls[static_cast<int>(transfer.kind)], transfer.level);
}

[[noreturn]] void refuse_transfer(const LevelTransfer& transfer, std::string_view cause,
                                  std::string_view remedy) {
  throw DeclarationError(fmt::format("{} {}. {}.", call_of(transfer), cause, remedy));
}

bool is_allowed(const LevelTransfer& transfer, const detail::Access& access) {
  const TransferKind kind = transfer.kind;
  if (!transfer.kernel) return true;  // It is the mean of one field.
  if (access.old || access.whole || access.mode == Mode::modifies ||
      access.variable.kind != VariableKind::field || access.variable.centring != Centring::cell) {
    return false;
  }
  if (access.mode == Mode::computes) return true;
  if (kind == TransferKind::average) return access.finer && access.halo == Halo{};
  return kind == TransferKind::interpolation && !access.finer &&
         access.coarser_by.value_or(detail::to_next_coarser) == detail::to_next_coarser;
}

Use use_in_transfer(const LevelTransfer& transfer, const detail::Access& access,
                    VariableTable& table) {
  const std::string& name = access.variable.name;
  if (!is_allowed(transfer, access)) {
    constexpr std::array reads{"reads(coarser(f), halo) and reads(f, halo)", "reads of tables",
                               "reads(finer(f))"};
    refuse_transfer(transfer, fmt::format("cannot use '{}' in this way", name),
                    fmt::format("Give it computes(f) of cell fields, and {}",
                                reads[static_cast<int>(transfer.kind)]));
  }
  if (!includes(access.halo, {})) {
    refuse_transfer(transfer, fmt::format("reads '{}' with a negative halo", name),
                    "Use 0 or more");
  }
  const bool is_coarse = access.coarser_by.has_value();
  const int level = transfer.level - (is_coarse ? 1 : 0);
  Use use{table.add(access.variable, call_of(transfer), level), access.mode, false, access.halo};
  use.is_across_levels = is_coarse;
  if (is_coarse) {
    use.reach = {largest(use.reach.below, slope_reach.below),
                 largest(use.reach.above, slope_reach.above), true};
  }
  if (transfer.kind == TransferKind::average && use.writes()) {
    table.add(access.variable, call_of(transfer), level - 1);
  }
  return use;
}

void check_results(const Program& program, const LevelTransfer& transfer) {
  const bool averages = transfer.kind == TransferKind::average;
  std::set<int> results;
  for (const Use& use : transfer.uses) {
    if (!use.writes()) continue;
    const Variable& field = program.variables[use.variable];
    if (!results.insert(use.variable).second ||
        find_transfer(program, use.variable, averages) != nullptr) {
      refuse_transfer(transfer, fmt::format("computes '{}' a second time", field.plain_name()),
                      averages ? "Average a field by one kernel"
                               : "Give a field to one call of interpolate or fill");
    }
    // One task computes them all, so their coarse-fine ghosts must be the same cells.
    const Variable& first = program.variables[*results.begin()];
    if (!averages &&
        (field.points != first.points || field.walls.has_value() != first.walls.has_value())) {
      refuse_transfer(transfer,
                      fmt::format("computes '{}' and '{}', which differ beyond the boundary",
                                  first.plain_name(), field.plain_name()),
                      "Give both walls or the same extra cells, or use two calls");
    }
  }
  if (results.empty()) {
    refuse_transfer(transfer, "writes nothing", "Declare its results with computes");
  }
}

void check_reads(const Program& program, const LevelTransfer& transfer) {
  for (const Use& use : transfer.uses) {
    if (use.writes()) continue;
    const std::string name = program.variables[use.variable].plain_name();
    const LevelTransfer* source = program.own_interpolation(use.variable);
    if (transfer.kind == TransferKind::interpolation && !use.is_across_levels &&
        (source == nullptr || !source->is_constant)) {
      refuse_transfer(transfer, fmt::format("reads '{}' on its own level", name),
                      "Read coarser(...) of it, or keep it constant and give it to fill");
    }
    const auto is_rare = [&](const Task& task) {
      return task.period > 1 && task.has_use(use.variable, Mode::computes);
    };
    // Ghosts from the field of their own name are filled only when their reader runs.
    const bool is_own_name = use.is_across_levels && transfer.uses.size() == 2 &&
                             std::ranges::all_of(transfer.uses, [&](const Use& other) {
                               return program.variables[other.variable].plain_name() == name;
                             });
    if (!is_own_name && std::ranges::any_of(program.advance.tasks, is_rare)) {
      refuse_transfer(transfer, fmt::format("reads '{}', which only some steps compute", name),
                      "Compute it in initialize, and let the rare task modify it");
    }
  }
}

void resolve_cover_marks(Program& program, VariableTable& table) {
  for (const detail::CoverDeclaration& cover : program.hooks.covers) {
    const int field = table.add(cover.field, "mark_covered", cover.level);
    program.cover_marks[field] = cover.mark;
    const Task* writer = writer_in_advance(program, field);
    for (const Task& task : program.initialize.tasks) {
      if (task.has_use(field, Mode::modifies)) writer = &task;
    }
    if (writer == nullptr) continue;
    refuse(*writer, fmt::format("writes '{}', which mark_covered computes", cover.field.name),
           "Only read it");
  }
}

}  // namespace

bool LevelTransfer::computes(int field) const {
  return std::ranges::any_of(uses,
                             [&](const Use& use) { return use.writes() && use.variable == field; });
}

const LevelTransfer* Program::own_interpolation(int field) const {
  return find_transfer(*this, field, false);
}

const LevelTransfer* Program::own_average(int field) const {
  return find_transfer(*this, field, true);
}

LevelTransfer resolve_transfer(const detail::TransferDeclaration& declared, VariableTable& table) {
  LevelTransfer transfer{declared};
  for (const detail::Access& access : declared.accesses)
    transfer.uses.push_back(use_in_transfer(transfer, access, table));
  return transfer;
}

void resolve_transfers(Program& program, VariableTable& table) {
  for (const detail::TransferDeclaration& declared : program.hooks.transfers) {
    LevelTransfer transfer = resolve_transfer(declared, table);
    transfer.is_constant = transfer.kind == TransferKind::fill;
    for (const Use& use : transfer.uses) {
      if (writer_in_advance(program, use.variable) != nullptr) transfer.is_constant = false;
      if (transfer.kind == TransferKind::average && use.writes() &&
          std::ranges::count(program.averaged, use.variable) == 0) {
        program.averaged.push_back(use.variable);
      }
    }
    check_results(program, transfer);
    program.transfers.push_back(std::move(transfer));
  }
  for (const LevelTransfer& transfer : program.transfers) check_reads(program, transfer);
  resolve_cover_marks(program, table);
  for (const auto& [faces, level] : program.hooks.divergences) {
    std::array<int, 3>& vector = program.staggered_vectors.emplace_back();
    for (int axis = 0; axis < 3; ++axis)
      vector[axis] = table.add(faces[axis], "keep_divergence", level);
  }
  resolve_schemes(program, table);
}

void add_transferred(const Program& program, std::set<int>& variables) {
  const auto is_wanted = [&](const Use& use) {
    return use.writes() && variables.contains(use.variable);
  };
  for (const LevelTransfer& transfer : program.transfers) {
    if (std::ranges::none_of(transfer.uses, is_wanted)) continue;
    for (const Use& use : transfer.uses) variables.insert(use.variable);
  }
  for (const std::array<int, 3>& vector : program.staggered_vectors) {
    if (std::ranges::any_of(vector, [&](int field) { return variables.contains(field); }))
      variables.insert(vector.begin(), vector.end());
  }
}

std::set<int> carried_by_transfers(const Program& program, const std::set<int>& live) {
  std::set<int> carried;
  for (const LevelTransfer& transfer : program.transfers) {
    for (const Use& use : transfer.uses) {
      if (live.contains(use.variable) && !program.advance.computes(use.variable)) {
        carried.insert(use.variable);
      }
    }
  }
  return carried;
}

std::vector<std::set<int>> ghost_sources(const Program& program) {
  std::vector<std::set<int>> sources(program.variables.size());
  for (int field = 0; field < std::ssize(sources); ++field) {
    if (const LevelTransfer* own = program.own_interpolation(field)) {
      for (const Use& use : own->uses) {
        if (!use.writes()) sources[field].insert(use.variable);
      }
    } else if (program.variables[field].coarser >= 0) {
      sources[field] = {program.variables[field].coarser};
    }
  }
  return sources;
}

std::vector<int> averaged_from(const Program& program, int field) {
  const LevelTransfer* own = program.own_average(field);
  if (own == nullptr) return {field};
  std::vector<int> sources;
  for (const Use& use : own->uses) {
    if (!use.writes()) sources.push_back(use.variable);
  }
  return sources;
}

bool clears_cover_mark(const Program& program, const Task& task) {
  return task.uses.size() == 1 && task.uses[0].mode == Mode::computes &&
         program.cover_marks.contains(task.uses[0].variable);
}

}  // namespace selvage
