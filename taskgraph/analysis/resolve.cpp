#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "taskgraph/analysis/level_transfers.hpp"
#include "taskgraph/analysis/particle_sets.hpp"
#include "taskgraph/analysis/passes.hpp"
#include "taskgraph/analysis/variable_table.hpp"
#include "taskgraph/model/parameters.hpp"

namespace selvage {
namespace {

using detail::Part;

class Resolver {
 public:
  Resolver(detail::Declarations& declarations, Program& program)
      : declarations_(declarations),
        variables_(program.variables),
        table_(declarations, variables_) {}

  VariableTable& table() { return table_; }

  Task resolve(const detail::TaskDeclaration& declared) {
    if (declared.average >= 0) return resolve_average(declared);
    Task task{declared.name, {}, declared.kernel, declared.general, declared.on_host};
    task.flow = declared.flow;
    task.parameters = declared.parameters;
    task.level = declared.level;
    task.segment = declared.segment;
    task.is_heavy = declared.is_heavy;
    task.chain = declared.chain;
    task.is_upwind_sweep = declared.is_upwind_sweep;
    for (const detail::Access& access : declared.accesses)
      task.uses.push_back(use_of(task, access));
    if (task.general && declarations_.levels().is_coarsened(task.level)) {
      refuse(task, "is a general task on a coarsened level, which has no patches",
             "Make it a kernel");
    }
    task.scratchpad = declared.where.scratchpad;
    if (task.scratchpad && task.general) {
      refuse(task, "is a general task in a scratchpad", "Make it a kernel");
    }
    if (task.scratchpad && task.reads_afar()) {
      refuse(task, "reads another or a whole level in a scratchpad", "Leave out in_scratchpad");
    }
    task.period = declared.where.period;
    check_writes(task);
    choose_points(task, declared.where);
    if (task.line_axis) check_line_task(task, declared.where);
    const bool may_be_tiled = suits_a_scratchpad(task, declared);
    for (std::size_t n = 0; n < task.uses.size(); ++n) {
      Use& use = task.uses[n];
      settle_reach(task, use, may_be_tiled);
      use.has_coarse_fine_ghosts =
          !declared.accesses[n].stays_on_level && reaches_beyond_cells(task, use);
      // The particles of covered cells are copies, like those in a halo.
      use.sees_ghost_particles |= variable_of(use).kind == VariableKind::particle &&
                                  !declared.is_over_particles &&
                                  task.level + 1 < declarations_.levels().input_levels();
    }
    share_reach_of_bins(task);
    scatter_across_levels(task, variables_, declarations_);
    return task;
  }

  Loop resolve(const detail::LoopDeclaration& declared, const std::vector<Task>& tasks) {
    Loop loop{declared};
    for (const Task& task : tasks) {
      if (loop.holds(task.segment)) loop.period = std::max(loop.period, task.period);
    }
    for (const detail::Variable& reduction : declared.ending.is_done.reductions) {
      loop.reductions.push_back(table_.add(reduction, fmt::format("loop '{}'", loop.name)));
    }
    return loop;
  }

  std::vector<StepCheck> resolve(const std::vector<detail::CheckDeclaration>& declared) {
    std::vector<StepCheck> checks;
    checks.reserve(declared.size());
    for (const detail::CheckDeclaration& each : declared) {
      StepCheck& check = checks.emplace_back(StepCheck{each});
      for (const detail::Variable& reduction : each.condition.reductions) {
        check.reductions.push_back(table_.add(reduction, each.call()));
      }
    }
    return checks;
  }

 private:
  Task resolve_average(const detail::TaskDeclaration& declared) {
    Task task{declared.name, {}, nullptr, nullptr};
    task.level = declared.level;
    task.segment = declared.segment;
    const detail::TransferDeclaration& given =
        declarations_.hooks().averages_in_steps[declared.average];
    task.average = std::make_shared<LevelTransfer>(resolve_transfer(given, table_));
    const Centring centring = given.accesses.front().variable.centring;
    task.points = declarations_.points(centring, {}, task.level);
    task.region = task.points->domain();
    task.uses = task.average->uses;
    for (std::size_t n = 0; n < task.uses.size(); ++n) {
      if (!task.uses[n].writes()) continue;
      task.uses[n] = {table_.add(given.accesses[n].variable, task.name, task.level - 1),
                      Mode::modifies,
                      false,
                      {}};
      task.uses[n].map = declarations_.levels().map(task.level, task.level - 1, centring);
    }
    return task;
  }

