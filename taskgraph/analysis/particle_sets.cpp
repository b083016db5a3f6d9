// To the compiler, a particle variable is a field on the cells that no exchange fills: its ghosts
// come with the relocation between two steps.
#include "taskgraph/analysis/particle_sets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "taskgraph/analysis/passes.hpp"

namespace selvage {
namespace {

class SetFinder {
 public:
  SetFinder(Program& program, detail::Declarations& declarations, VariableTable& table)
      : program_(program), declarations_(declarations), table_(table) {}

  void add_task(Task& task, const detail::TaskDeclaration& declared) {
    for (std::size_t n = 0; n < task.uses.size(); ++n) {
      const detail::Variable& variable = declared.accesses[n].variable;
      if (variable.kind != VariableKind::particle) continue;
      ParticleSet& set = set_of(Particles(variable.set, variable.material));
      adopt(task.uses[n].variable, set);
      task.has_particles = true;
      const std::string& complaint = declared.accesses[n].complaint;
      if (!complaint.empty() && set.complaint.find(complaint) == std::string::npos) {
        set.complaint += (set.complaint.empty() ? "" : ", or ") + complaint;
      }
    }
    if (task.has_particles) check(task, declared);
  }

  void add_source(const detail::SourceDeclaration& declared, bool is_initial) {
    ParticleSet& set = set_of(declared.over.particles);
    const Where& where = declared.over.where;
    const std::shared_ptr<const Points> cells = declarations_.points(Centring::cell);
    Source source{declared.name,  points_in(where.region, *cells), is_initial, where.period, {},
                  declared.create};
    const Task named{declared.name, {}, nullptr, nullptr};
    if (where.period < 1 || (is_initial && where.period > 1)) {
      refuse(named, fmt::format("has the period {}", where.period),
             is_initial ? "Leave out every(...): initialize runs once" : "Use 1 or more");
    }
    if (where.scratchpad) refuse(named, "is a source in a scratchpad", "Leave out in_scratchpad");
    for (const detail::Variable& field : declared.fields) {
      const int variable = table_.add(field, fmt::format("task '{}'", declared.name));
      if (&set_of(Particles(field.set, field.material)) != &set || variable == set.position ||
          variable == set.id) {
        refuse(named, fmt::format("gives new particles a '{}'", field.name),
               "List only further fields of their own set");
      }
      source.fields.push_back(adopt(variable, set));
    }
    set.sources.push_back(std::move(source));
  }

  void finish() && {
    const std::shared_ptr<const Points> cells = declarations_.points(Centring::cell);
    for (ParticleSet& set : sets_) {
      if (set.sources.empty()) {
        throw DeclarationError(fmt::format(
            "no task creates the particles '{}'. Declare one with tasks.create.", set.name));
      }
      std::set<int> given{set.position, set.id, set.fates, set.bins};
      for (const Source& source : set.sources)
        given.insert(source.fields.begin(), source.fields.end());
      Task creation{set.sources.front().name, {}, nullptr, nullptr, false, cells, cells->domain()};
      for (const int variable : given) {
        creation.uses.push_back({variable, Mode::computes, false, {}});
        program_.variables[variable].lasts = true;
      }
      program_.initialize.tasks.insert(program_.initialize.tasks.begin(), std::move(creation));
      program_.particles.push_back(std::move(set));
    }
  }

 private:
  ParticleSet& set_of(const Particles& particles) {
    const std::string user = fmt::format("the set '{}'", particles.label());
    const int position = table_.add(particles.position().variable(), user);
    const auto is_it = [&](const ParticleSet& set) { return set.position == position; };
    if (const auto found = std::find_if(sets_.begin(), sets_.end(), is_it); found != sets_.end()) {
      return *found;
    }
    const std::optional<int> material = particles.material();
    ParticleSet& set = sets_.emplace_back();
    set.name = particles.label() + (material ? fmt::format("_{}", *material) : "");
    set.position = adopt(position, set);
    set.id = adopt(table_.add(particles.id().variable(), user), set);
    set.fates = adopt(table_.add(detail::fates_of(particles), user), set);
    set.bins = adopt(table_.add(detail::bins_of(particles), user), set);
    return set;
  }

  int adopt(int variable, const ParticleSet& set) {
    const auto is_it = [&](const ParticleSet& other) { return &other == &set; };
    program_.variables[variable].particle_set =
        static_cast<int>(std::find_if(sets_.begin(), sets_.end(), is_it) - sets_.begin());
    return variable;
  }

