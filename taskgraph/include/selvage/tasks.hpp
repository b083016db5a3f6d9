/// @file
/// How a component declares its tasks and its step size.
#pragma once

#include <selvage/access.hpp>
#include <selvage/array_access.hpp>
#include <selvage/boundary.hpp>
#include <selvage/fusion.hpp>
#include <selvage/particle_access.hpp>
#include <selvage/scatter.hpp>
#include <selvage/until.hpp>

#include <limits>
#include <span>
#include <utility>

namespace selvage {

class Flow;
class Patch;
class Refinement;

namespace detail {

struct Sweep;
class Declarations;
template <std::size_t Place, class View>
class ScatterTasks;

enum class CheckAction : std::uint8_t { redo, fail, stop, report };

struct TaskDeclaration {
  std::string name;
  Where where;
  std::vector<Access> accesses;
  std::function<void(const Sweep&)> kernel;  // One of these two is set, or `flow`.
  std::function<void(Patch&, const Binding*, const AccessChecker*)> general;
  bool on_host = false;
  int level = 0;
  int segment = 0;
  bool is_over_particles = false;  // Their bins are its first access.
  std::function<void(Flow&, double* const* reductions)> flow = nullptr;
  std::vector<ParameterSource> parameters = {};
  int source = -1;   // If set, it is a general task that calls this source of its phase.
  int average = -1;  // If set, it stands for this one of the averages within a step.
  bool is_heavy = false;
  std::shared_ptr<const ChainDeclaration> chain = nullptr;  // That it is a stage of.
  bool is_upwind_sweep = false;
};

}  // namespace detail

/// A part of one side of the domain, with the condition that the input gives it.
struct BoundaryZone {
  Region region;                ///< Its points, for `on`.
  BoundaryCondition condition;  ///< The condition there.
};

/// One `<Face>` of the input, with the part of its side that the later ones leave to it.
struct SideZone {
  Input face;     ///< The element.
  SidePart part;  ///< It is empty if that is the whole side.
};

/// Returns the cost of a patch with these cells at this time, in any unit. See `Tasks::weights`.
using Weights = std::function<double(const Box& cells, double time)>;

/// One level of the input's grid, or one that the regridder may make.
struct GridLevel {
  Grid grid;                    ///< The whole domain, in this level's cells.
  Int3 ratio;                   ///< The number of its cells along each side of a cell of level 0.
  int substeps;                 ///< The number of its steps in each step of level 0.
  bool covers_domain;           ///< Whether it covers the whole domain for the whole run.
  bool is_regridded;            ///< Whether the regridder makes it from the coarser level's flags.
  std::vector<Box> boxes = {};  ///< Its cells, unless it is regridded.
};

/// The state of a run after a step, for a rule that chooses the next step size.
struct StepEnd {
  std::int64_t step = 0;  ///< The number of the step that has ended.
  double time = 0;        ///< The time at its end.
  double dt = 0;          ///< Its size: 0 after initialisation.
  double max_time = 0;    ///< The input's `maxTime`: 0 for no limit.
  double multiplier = 1;  ///< The input's `timestep_multiplier`, which will scale the proposal.
};

/// What a rule for the step size may return in place of a number.
struct StepProposal {
  double size;  ///< The proposal, which the rules of `<Time>` may lengthen or shorten.
  /// The stability limit. A run whose input leads to a longer step ends with an error before it.
  double stable = std::numeric_limits<double>::infinity();
};

namespace detail {
inline StepProposal as_proposal(double size) { return {size}; }
inline StepProposal as_proposal(const StepProposal& proposal) { return proposal; }
using StepRule = std::function<StepProposal(const StepEnd&, std::span<const double> result)>;
}  // namespace detail

/// Takes a component's declarations for one level. A task's `arguments` are calls of `reads`,
/// `computes` and `modifies`, from which Selvage derives the order of the tasks and their messages.
/// The order of declaration matters only to `modifies` and to loops. A task whose results are
/// neither needed nor saved does not run, unless it is a flow.
class Tasks {
 public:
  explicit Tasks(detail::Declarations& declarations) : declarations_(&declarations) {}

