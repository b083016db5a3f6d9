// How tasks and steps follow each other through the cores' cache.
//
// Each task's pieces are shifted back, along y and z, by the halos of all that came before it. A
// piece then needs only the piece that has just run and older ones, so it runs next, on data that
// is still in the cache. Several steps may be compiled as one plan, and shifted on in the same way.
// This only moves the cuts: edges follow from what nodes touch, as ever, so no bit can change.
// Unshifted pieces that run several steps deep need ten times the cache, and gain half as much.
#pragma once

#include "taskgraph/model/plan.hpp"

namespace selvage {

inline constexpr int longest_row = 1024;  ///< Of a piece on the cores.

struct Reuse {
  bool is_on = false;
  int steps = 1;  ///< That are worth compiling as one plan.
  std::int64_t piece_cells = 0;
};

Reuse plan_reuse(const Program& program, const Layout& layout, int rank, const Target& target);

/// A reduction, a line, a gather or another level waits for a whole step, and a general task is cut
/// by its patches.
bool steps_can_follow(const Program& program);
/// The widest halo of any task.
Int3 longest_reach(const Phase& phase);

/// How the halos of a phase's tasks add up.
struct Reaches {
  explicit Reaches(const Phase& phase);

  /// How far back the pieces of a task lie, in that step of a plan.
  Int3 skew_of(int task, int step) const;

  Int3 longest;
  /// By task: the widest halo among the tasks at each depth up to its own, added up. Nothing
  /// follows a piece into another segment or level, so the sum starts anew there.
  std::vector<Int3> through;
  Int3 of_step{};  ///< The largest of those.
};

}  // namespace selvage