  void check(const Task& task, const detail::TaskDeclaration& declared) const {
    if (!task.kernel || task.on_host || task.level > 0 || task.scratchpad) {
      refuse(task, "uses particles",
             "Declare it with tasks.kernel, on the input's level and without a scratchpad");
    }
    for (const Use& use : task.uses) {
      const Variable& variable = program_.variables[use.variable];
      if (variable.kind == VariableKind::particle) {
        check_particle_use(task, declared, use);
      } else if (declared.is_over_particles && use.mode == Mode::computes &&
                 variable.kind != VariableKind::reduction) {
        refuse(task, fmt::format("runs over particles but computes '{}'", variable.name),
               "Let a kernel over its points read the particles");
      }
    }
  }

  void check_particle_use(const Task& task, const detail::TaskDeclaration& declared,
                          const Use& use) const {
    const Variable& variable = program_.variables[use.variable];
    const ParticleSet& set = sets_[variable.particle_set];
    if (!task.has_use(set.bins, Mode::reads)) {
      refuse(task, fmt::format("uses '{}' without the particles '{}'", variable.name, set.name),
             "Run it over(...) them, or add reads(...) of them");
    }
    if (!use.writes()) return;
    if (use.variable == set.id) refuse(task, "writes identifiers", "Only read them");
    if (!declared.is_over_particles || task.uses.front().variable != set.bins) {
      refuse(task, fmt::format("writes '{}', but does not run over its particles", variable.name),
             "Run it over(...) them");
    }
    if (use.mode == Mode::computes && declared.where.region.part != detail::Part::domain) {
      refuse(
          task,
          fmt::format("computes '{}' only in a region, which particles may leave", variable.name),
          "Leave out the region, or use modifies");
    }
  }

  Program& program_;
  detail::Declarations& declarations_;
  VariableTable& table_;
  std::deque<ParticleSet> sets_;
};

void check_ghosts_are_fresh(const Program& program, const Phase& phase, const Task& reader) {
  for (const Use& use : reader.uses) {
    const Variable& variable = program.variables[use.variable];
    if (!use.sees_ghost_particles || use.old) continue;
    for (const Task& writer : phase.tasks) {
      const auto holds_both = [&](const Loop& loop) {
        return loop.holds(reader.segment) && loop.holds(writer.segment);
      };
      if (!writer.kernel || !writer.writes(use.variable) ||
          (writer.depth > reader.depth &&
           std::none_of(phase.loops.begin(), phase.loops.end(), holds_both))) {
        continue;
      }
      refuse(reader,
             fmt::format("reads '{}' on the particles around it, after task '{}' has written that",
                         variable.name, writer.name),
             "Read old(...) of it, or declare this task first");
    }
  }
}

}  // namespace

void find_particle_sets(Program& program, detail::Declarations& declarations,
                        VariableTable& table) {
  SetFinder finder(program, declarations, table);
  for (const auto& source : declarations.initial_sources()) finder.add_source(source, true);
  for (const auto& source : declarations.stepping_sources()) finder.add_source(source, false);
  for (std::size_t n = 0; n < program.initialize.tasks.size(); ++n) {
    finder.add_task(program.initialize.tasks[n], declarations.initial_tasks()[n]);
  }
  for (std::size_t n = 0; n < declarations.stepping_tasks().size(); ++n) {
    finder.add_task(program.advance.tasks[n], declarations.stepping_tasks()[n]);
  }
  std::move(finder).finish();
}

void check_ghost_particles(const Program& program) {
  for (const Phase* phase : program.phases()) {
    for (const Task& task : phase->tasks) check_ghosts_are_fresh(program, *phase, task);
  }
}

Box Program::cells_seen(const ParticleSet& set, const Block& block) const {
  Box seen = block.cells;
  for (const Phase* phase : phases()) {
    for (const Task& task : phase->tasks) {
      for (const Use& use : task.uses) {
        if (use.variable != set.bins || !use.sees_ghost_particles) continue;
        const BoxSet points = task.region & task.points->owned_by(block.grid_box, block.cells);
        if (points.empty()) continue;
        seen = bounds(seen, points.bounds().grown(use.reach.below, use.reach.above));
      }
    }
  }
  return seen;
}

}  // namespace selvage