  ///@{
  /// Declares a kernel: `functor(Point, views...)` is called for each point, with a view for each
  /// argument, in order. The functor is copied, and its `operator()` is a const `KOKKOS_FUNCTION`.
  /// It must have no side effects, since it may be called twice for a point.
  template <class Functor, class... Views>
  void kernel(std::string name, const Functor& functor, const Where& where,
              const detail::Argument<Views>&... arguments);
  template <class Functor, class... Views>
  void kernel(std::string name, const Functor& functor,
              const detail::Argument<Views>&... arguments) {
    kernel(std::move(name), functor, Where{}, arguments...);
  }
  ///@}

  /// Declares kernels that run as one, which keeps what they pass to each other out of memory. Each
  /// is a call of `stage`, and they are joined by `placeholders`. The results have the bits of
  /// separate tasks.
  template <class... Stages>
  void fused(const std::string& name, const Stages&... stages);

  /// Declares a kernel over particles: `functor(Point cell, Particle, views...)` is called for each
  /// particle of `over(particles)`. With `scatters` or `adds_to`, it adds to the grid around them.
  template <class Functor, class... Views>
  void kernel(std::string name, const Functor& functor, const detail::Over& over,
              const detail::Argument<Views>&... arguments);

  /// Declares a kernel over the members of an array: `functor(Point, int member, views...)` is
  /// called at each point for each member in turn. Cores run it as a vector loop over the points.
  /// For an array of reductions it gets a `double&`, which is that member's contribution.
  template <class Functor, class... Views>
  void kernel(std::string name, const Functor& functor, const detail::OverMembers& over,
              const detail::Argument<Views>&... arguments);

  /// Declares a source of particles: `function(Point cell, Births<T...>)` is called on the host for
  /// each cell, in `initialize` before all other tasks, and in `advance` after them. Fields that
  /// are not listed start from zero. On a refined grid, only level 0 declares sources.
  template <class Function, class... T>
  void create(std::string name, const Function& function, const detail::Over& over,
              const ParticleField<T>&... fields) {
    const auto with_types = [function](const Point& cell, const detail::ParticleSink& sink,
                                       const detail::Binding* /*bindings*/,
                                       const detail::AccessChecker* /*checkers*/) {
      function(cell, Births<T...>(sink));
    };
    add_source({std::move(name),
                over,
                {fields.variable()...},
                with_types,
                false,
                detail::is_concurrent<Function>});
  }
  /// The same for a source that also lists `reads` of fields, tables and reductions:
  /// `function(Point cell, Births<T...>, views...)` is called from any worker thread, and for
  /// several cells at once. In `initialize`, it runs after the tasks that were declared before it,
  /// and before all others.
  template <class Function, class... Listed>
    requires(detail::is_argument<Listed> || ...)
  void create(std::string name, const Function& function, const detail::Over& over,
              const Listed&... fields_and_reads);

  ///@{
  /// Declares a general task: `function(Patch&, views...)` is called on the host for each patch,
  /// from any worker thread and for several patches at once.
  template <class Function, class... Views>
  void general(std::string name, const Function& function, const Where& where,
               const detail::Argument<Views>&... arguments);
  template <class Function, class... Views>
  void general(std::string name, const Function& function,
               const detail::Argument<Views>&... arguments) {
    general(std::move(name), function, Where{}, arguments...);
  }
  ///@}

  ///@{
  /// Like `kernel` and `general`, but always on the cores, so they may call any host code and index
  /// their views. If the data is on a device, Selvage copies it to the host and the results back.
  template <class Functor, class... Views>
  void host_kernel(std::string name, const Functor& functor, const Where& where,
                   const detail::Argument<Views>&... arguments);
  template <class Functor, class... Views>
  void host_kernel(std::string name, const Functor& functor,
                   const detail::Argument<Views>&... arguments) {
    host_kernel(std::move(name), functor, Where{}, arguments...);
  }
  template <class Function, class... Views>
  void host_general(std::string name, const Function& function, const Where& where,
                    const detail::Argument<Views>&... arguments);
  template <class Function, class... Views>
  void host_general(std::string name, const Function& function,
                    const detail::Argument<Views>&... arguments) {
    host_general(std::move(name), function, Where{}, arguments...);
  }
  ///@}

  /// Declares a flow: `function(Flow&, values...)` is called on each rank, to insert tasks. Include
  /// `<selvage/flow.hpp>`. The arguments must be reductions. The function gets a `T` for one that
  /// it reads, and for one that it computes a `T&` for this rank's contribution, which starts at
  /// the identity.
  template <class Function, class... Views>
  void flow(std::string name, const Function& function,
            const detail::Argument<Views>&... arguments);

