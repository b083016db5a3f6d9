// What a component says about the levels of a refined grid: where to refine, and what must agree.
#pragma once

#include <selvage/tasks.hpp>

namespace selvage {
namespace detail {

using KernelCall = std::function<void(const Sweep&)>;

/// The faces at which a finer level ends towards `face`.
struct FluxSite {
  Face face;
  Int3 ratio;
  bool follows_a_substep = false;
};

struct FluxDeclaration {
  Variable field;
  std::vector<Access> accesses;
  /// Each kernel takes `accesses` last. Before them, the first takes the sum of the fine fluxes,
  /// and the second the field and that sum.
  std::function<KernelCall(FluxSite)> add_up;
  std::function<KernelCall(FluxSite)> correct;
  int level = 0;
};

inline CellField<std::int32_t> flag_field() { return {".flags", ExtraCells{0}}; }

}  // namespace detail

/// Takes these declarations for one level.
class Refinement {
 public:
  explicit Refinement(const Tasks& tasks) : tasks_(tasks) {}

  /// For the level's grid, number and boundary conditions.
  const Tasks& tasks() const { return tasks_; }

  /// The regridder refines the cells for which `functor(Point, views...)` is true. It runs between
  /// steps, and `reads(field)` gives what the last one has left.
  template <class Functor, class... Views>
  void flag(const Functor& functor, const detail::Argument<Views>&... arguments);

  /// Wherever this level lies, the next coarser one takes the mean of its cells, after
  /// `initialize` and after each of its own steps.
  template <std::floating_point T>
  void average(const CellField<T>& field) {
    add_average(field.variable());
  }
  template <std::floating_point T, int N>
  void average(const CellField<Vec<T, N>>& field) {
    add_average(field.variable());
  }

  /// Averages a field, and corrects the coarse cells beside a finer level by the fine fluxes.
  ///
  /// `flux(Point p, int axis, views...)` returns what `advance` lets through the low face of cell
  /// `p`, for each unit of area and time. Each halo must cover both faces of a cell.
  template <class T, class Flux, class... Views>
  void conserve(const CellField<T>& field, const Flux& flux,
                const detail::Argument<Views>&... arguments);

 private:
  void add_average(const detail::Variable& field);
  void add_flux(detail::FluxDeclaration flux);

  Tasks tasks_;
};

}  // namespace selvage
