// The tasks that complete the state on a new layout. On an unchanged one they change no value, so a
// restart runs them too.
#include <algorithm>

#include "taskgraph/analysis/interface_tasks.hpp"
#include "taskgraph/analysis/level_transfers.hpp"
#include "taskgraph/analysis/passes.hpp"

namespace selvage {
namespace {

class RegridTasks {
 public:
  RegridTasks(Program& program, InterfaceTasks& interface_tasks)
      : program_(program), interface_tasks_(interface_tasks), state_(state_of(program)) {}

  void add_all() && {
    if (program_.levels->rules().regridder) {
      complete_state();
      for (int level = 1; level < program_.levels->input_levels(); ++level) add_new_cells(level);
      for (int level = program_.levels->input_levels() - 1; level > 0; --level) add_averages(level);
    }
    add_cover_marks();
    std::vector<Task> ghosts = interface_tasks_.constant_ghosts();
    std::erase_if(ghosts,
                  [&](const Task& task) { return !state_.contains(task.interface.variable); });
    program_.resume.tasks.insert(program_.resume.tasks.begin(), ghosts.begin(), ghosts.end());
  }

 private:
  int level_of(int field) const { return program_.variables[field].level; }
  bool has_new_cells(int field) const {
    return !program_.levels->covers_domain(level_of(field)) &&
           !program_.cover_marks.contains(field);
  }

  void add(Task task) {
    task.depth = depth_;
    program_.resume.tasks.push_back(std::move(task));
  }

  /// All that the state is computed from on a new grid becomes state too.
  void complete_state() {
    const auto take_in = [&](const LevelTransfer& transfer, int field) {
      interface_tasks_.require_sources(transfer, field, program_.initialize, "regrid");
      for (const Use& use : transfer.uses) {
        if (!use.writes() || transfer.kind != LevelTransfer::Kind::average) {
          state_.insert(use.variable);
        }
      }
    };
    for (std::size_t before = 0; before != state_.size();) {
      before = state_.size();
      for (const int field : std::set(state_)) {
        if (has_new_cells(field)) take_in(interface_tasks_.interpolation_of(field), field);
      }
      for (const int field : program_.averaged) {
        const LevelTransfer* own = program_.own_average(field);
        if (own != nullptr && state_.contains(program_.variables[field].coarser)) {
          take_in(*own, field);
        }
      }
    }
  }

  /// An interpolation may read what a fill computes.
  void add_new_cells(int level) {
    for (const auto kind : {LevelTransfer::Kind::fill, LevelTransfer::Kind::interpolation}) {
      ++depth_;
      std::set<int> done;
      for (const int field : state_) {
        if (level_of(field) != level || !has_new_cells(field) || done.contains(field)) continue;
        const LevelTransfer transfer = interface_tasks_.interpolation_of(field);
        if (transfer.kind != kind) continue;
        add(interface_tasks_.fresh(field));
        for (const Use& use : transfer.uses) {
          if (use.writes()) done.insert(use.variable);
          if (use.writes() && !transfer.is_linear) with_new_means_.insert(use.variable);
        }
      }
    }
    add_divergences(level);
  }

  void add_divergences(int level) {
    ++depth_;
    for (const std::array<int, 3>& vector : program_.staggered_vectors) {
      const auto is_state = [&](int field) { return state_.contains(field); };
      if (level_of(vector[0]) == level && std::ranges::all_of(vector, is_state))
        add(interface_tasks_.keep_divergence(vector));
    }
  }

  void add_averages(int level) {
    std::vector<int> fields = program_.averaged;
    std::erase_if(fields, [&](int field) {
      return level_of(field) != level || !state_.contains(program_.variables[field].coarser) ||
             (program_.own_average(field) == nullptr && !with_new_means_.contains(field));
    });
    ++depth_;
    for (Task& task : interface_tasks_.averages(fields, program_.initialize, std::identity{})) {
      add(std::move(task));
    }
    ++depth_;
    for (const int field : fields) {
      const int coarse = interface_tasks_.coarser_of(field, program_.initialize, "average");
      add(interface_tasks_.covered(field, coarse));
      with_new_means_.insert(coarse);
    }
  }

  void add_cover_marks() {
    ++depth_;
    for (const Task& task : program_.initialize.tasks) {
      if (!clears_cover_mark(program_, task) || !state_.contains(task.uses[0].variable)) continue;
      add(task);
      if (task.level + 1 < program_.levels->input_levels())
        add(interface_tasks_.mark_covered(task.uses[0].variable));
    }
  }

  Program& program_;
  InterfaceTasks& interface_tasks_;
  std::set<int> state_;
  std::set<int> with_new_means_;  // the fields that may no longer agree with the level before
  int depth_ = 0;
};

}  // namespace

void add_regrid_tasks(Program& program, InterfaceTasks& interface_tasks) {
  RegridTasks(program, interface_tasks).add_all();
}

}  // namespace selvage