  ///@{
  /// Declares an upwind sweep: `functor(Point, Octant, views...)` is called once for each cell and
  /// octant, after the calls for the cell's three upwind neighbours in that octant. It reads what
  /// those have written through `modifies(array, halo::faces(1))`. Include `<selvage/sweeps.hpp>`.
  /// Like a loop, it runs after all tasks declared earlier and before all declared later.
  template <class Functor, class... Views>
  void sweep(std::string name, const Functor& functor, const Where& where,
             const detail::Argument<Views>&... arguments);
  template <class Functor, class... Views>
  void sweep(std::string name, const Functor& functor,
             const detail::Argument<Views>&... arguments) {
    sweep(std::move(name), functor, Where{}, arguments...);
  }
  ///@}

  /// Declares a loop within the step. `body` is called once, to declare its tasks. They run at
  /// least once and until `until` ends the loop, after all tasks declared earlier and before all
  /// declared later. On a refined grid, the loops that levels declare with one name are one loop,
  /// and the levels take one step size. If its tasks have `every`, all with one period, the other
  /// steps skip the loop.
  void repeat(std::string name, const Until& until, const std::function<void()>& body);

  /// Declares tasks of all the input's levels at once, for a method that goes back and forth
  /// between them. `body(levels)` is called once, with the `Tasks` of each level in this scope.
  /// What it declares runs after all tasks that any level has declared before this call, and before
  /// those that follow it. So each level makes the call, with the same `name`, unless all its tasks
  /// come before. The levels then take one step size.
  void on_all_levels(const std::string& name,
                     const std::function<void(std::vector<Tasks>& levels)>& body);

  /// Takes declarations for a coarser level, each of whose cells covers `ratio` cells of this one.
  /// A field is a separate variable on each level; a reduction is shared. The input's boundary
  /// conditions do not apply there. A refined level cannot be coarsened.
  Tasks coarsened(Int3 ratio) const;

  /// Takes the declarations of a module. The names of its variables, particles, tasks and loops,
  /// and its labels of boundary conditions, get `name` and a dot in front. Scopes may be nested. A
  /// label that starts with '/' belongs to no scope.
  Tasks scope(const std::string& name) const;
  ///@{
  /// A handle that, in any scope, means what this one means here. Its name is the full one.
  template <class Handle>
  Handle qualified(Handle handle) const {
    handle.stand_for(for_any_scope(handle.variable()));
    return handle;
  }
  Particles qualified(Particles particles) const;
  ///@}

  /// Ends the run normally after a step in which the condition holds, with an output, a line of
  /// each saved reduction and a checkpoint. The closing summary states `reason`.
  void stop_if(const StepCondition& condition, const std::string& reason);
  /// Ends the run with status 1 in a step in which the condition holds. That step writes nothing.
  void fail_if(const StepCondition& condition, const std::string& reason);
  /// Rejects a step in which the condition holds. It is undone and taken again with a smaller size,
  /// which gives the same bits as if that size had been chosen at once.
  void redo_if(const StepCondition& condition, const std::string& reason,
               const RedoRule& rule = {});
  /// Adds the lines of `describe(results...)` to the closing summary and the report. It gets the
  /// results of these reductions in the last step, and `advance` must compute the first.
  template <class Describe, class... Reductions>
    requires(sizeof...(Reductions) > 0 &&
             std::is_invocable_r_v<std::string, const Describe&, typename Reductions::Value...>)
  void report(const Describe& describe, const Reductions&... reductions) {
    add_check(detail::CheckAction::report,
              {{reductions.variable()...}, nullptr, detail::on_components<Reductions...>(describe)},
              "", {});
  }

  /// Proposes a constant step size. The smallest of all proposals is used, and without any, the
  /// input's `delt_max`. It is an error if the input leads to a step above `stable`.
  void step_size(double constant, double stable = std::numeric_limits<double>::infinity());
  /// Proposes each step's size by a reduction, which `initialize` and `advance` must both compute.
  /// On a refined grid it is the step of level 0, whereas a constant limits each level's own step.
  void step_size(const Min<>& reduction);
  /// The same, but proposes `rule(const StepEnd&, T result)`, which the host calls between steps.
  /// It returns a number or a `StepProposal`.
  template <class T, class Rule>
  void step_size(const Min<T>& reduction, const Rule& rule) {
    add_step_rule(reduction.variable(), [rule](const StepEnd& end, std::span<const double> result) {
      return detail::as_proposal(rule(end, detail::value_of<T>(result.data())));
    });
  }