  bool suits_a_scratchpad(const Task& task, const detail::TaskDeclaration& declared) const {
    const auto is_plain = [&](const Use& use) {
      return variable_of(use).kind != VariableKind::particle &&
             !detail::is_shares(variable_of(use));
    };
    std::int64_t bytes = 0;  // of one point with its halos, generously
    for (const Use& use : task.uses) {
      const Int3 extent = use.reach.below + use.reach.above + Int3::filled(1);
      bytes +=
          Box{{}, extent}.volume() * variable_of(use).components * std::int64_t{sizeof(double)};
    }
    constexpr int least_points = 4;
    return declared.kernel && !task.is_upwind_sweep && !task.reads_afar() && !takes_a_list(task) &&
           least_points * bytes <= flat_axis_scratchpad && !is_added_by_input(task.name) &&
           std::ranges::all_of(task.uses, is_plain);
  }

  /// Whether a use may read more than the cells of the task's points, and the points around those.
  bool reaches_beyond_cells(const Task& task, const Use& use) const {
    if (!use.crosses || use.is_across_levels) return false;
    const Int3 within = stagger(variable_of(use).centring) - stagger(task.points->centring());
    return task.points->extra() != Int3{} || !includes({{}, within, true}, use.reach);
  }

  int level_of(const Task& task, const detail::Access& access) const {
    const Hierarchy& levels = declarations_.levels();
    const std::string& name = access.variable.name;
    if (access.finer && levels.is_refined() && !levels.is_coarsened(task.level)) {
      refuse(task, fmt::format("reads a finer '{}' on a refined grid", name),
             "Let refine() average it, and read it on this level");
    }
    if (access.finer && task.level == 0) {
      refuse(task, fmt::format("reads a finer '{}' on the finest level", name),
             "Declare the task on tasks.coarsened(...)");
    }
    if (access.finer) return levels.finer_than(task.level);
    if (!access.coarser_by) return task.level;
    const std::optional<int> level = levels.find(task.level, *access.coarser_by);
    if (!level) {
      const std::string ratio = to_string(*access.coarser_by);
      refuse(task,
             fmt::format("reads '{}' on a level coarser by {}, which has no tasks", name, ratio),
             "Give it the ratio that tasks.coarsened(...) has");
    }
    return *level;
  }

  Use use_of(const Task& task, const detail::Access& access) {
    const int level = level_of(task, access);
    if (access.whole && (level > 0 || declarations_.levels().is_coarsened(task.level))) {
      refuse(
          task,
          fmt::format("reads the whole of '{}' on a {} level", access.variable.name,
                      declarations_.levels().is_coarsened(std::max(level, task.level)) ? "coarsened"
                                                                                       : "refined"),
          "Read it with a halo");
    }
    return {.variable = table_.add(access.variable, fmt::format("task '{}'", task.name), level),
            .mode = access.mode,
            .old = access.old,
            .reach = access.halo,
            .whole = access.whole,
            .map = declarations_.levels().map(task.level, level, access.variable.centring),
            .previous = access.previous,
            .is_across_levels = level != task.level,
            .is_in_part = access.is_in_part};
  }

  const Variable& variable_of(const Use& use) const { return variables_[use.variable]; }

  void check_writes(const Task& task) const {
    if (task.kernel &&
        std::none_of(task.uses.begin(), task.uses.end(), std::mem_fn(&Use::writes))) {
      refuse(task, "writes nothing", "Declare its result with computes or modifies");
    }
    for (const Use& written : task.uses) {
      for (const Use& other : task.uses) {
        if (!written.writes() || &other == &written || other.variable != written.variable ||
            other.old || other.previous) {
          continue;
        }
        refuse(task, fmt::format("writes '{}' and names it again", variable_of(written).name),
               "Use modifies alone to change it in place, or read old(...) of it");
      }
    }
  }

  /// The variable whose points a task runs over: the first that it writes, else reads.
  const Variable* leading_variable(const Task& task) const {
    for (const bool written : {true, false}) {
      for (const Use& use : task.uses) {
        const Variable& variable = variable_of(use);
        const bool has_points =
            written ? variable.kind != VariableKind::reduction : variable.is_field();
        if (use.writes() == written && has_points) return &variable;
      }
    }
    return nullptr;
  }

