#pragma once

#include "taskgraph/model/program.hpp"

namespace selvage {

/// Makes the tasks between a refined level and the one before, and the variables that they need.
/// It notes in the program how much nesting those tasks take.
class InterfaceTasks {
 public:
  InterfaceTasks(Program& program, const ResamplingKernels& kernels);

  /// A field's counterpart on the level before, which `phase` or `initialize` must compute
  /// throughout. `purpose` is for the error, such as "average".
  int coarser_of(int field, const Phase& phase, std::string_view purpose) const;

  /// Fills the ghosts of one of a task's uses, from the coarse field at two moments.
  Task interpolate_ghosts(const Task& reader, const Use& use, const Use& first, const Use& second,
                          double weight);
  Task fresh(int field, int coarse);

  /// These two take the mean of `fine`, and then put it into `coarse`. Either may be a substep
  /// buffer.
  Task average(int field, int fine);
  Task covered(int field, int coarse);

  /// These two sum the fine fluxes at one face, and then correct `coarse` by them. Each `reader`
  /// stands for the flux of its level and substep.
  Task flux_sum(const Task& reader, Face face, bool follows_a_substep);
  Task flux_correction(const Task& reader, Face face, int field, int coarse);

  void require_nesting(int level, Int3 cells);

 private:
  Task blank(std::string_view verb, int field, CoarseFineInterface interface) const;
  Task interpolation(Task task, int field, Use fine, const Use& first, const Use& second,
                     double weight);
  /// One for the mean of a field, and one for each face.
  int coarsened_buffer_of(int field, std::optional<Face> face);
  Int3 ratio_of(int field) const;

  Program& program_;
  const ResamplingKernels& kernels_;
  std::vector<std::shared_ptr<const Points>> cells_;  // by level
  std::map<std::pair<int, std::optional<Face>>, int> coarsened_buffers_;
};

}  // namespace selvage
