#pragma once

#include "taskgraph/model/program.hpp"

namespace selvage {

/// Where the values of a field are, at the time for which an interpolation computes its cells.
struct Moments {
  /// A coarse field just before that time and just after, and the weight of the latter.
  struct Between {
    Use earlier;
    Use later;
    double weight = 0;
  };
  std::function<Use(int field)> fine = [](int field) {
    return Use{field, Mode::modifies, false, {}};
  };
  std::function<Between(int field)> coarse = [](int field) {
    const Use now{field, Mode::reads, false, {}};
    return Between{now, now};
  };
  bool ends_substep = false;
  /// If any, the values are these coarse fields with these weights, in place of `coarse`.
  std::vector<Use> terms = {};
  std::vector<double> weights = {};
};

/// Makes the tasks between a refined level and the one before, and the variables that they need.
/// It notes in the program how much nesting those tasks take.
class InterfaceTasks {
 public:
  InterfaceTasks(Program& program, const ResamplingKernels& kernels);

  /// A field's counterpart on the level before, which `phase` or `initialize` must compute
  /// throughout. `purpose` is for the error, such as "average".
  int coarser_of(int field, const Phase& phase, std::string_view purpose) const;
  /// Checks the same of all that a transfer needs to compute `field`.
  void require_sources(const LevelTransfer& transfer, int field, const Phase& phase,
                       std::string_view purpose) const;

  /// The component's own, or the default.
  LevelTransfer interpolation_of(int field) const;
  /// Fills the ghosts of one of a task's uses, and the same of the transfer's other fields.
  Task interpolate_ghosts(const Task& reader, const Use& use, const Moments& moments);
  /// Fills the new cells of a field, and those of the transfer's other fields.
  Task fresh(int field);
  /// After those of a staggered vector, gives each new cell the divergence of the coarse one.
  Task keep_divergence(const std::array<int, 3>& vector);
  /// The ghosts of constant fields last as long as the layout, so a reader only notes its need.
  void need_constant_ghosts(const Task& reader, const Use& use);
  /// The tasks that meet all those needs.
  const std::vector<Task>& constant_ghosts() const { return constant_ghosts_; }

  /// These two average fields down, and then put one of them into `coarse`. `newest` gives the
  /// variable that holds a field now. Like `coarse`, that may be a substep buffer.
  std::vector<Task> averages(const std::vector<int>& fields, const Phase& phase,
                             const std::function<int(int)>& newest);
  Task covered(int field, int coarse);
  /// The first of those for one field, by a kernel if `own` has one.
  Task average(int field, const LevelTransfer* own, const std::function<int(int)>& newest);
  /// For a field of `Program::cover_marks`.
  Task mark_covered(int field) const;

  /// These two sum the fine fluxes at one face, and then correct `coarse` by them. Each `reader`
  /// stands for the flux of its level and substep.
  Task flux_sum(const Task& reader, Face face, bool follows_a_substep);
  Task flux_correction(const Task& reader, Face face, int field, int coarse);

  void require_nesting(int level, Int3 cells);

 private:
  Task blank(std::string_view verb, int field, CoarseFineInterface interface) const;
  bool is_everywhere(int field, const Phase& phase) const;
  Task interpolation(Task task, int field, const Moments& moments);
  Task combination(Task task, int field, Moments moments);
  /// Without extra layers.
  std::shared_ptr<const Points> points_on(int level, Centring centring);
  CoarseFineInterface site_of_mean(CoarseFineInterface::Kind kind, int field);
  /// One for the mean of a field, and one for each face.
  int coarsened_buffer_of(int field, std::optional<Face> face);
  Int3 ratio_of(int field) const;

  Program& program_;
  const ResamplingKernels& kernels_;
  std::map<std::pair<int, Centring>, std::shared_ptr<const Points>> points_;  // by level
  std::map<std::pair<int, std::optional<Face>>, int> coarsened_buffers_;
  std::vector<Task> constant_ghosts_;
};

/// Whether a task that fills ghosts fills all those of one of a reader's uses.
bool serves(const Task& ghost_fill, const Task& reader, const Use& use);

/// Gives `resume` the tasks that complete the state on a new layout.
void add_regrid_tasks(Program& program, InterfaceTasks& interface_tasks);

}  // namespace selvage