  void choose_points(Task& task, const Where& where) const {
    const Variable* leader = leading_variable(task);
    const Centring centring =
        where.centring.value_or(leader != nullptr ? leader->centring : Centring::cell);
    const Int3 extra = declarations_.levels()[task.level].grid().extra_cells;
    task.points = leader != nullptr && leader->centring == centring && leader->level == task.level
                      ? leader->points
                      : declarations_.points(centring, extra, task.level);
    if (where.region.part == Part::boundary && centring == Centring::cell) {
      refuse(task, "runs over the cells of region::boundary(), which has none",
             "Use region::side or region::extra");
    }
    task.region = points_in(where.region, *task.points).coalesce();
    const bool has_extra = !(task.region - task.points->domain()).empty();

    for (const Use& use : task.uses) {
      const Variable& variable = variable_of(use);
      if (!use.writes() || variable.kind == VariableKind::reduction) continue;
      if (variable.kind == VariableKind::line) task.line_axis = variable.line_axis;
      if (variable.centring != centring) {
        refuse(task,
               fmt::format("runs over {}s but writes '{}', which lives on {}s", name_of(centring),
                           variable.name, name_of(variable.centring)),
               "Give each centring a task of its own");
      }
      if (has_extra && variable.points != task.points) {
        refuse(task,
               fmt::format("runs over extra cells that differ from those of '{}'", variable.name),
               "Give that field a task of its own");
      }
    }
    if (!has_extra) task.points = declarations_.points(centring, {}, task.level);
  }

  void check_line_task(const Task& task, const Where& where) const {
    if (!task.kernel || where.region.part != Part::domain) {
      refuse(task, "computes a line", "Make it a kernel without a region");
    }
    for (const Use& use : task.uses) {
      const Variable& variable = variable_of(use);
      if (variable.kind == VariableKind::line ? variable.line_axis == task.line_axis
                                              : !variable.is_field() && !use.writes()) {
        continue;
      }
      refuse(task, fmt::format("computes a line, and so cannot use '{}'", variable.name),
             "Use only lines of the same axis and the results of reductions");
    }
  }

  void settle_reach(const Task& task, Use& use, bool may_be_tiled) const {
    const Variable& variable = variable_of(use);
    const bool is_particle = variable.kind == VariableKind::particle;
    if ((!variable.is_field() && !is_particle) || use.whole) return;
    if (largest(-use.reach.below, largest(-use.reach.above, {})) != Int3{}) {
      refuse(task, fmt::format("reads '{}' with a negative halo", variable.name), "Use 0 or more");
    }
    if (use.is_across_levels && variable.centring != task.points->centring()) {
      refuse(
          task,
          fmt::format("runs over {}s but reads the {}s of '{}' on another level",
                      name_of(task.points->centring()), name_of(variable.centring), variable.name),
          "Between levels, keep to one centring");
    }
    use.reach = detail::in_indices_of(variable.centring, task.points->centring(), use.reach);
    use.flatten(variable, task.points->all().bounds(), may_be_tiled);
    const bool same_owners = !use.is_across_levels &&
                             variable.centring == task.points->centring() &&
                             (task.points->extra() == Int3{} || variable.points == task.points);
    use.crosses = !same_owners || use.reach.below != Int3{} || use.reach.above != Int3{};
    // No step knows the size of the one before, and so the time of those values.
    if (use.crosses && variable.holds_older && variable.has_timed_walls()) {
      refuse(task, "reads older(...) with a halo, of a field whose walls depend on time",
             "Read it at the point itself, or keep the stencil's result in a field of its own");
    }
    if (is_particle) use.sees_ghost_particles = std::exchange(use.crosses, false);
  }

  /// A task reads the values of all the particles that it sees.
  void share_reach_of_bins(Task& task) const {
    for (const Use& wide : std::vector(task.uses)) {
      if (!wide.sees_ghost_particles) continue;
      for (Use& use : task.uses) {
        const Variable& variable = variable_of(use);
        if (use.writes() || variable.set != variable_of(wide).set ||
            variable.material != variable_of(wide).material) {
          continue;
        }
        use.sees_ghost_particles = true;
        use.reach = {largest(use.reach.below, wide.reach.below),
                     largest(use.reach.above, wide.reach.above), true};
      }
    }
  }

