/// @file
/// What a component declares for a refined grid: where to refine, and how levels are kept
/// consistent.
#pragma once

#include <selvage/tasks.hpp>

#include <map>

namespace selvage {

template <class T>
class InCoarse;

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
  enum class Kind : std::uint8_t {
    interpolation,  ///< Takes the later coarse field, the earlier one and the fine one.
    combination,    ///< Takes `most_terms` coarse fields and the fine one, of any centring.
    mean,           ///< Takes the coarse field and the fine one.
    divergence,     ///< Takes the three fine face fields of a vector, and runs over cells.
  };
  static constexpr int most_terms = 5;

  Kind kind;
  Scalar scalar;
  int components;
  Int3 ratio;
  Box known = {};     ///< Beyond these coarse points, the nearest of them counts.
  Box stored = {};    ///< With the extra points, from which alone the fine ones take their values.
  double weight = 0;  ///< Of the later coarse field.
  Int3 stagger = {};
  bool by_coarse_cells = false;  ///< A point of an interpolation is then all fine cells in one.
};

/// What the kernel of a transfer must know besides its views.
struct TransferSite {
  Grid grid;  ///< Of the cells that it computes.
  Int3 ratio;
  bool ends_substep = false;            ///< The values belong to the end of the task's step.
  std::vector<Resampling> coarse = {};  ///< For each coarse field that it reads.
};

/// A component's own kernel between a level and the one before.
struct TransferDeclaration {
  enum class Kind : std::uint8_t { interpolation, fill, average };

  Kind kind;
  /// The kernel takes the later values of each coarse field first, and then `accesses`.
  std::function<KernelCall(const TransferSite&)> kernel;
  bool on_host = false;
  /// It is the default interpolation, or a form of it. New cells then leave nothing to be averaged
  /// down, and the kernel can go `by_coarse_cells`.
  bool is_linear = false;
  int level = 0;
  std::vector<Access> accesses = {};
  std::vector<ParameterSource> parameters = {};
};

struct CoverDeclaration {
  Variable field;
  KernelCall mark;  ///< Sets it to 1.
  int level = 0;
};

struct RungeKuttaDeclaration {
  Variable field;
  std::vector<Variable> stages;
  std::vector<std::vector<double>> tableau;
  int level = 0;
};

struct DivergenceDeclaration {
  std::vector<Variable> faces;
  int level = 0;
};

/// What a component adds to the framework's own handling of the levels.
struct RefinementHooks {
  /// By level: whether any of some cells must be refined in the first grid.
  std::map<int, std::function<bool(const Box&)>> first_flags;
  std::vector<TransferDeclaration> transfers;
  std::vector<CoverDeclaration> covers;
  std::vector<TransferDeclaration> averages_in_steps;  ///< Without a kernel, one takes the mean.
  std::vector<RungeKuttaDeclaration> schemes;
  std::vector<DivergenceDeclaration> divergences;
};

/// Stands for the ratio to the level before, whatever that is.
inline constexpr Int3 to_next_coarser{-1, -1, -1};

template <class T>
struct OnNextCoarser {
  Variable variable;
};

inline CellField<std::int32_t> flag_field() { return {".flags", ExtraCells{0}}; }

}  // namespace detail

/// For `reads` in `Refinement::interpolate`: a field on the next coarser level.
template <class T>
detail::OnNextCoarser<T> coarser(const CellField<T>& field) {
  return {field.variable()};
}

/// Declares that an interpolation reads a coarse field. It gets an `InCoarse<T>`, which sees the
/// coarse cell over its point and the box of `halo` around that, but at least `halo::all(1)`.
template <class T>
detail::Argument<InCoarse<T>> reads(const detail::OnNextCoarser<T>& field, Halo halo = {}) {
  return {{.variable = field.variable,
           .mode = detail::Mode::reads,
           .halo = halo,
           .coarser_by = detail::to_next_coarser}};
}

/// In `initialize`, computes a field that is 1 in the cells that a finer level covers, and 0 in the
/// others. Selvage updates it at each regrid, and tasks only read it.
template <class T>
void mark_covered(Tasks& tasks, const CellField<T>& field);

/// For a `reads` with a halo, by a kernel that knows where its level ends. The coarse-fine ghosts
/// are not filled, and their values must not be used.
template <class T>
detail::Argument<In<T>> within_level(detail::Argument<In<T>> read) {
  read.stays_on_level = true;
  return read;
}

///@{
/// Within `Tasks::on_all_levels`, averages down from the level of `tasks` at this point of the
/// step. It counts as a task that modifies the covered points of the next coarser level. The second
/// form takes a kernel, as `Refinement::average` does.
template <class T, Centring C>
void average_down(Tasks& tasks, const Field<T, C>& field);
template <class Functor, class View, class... Views>
void average_down(Tasks& tasks, const Functor& functor, const detail::Argument<View>& first,
                  const detail::Argument<Views>&... others);
///@}

/// Takes the declarations of `RefinedComponent::refine` for one level.
class Refinement {
 public:
  /// For the level of `tasks`. Selvage constructs it.
  explicit Refinement(const Tasks& tasks) : tasks_(tasks) {}  // NOLINT(*-pass-by-value)

  /// The level's `Tasks`, for its grid, number and boundary conditions.
  const Tasks& tasks() const { return tasks_; }

