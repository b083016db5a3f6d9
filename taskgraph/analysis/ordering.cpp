#include <fmt/format.h>

#include <algorithm>

#include "taskgraph/analysis/level_transfers.hpp"
#include "taskgraph/analysis/passes.hpp"

namespace selvage {
namespace {

void check_producers(const Program& program) {
  for (const Task& task : program.initialize.tasks) {
    for (const Use& use : task.uses) {
      const std::string& name = program.variables[use.variable].name;
      if (use.old) {
        refuse(task, fmt::format("reads the old '{}', but no step precedes initialize", name),
               "Read it without old(...)");
      }
      if (!program.initialize.computes(use.variable)) {
        refuse(task, fmt::format("needs '{}', which no task computes", name),
               "Compute it in initialize");
      }
    }
  }
  const std::set<int> carried = carried_variables(program);
  for (const Task& task : program.advance.tasks) {
    for (const Use& use : task.uses) {
      if (!carried.contains(use.variable) || !program.looks_back(use) ||
          program.initialize.computes(use.variable)) {
        continue;
      }
      const std::string& name = program.variables[use.variable].name;
      if (use.old) {
        refuse(task, fmt::format("reads the old '{}', which no task computes for step 1", name),
               "Compute it in initialize");
      }
      refuse(task, fmt::format("needs '{}', which no task computes", name),
             "Compute it in advance, or in initialize if it carries over");
    }
  }
  for (const auto& [reduction, rule] : program.step_rules) {
    if (program.initialize.computes(reduction)) continue;
    throw DeclarationError(
        fmt::format("step_size needs '{}', which no task computes for step 1. Compute it in "
                    "initialize too.",
                    program.variables[reduction].name));
  }
}

class Sorter {
 public:
  Sorter(const Program& program, Phase& phase)
      : program_(program),
        phase_(phase),
        ghost_sources_(ghost_sources(program)),
        state_(phase.tasks.size(), State::fresh) {
    for (int task = 0; task < std::ssize(phase.tasks); ++task) {
      for (const Use& use : phase.tasks[task].uses) users_[use.variable].insert(task);
    }
  }

  void sort() {
    int deepest = -1;
    for (int segment = 0; segment < phase_.segments(); ++segment) {
      if (segment > 0) phase_.opening_depths.push_back(++deepest);
      for (int task = 0; task < std::ssize(phase_.tasks); ++task) {
        if (phase_.tasks[task].segment != segment) continue;
        visit(task);
        deepest = std::max(deepest, phase_.tasks[task].depth);
      }
    }
    std::stable_sort(phase_.tasks.begin(), phase_.tasks.end(),
                     [](const Task& a, const Task& b) { return a.depth < b.depth; });
  }

 private:
  enum class State : std::uint8_t { fresh, open, done };
  struct Wait {
    int task;
    int variable;
  };

  bool must_precede(const Use& first, const Use& second, bool declared_earlier) const {
    // Some ghosts of a refined level come from the one before.
    if (ghost_sources_[second.variable].contains(first.variable)) {
      return first.mode == Mode::computes && second.has_coarse_fine_ghosts && !second.old;
    }
    if (first.variable != second.variable || second.old || second.previous ||
        second.mode == Mode::computes) {
      return false;
    }
    // What no task computes anew is changed in place, after its old values have been read.
    if (first.old) return second.mode == Mode::modifies && !phase_.computes(first.variable);
    if (first.mode == Mode::computes) return true;
    return declared_earlier && (first.mode == Mode::modifies || second.mode == Mode::modifies);
  }

  /// All levels share a particle variable, but each has particles of its own.
  bool has_other_particles(const Task& task, const Use& use, const Task& other) const {
    return program_.variables[use.variable].kind == VariableKind::particle && other.kernel &&
           other.level != task.level;
  }

  std::set<int> tasks_that_may_precede(const Task& task) {
    std::set<int> tasks;
    for (const Use& use : task.uses) {
      tasks.insert(users_[use.variable].begin(), users_[use.variable].end());
      for (const int variable : ghost_sources_[use.variable]) {
        tasks.insert(users_[variable].begin(), users_[variable].end());
      }
    }
    return tasks;
  }

  void visit(int index) {
    if (state_[index] == State::done) return;
    if (state_[index] == State::open) refuse_cycle(index);
    state_[index] = State::open;
    Task& task = phase_.tasks[index];
    task.depth = phase_.opening_depths.back() + 1;
    for (const int other : tasks_that_may_precede(task)) {
      for (const Use& theirs : phase_.tasks[other].uses) {
        for (const Use& mine : task.uses) {
          if (!must_precede(theirs, mine, other < index) ||
              has_other_particles(task, mine, phase_.tasks[other])) {
            continue;
          }
          if (other == index) refuse_aliasing(task, mine);
          if (phase_.tasks[other].segment > task.segment)
            refuse_order(task, mine, phase_.tasks[other]);
          path_.push_back({index, mine.variable});
          visit(other);
          path_.pop_back();
          task.depth = std::max(task.depth, phase_.tasks[other].depth + 1);
        }
      }
    }
    state_[index] = State::done;
  }

  [[noreturn]] void refuse_aliasing(const Task& task, const Use& use) const {
    refuse(task,
           fmt::format("modifies '{}' in place and also reads its old values",
                       program_.variables[use.variable].name),
           "Use computes in place of modifies");
  }

  [[noreturn]] void refuse_order(const Task& task, const Use& use, const Task& later) const {
    refuse(task,
           fmt::format("must follow '{}' because of '{}', but a loop begins or ends in between",
                       later.name, program_.variables[use.variable].name),
           task.level == later.level ? "Declare the two in the order in which they run"
                                     : "Declare that loop, or solve, on both of their levels");
  }

  [[noreturn]] void refuse_cycle(int start) const {
    std::string chain;
    auto wait = std::find_if(path_.begin(), path_.end(), [&](Wait w) { return w.task == start; });
    for (; wait != path_.end(); ++wait) {
      const int next = wait + 1 == path_.end() ? start : (wait + 1)->task;
      chain += fmt::format("{}must follow '{}' because of '{}'", chain.empty() ? "" : ", which ",
                           phase_.tasks[next].name, program_.variables[wait->variable].name);
    }
    refuse(phase_.tasks[start], "is in a cycle: it " + chain,
           "Read old(...) of one of these variables, or split a task");
  }

  const Program& program_;
  Phase& phase_;
  std::vector<std::set<int>> ghost_sources_;
  std::map<int, std::set<int>> users_;  // the tasks, by variable
  std::vector<State> state_;
  std::vector<Wait> path_;
};

}  // namespace

void order_tasks(Program& program) {
  check_producers(program);
  Sorter(program, program.initialize).sort();
  Sorter(program, program.advance).sort();
}

}  // namespace selvage