  detail::Declarations& declarations_;
  std::vector<Variable>& variables_;
  VariableTable table_;
};

void resolve_refinement(Program& program, const detail::Declarations& declarations,
                        Resolver& resolver) {
  for (const detail::TaskDeclaration& task : declarations.flagging_tasks()) {
    program.flagging.tasks.push_back(resolver.resolve(task));
    program.flags.push_back(program.flagging.tasks.back().uses.front().variable);
  }
  for (const auto& [field, level] : declarations.averages()) {
    program.averaged.push_back(resolver.table().add(field, "average", level));
  }
  for (const detail::FluxDeclaration& flux : declarations.fluxes()) {
    detail::TaskDeclaration declared{};
    declared.name = "flux of " + flux.field.name;
    declared.accesses = flux.accesses;
    declared.parameters = flux.parameters;
    declared.level = flux.level;
    declared.where.centring = Centring::cell;
    declared.segment = program.advance.segments() - 1;
    Task& reader = program.advance.tasks.emplace_back(resolver.resolve(declared));
    reader.flux = static_cast<int>(program.fluxes.size());
    program.fluxes.push_back(
        {resolver.table().add(flux.field, "conserve", flux.level), flux.add_up, flux.correct});
  }
  program.hooks = declarations.hooks();
  resolve_transfers(program, resolver.table());
  resolver.table().link_levels();
}

/// Stands for the writer of output files, which wants all the points around a block's cells.
Task output_task(const Program& program, int level, const std::shared_ptr<const Points>& cells) {
  Task task{"output", {}, nullptr, nullptr, false, cells, cells->domain()};
  task.level = level;
  for (const int saved : program.saved) {
    const Variable& variable = program.variables[saved];
    if (!variable.is_field() || variable.level != level) continue;
    task.uses.push_back({saved, Mode::reads, false, Halo{{}, stagger(variable.centring), true},
                         variable.centring != Centring::cell});
  }
  return task;
}

/// Without its identifier and position, a particle's value would say nothing.
void save_identities(Program& program) {
  std::vector<int>& saved = program.saved;
  for (const int variable : std::vector(saved)) {
    const int set = program.variables[variable].particle_set;
    if (set < 0) continue;
    for (const int needed : {program.particles[set].position, program.particles[set].id}) {
      if (std::count(saved.begin(), saved.end(), needed) == 0) saved.push_back(needed);
    }
  }
}

void save_mesh(Program& program, int positions) {
  if (!program.initialize.computes(positions) && !program.advance.computes(positions)) {
    throw DeclarationError(fmt::format("mesh names '{}', which no task computes. Compute it.",
                                       program.variables[positions].name));
  }
  std::vector<int>& saved = program.saved;
  const auto is_field = [&](int variable) { return program.variables[variable].is_field(); };
  if (std::none_of(saved.begin(), saved.end(), is_field)) return;
  program.mesh = positions;
  if (std::count(saved.begin(), saved.end(), positions) == 0) saved.push_back(positions);
}

}  // namespace

BoxSet points_in(const Region& region, const Points& points) {
  switch (region.part) {
    case Part::domain:
      return points.domain();
    case Part::interior:
      return points.domain() - points.boundary();
    case Part::boundary:
      return points.boundary();
    case Part::side:
      return points.side(region.face);
    case Part::extra:
      return points.all() - points.domain();
    case Part::beyond:
      return points.beyond(region.face);
    case Part::all:
      return points.all();
    case Part::boxes:
      break;
  }
  BoxSet given;
  for (const Box& box : region.boxes) given |= box;
  return given & points.all();
}

Program resolve(detail::Declarations& declarations, const std::vector<std::string>& saved) {
  Program program{&declarations.levels()};
  Resolver resolver(declarations, program);
  for (const auto& task : declarations.initial_tasks()) {
    program.initialize.tasks.push_back(resolver.resolve(task));
  }
  for (const auto& task : declarations.stepping_tasks()) {
    program.advance.tasks.push_back(resolver.resolve(task));
  }
  for (const auto& loop : declarations.initial_loops()) {
    program.initialize.loops.push_back(resolver.resolve(loop, program.initialize.tasks));
  }
  for (const auto& loop : declarations.stepping_loops()) {
    program.advance.loops.push_back(resolver.resolve(loop, program.advance.tasks));
  }
  program.initialize.checks = resolver.resolve(declarations.initial_checks());
  for (StepCheck& check : resolver.resolve(declarations.stepping_checks())) {
    (check.action == CheckAction::report ? program.reports : program.advance.checks)
        .push_back(std::move(check));
  }
  if (program.is_refined()) resolve_refinement(program, declarations, resolver);
  program.constant_step = declarations.constant_step();
  for (const auto& [reduction, rule] : declarations.step_rules()) {
    program.step_rules.emplace_back(resolver.table().add(reduction, "step_size"), rule);
  }
  for (const auto& [level, counter] : declarations.work_counters()) {
    program.work_counters[level] = resolver.table().add(counter, "work", level);
  }
  program.weights = declarations.weights();
  find_particle_sets(program, declarations, resolver.table());
  for (const std::string& name : saved) program.saved.push_back(resolver.table().find(name));
  save_identities(program);
  if (const std::optional<detail::Variable>& positions = declarations.mesh()) {
    save_mesh(program, resolver.table().add(*positions, "mesh"));
  }
  program.units = declarations.units();
  program.speed_unit = declarations.speed_unit();
  for (int level = 0; level < declarations.levels().input_levels(); ++level) {
    program.output.tasks.push_back(
        output_task(program, level, declarations.points(Centring::cell, {}, level)));
  }
  return program;
}

}  // namespace selvage