  /// Names the field that holds the positions of the nodes, so that the output shows a moving mesh.
  void mesh(const NodeField<Vec3>& positions);
  /// Gives a field or a particle field its units in the output, such as "kg/m^3".
  template <class T>
  void units(const detail::Handle<T>& field, std::string text) {
    set_units(field.variable(), std::move(text));
  }
  /// Lets a variable that carries over from step to step go, with the tasks that update it, unless
  /// the input saves it or another result depends on it. A restart cannot start to save it then.
  template <class Handle>
  void drop_unless_used(const Handle& handle) {
    mark_droppable(handle.variable());
  }
  /// Sets the word for cell updates in the closing summary, such as "zone-cycles".
  void speed_unit(std::string plural);

  /// Names a field in which tasks count the work of each cell, in any unit. The load balancer
  /// divides those tasks' time among the patches by this work, instead of by their number of cells.
  void work(const CellField<float>& counter);
  /// Gives the load balancer the cost of each patch, in place of its own forecast. The costs that
  /// different scopes give are added.
  void weights(Weights of_patch);

  /// The input's levels, coarsest first, including those that the regridder may make.
  std::vector<GridLevel> levels() const;
  /// The index in `levels()` of the level that takes these declarations, or 0 after `coarsened`.
  int level() const;

  /// The geometry of this level.
  const Grid& grid() const;
  /// The number of points of this centring in the domain, without the extra ones.
  std::int64_t count(Centring centring) const;
  /// `region::side(face)`, split by the input's conditions for `label`. It is an error if a part of
  /// that side has none.
  std::vector<BoundaryZone> boundary_zones(const std::string& label, Face face,
                                           Centring centring) const;
  /// The input's condition for `label` on a side, if it gives one and that side is not periodic. A
  /// condition for only a part of the side is an error.
  std::optional<BoundaryCondition> side_condition(const std::string& label, Face face,
                                                  int material = 0) const;
  /// The input's conditions for `label` on a side and on its parts, unless that side is periodic.
  /// Their `part`s do not overlap, and need not cover the side.
  std::vector<BoundaryCondition> side_conditions(const std::string& label, Face face,
                                                 int material = 0) const;
  /// Each `<Face>` on a side that is not periodic, for conditions whose labels the input chooses.
  std::vector<SideZone> side_zones(Face face) const;

  /// The points of `region::side(face)` that lie in a part, for `on`.
  Region side_part(Face face, const SidePart& part, Centring centring) const;

 private:
  friend class Refinement;
  friend class detail::Declarations;
  template <std::size_t Place, class View>
  friend class detail::ScatterTasks;

  template <class Functor, std::size_t... Place, class... Views>
  void add_scatter(std::string name, const Functor& functor, const detail::Over& over,
                   std::index_sequence<Place...> places,
                   const detail::Argument<Views>&... arguments);
  detail::ScatterPlan plan_scatter(const std::string& task, detail::Access target, AtWalls walls);

  void add(detail::TaskDeclaration task);
  /// The kernel of `task` takes the pending octants before its own arguments.
  void add_sweep(detail::TaskDeclaration task);
  /// Makes the last tasks that were added the stages of a chain.
  void join_last(std::size_t stages, detail::ChainDeclaration chain);
  void add_source(detail::SourceDeclaration source);
  /// `task` has only the accesses and parameters of what the source reads.
  void add_source(detail::SourceDeclaration source, detail::TaskDeclaration task);
  void set_units(const detail::Variable& variable, std::string text);
  void mark_droppable(const detail::Variable& variable);
  void add_step_rule(const detail::Variable& reduction, detail::StepRule rule);
  void add_check(detail::CheckAction action, StepCondition condition, const std::string& reason,
                 const RedoRule& rule);

  /// As the compiler gets it: with its full name and label.
  detail::Variable in_scope(detail::Variable variable) const;
  detail::Variable for_any_scope(const detail::Variable& variable) const;
  std::string full_label(const std::string& label) const;

  detail::Declarations* declarations_;
  int level_ = 0;
  std::string prefix_;  // the names of the scopes, each with its dot
};

}  // namespace selvage