  /// The number of this level's cells along each side of a cell of the next coarser one. On level 0
  /// it is 1.
  Int3 ratio() const;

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

  /// Gives this level's coarse-fine ghosts and new cells their values, in place of the default
  /// interpolation. `functor(Point, views...)` is a kernel that `computes` one or more fields. It
  /// may read `coarser(field)`, tables, and on this level the constant fields that `fill` computes.
  /// `p.time()` is the time of the values, and `p.dt()` is 0.
  template <class Functor, class... Views>
  void interpolate(const Functor& functor, const detail::Argument<Views>&... arguments);

  ///@{
  /// Like `interpolate`, for fields that need no coarse values, such as a sea bed: the kernel reads
  /// only tables. If `advance` writes none of its fields, it runs only when the grid has changed.
  /// `host_fill` takes a host kernel.
  template <class Functor, class... Views>
  void fill(const Functor& functor, const detail::Argument<Views>&... arguments);
  template <class Functor, class... Views>
  void host_fill(const Functor& functor, const detail::Argument<Views>&... arguments);
  ///@}

  /// Keeps this level's coarse-fine ghosts and new cells physically valid, for example with
  /// positive pressure. Unless `test(coarse, interpolated)` is true at all corners of a coarse
  /// cell, its fine cells copy its value, `coarse`. The values that pass must form a convex set.
  template <std::floating_point T, int N, class Test>
  void interpolate_where(const CellField<Vec<T, N>>& field, const Test& test);

  /// Averages a field down: the cells of the next coarser level that this level covers take the
  /// mean of its cells, after `initialize` and after each of the coarser level's steps. A face or
  /// an edge takes the mean of the fine ones that make it up, and a node the value of the fine
  /// node.
  template <class T, Centring C>
    requires std::floating_point<detail::ComponentOf<T>>
  void average(const Field<T, C>& field) {
    add_average(field.variable());
  }

  /// Averages down the three components of a staggered vector, and gives each new cell of a regrid
  /// the divergence of the coarse cell over it.
  template <std::floating_point T>
  void keep_divergence(const XFaceField<T>& x, const YFaceField<T>& y, const ZFaceField<T>& z) {
    add_divergence({x.variable(), y.variable(), z.variable()});
  }

  /// Says that `advance` steps a field by an explicit Runge-Kutta scheme of up to four stages, so
  /// that subcycling keeps its order. `stages` hold the values at which the second and later slopes
  /// are taken. Each of them, and then the step's result, has a row of `tableau` with the weights
  /// of the slopes so far: `{{0.5}, {0, 1}}` is the midpoint rule.
  template <class T, Centring C>
    requires std::floating_point<detail::ComponentOf<T>>
  void runge_kutta(const Field<T, C>& field, const std::vector<Field<T, C>>& stages,
                   std::vector<std::vector<double>> tableau) {
    detail::RungeKuttaDeclaration scheme{field.variable(), {}, std::move(tableau)};
    for (const Field<T, C>& stage : stages) scheme.stages.push_back(stage.variable());
    add_scheme(std::move(scheme));
  }

  /// Averages down by a kernel, in place of the mean. `functor(Point p, Box fine, views...)` is
  /// called for each covered coarse cell `p`, with the cells of this level in it. It `computes` one
  /// or more fields at `p`, from `finer(field)` within `fine` and from tables. The time of `p` is
  /// 0.
  template <class Functor, class View, class... Views>
  void average(const Functor& functor, const detail::Argument<View>& first,
               const detail::Argument<Views>&... others);

  /// Averages a field down, and corrects the coarse cells at a coarse-fine interface with the fine
  /// fluxes, so that the field's integral is conserved.
  ///
  /// `flux(Point p, int axis, views...)` must return the flux that `advance` uses through the low
  /// face of cell `p`, per unit area and time. Each halo must cover both faces of a cell. For an
  /// array it is `flux(Point p, int axis, int member, views...)`, and returns that member's.
  template <class T, class Flux, class... Views>
  void conserve(const CellField<T>& field, const Flux& flux,
                const detail::Argument<Views>&... arguments);

  /// The same with the fluxes that `advance` has stored: six fields in the order of `all_faces`,
  /// each with a cell's flux through that face, per unit area and time and positive along the axis.
  template <class T>
  void conserve(const CellField<T>& field, const std::vector<CellField<T>>& fluxes);

 private:
  template <class T>
  friend void mark_covered(Tasks& tasks, const CellField<T>& field);

  template <class T, Centring C>
  friend void average_down(Tasks& tasks, const Field<T, C>& field);
  template <class Functor, class View, class... Views>
  friend void average_down(Tasks& tasks, const Functor& functor,
                           const detail::Argument<View>& first,
                           const detail::Argument<Views>&... others);

  void add_transfer(detail::TransferDeclaration transfer);
  void add_average_in_step(detail::TransferDeclaration transfer);
  void add_divergence(std::vector<detail::Variable> faces);
  void add_scheme(detail::RungeKuttaDeclaration scheme);
  void add_cover(detail::CoverDeclaration cover);
  void add_average(const detail::Variable& field);
  void add_flux(detail::FluxDeclaration flux);
  detail::RefinementHooks& hooks();

  Tasks tasks_;
};

}  // namespace selvage
