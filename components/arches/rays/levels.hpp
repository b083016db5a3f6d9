// A grid of several levels. The flow is on the finest, and the others serve only to trace rays.
#pragma once

#include "arches/flow.hpp"

namespace selvage::components::fire {

/// A source with tasks on the coarser levels too.
class SourceOnLevels : public Source {
 public:
  using Source::Source;

  virtual void start_coarse_level(Tasks& tasks) const = 0;
  virtual void advance_coarse_level(Tasks& tasks) const = 0;
  virtual void refine(Refinement& refinement) const = 0;
};

inline bool holds_flow(const Tasks& tasks) {
  return tasks.level() + 1 == std::ssize(tasks.levels());
}

/// For a grid of several levels, which is an error without one.
const SourceOnLevels& source_on_levels(const Setup& setup);

// The solver joins all levels in one equation, so the coarser ones need its fields, though all
// their cells are covered.

/// Once, in `initialize`.
void average_coefficients(Tasks& tasks, const FaceFields& k);
/// Before each solve.
void clear_coarse_levels(Tasks& tasks, const CellField<double>& unknown,
                         const CellField<double>& source);

}  // namespace selvage::components::fire
