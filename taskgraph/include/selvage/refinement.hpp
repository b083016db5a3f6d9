/// @file
/// What a component declares for a refined grid: where to refine, and how levels are kept
/// consistent.
#pragma once

#include <selvage/tasks.hpp>

#include <map>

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
  std::vector<ParameterSource> parameters = {};
};

/// One of the framework's own kernels between two levels.
struct Resampling {
  /// The first takes the fine field and two coarse ones, and the second the coarse and the fine.
  enum class Kind : std::uint8_t { interpolation, mean };

  Kind kind;
  Scalar scalar;
  int components;
  Int3 ratio;
  Box known = {};     ///< Beyond these coarse cells, the nearest of them counts.
  Box stored = {};    ///< With the extra cells, from which alone the fine ones take their values.
  double weight = 0;  ///< Of the second coarse field.
};

/// What a component adds to the framework's own handling of the levels.
struct RefinementHooks {
  /// By level: whether any of some cells must be refined in the first grid.
  std::map<int, std::function<bool(const Box&)>> first_flags;
  /// By the field's name and the finer level: the kernel that interpolates it.
  std::map<std::pair<std::string, int>, std::function<KernelCall(const Resampling&)>>
      interpolations;
};

inline CellField<std::int32_t> flag_field() { return {".flags", ExtraCells{0}}; }

}  // namespace detail

/// Takes the declarations of `RefinedComponent::refine` for one level.
class Refinement {
 public:
  /// For the level of `tasks`. Selvage constructs it.
  explicit Refinement(const Tasks& tasks) : tasks_(tasks) {}  // NOLINT(*-pass-by-value)

  /// The level's `Tasks`, for its grid, number and boundary conditions.
  const Tasks& tasks() const { return tasks_; }

  /// Takes the declarations of a module, as `Tasks::scope` does. A cell is refined if any scope
  /// flags it.
  Refinement scope(const std::string& name) const { return Refinement(tasks_.scope(name)); }

  /// The regridder refines the cells for which `functor(Point, views...)` is true. It runs between
  /// steps, and `reads(field)` gives the values that the last step left.
  template <class Functor, class... Views>
  void flag(const Functor& functor, const detail::Argument<Views>&... arguments);

  /// Also refines, in the first grid, the cells that hold a feature too small for this level to
  /// show. The host calls `holds_any(cells)` on ever smaller boxes while it returns true, so it
  /// must be true for every box around such a cell.
  void flag_at_start(std::function<bool(const Box& cells)> holds_any);

  /// Keeps this level's coarse-fine ghosts and new cells physically valid, for example with
  /// positive pressure. Unless `test(coarse, interpolated)` is true at all corners of a coarse
  /// cell, its fine cells copy its value, `coarse`. The values that pass must form a convex set.
  template <std::floating_point T, int N, class Test>
  void interpolate_where(const CellField<Vec<T, N>>& field, const Test& test);

  ///@{
  /// Averages a field down: the cells of the next coarser level that this level covers take the
  /// mean of its cells, after `initialize` and after each of the coarser level's steps.
  template <std::floating_point T>
  void average(const CellField<T>& field) {
    add_average(field.variable());
  }
  template <std::floating_point T, int N>
  void average(const CellField<Vec<T, N>>& field) {
    add_average(field.variable());
  }
  template <std::floating_point T>
  void average(const CellField<T[]>& field) {
    add_average(field.variable());
  }
  ///@}

  /// Averages a field down, and corrects the coarse cells at a coarse-fine interface with the fine
  /// fluxes, so that the field's integral is conserved.
  ///
  /// `flux(Point p, int axis, views...)` must return the flux that `advance` uses through the low
  /// face of cell `p`, per unit area and time. Each halo must cover both faces of a cell. For an
  /// array it is `flux(Point p, int axis, int member, views...)`, and returns that member's.
  template <class T, class Flux, class... Views>
  void conserve(const CellField<T>& field, const Flux& flux,
                const detail::Argument<Views>&... arguments);

 private:
  void add_average(const detail::Variable& field);
  void add_flux(detail::FluxDeclaration flux);
  detail::RefinementHooks& hooks();

  Tasks tasks_;
};

}  // namespace selvage
