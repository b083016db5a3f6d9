#pragma once

#include <selvage/access.hpp>
#include <selvage/boundary.hpp>
#include <selvage/particle_access.hpp>
#include <selvage/until.hpp>

#include <limits>
#include <span>

namespace selvage {

class Flow;
class Patch;
class Refinement;

namespace detail {

struct Sweep;
class Declarations;

struct TaskDeclaration {
  std::string name;
  Where where;
  std::vector<Access> accesses;
  std::function<void(const Sweep&)> kernel;  // One of these two is set, or `flow`.
  std::function<void(Patch&, const Binding*, const Watch*)> general;
  bool on_host = false;
  int level = 0;
  int stage = 0;
  bool is_over_particles = false;  // Their bins are its first access.
  std::function<void(Flow&, double* const* reductions)> flow = nullptr;
};

}  // namespace detail

/// A part of one side of the domain, with the condition that the input gives it.
struct BoundaryZone {
  Region region;
  BoundaryCondition condition;
};

/// What a patch with these cells costs at this time, in any unit.
using Weights = std::function<double(const Box& cells, double time)>;

/// One level of the input's grid, or one that the regridder may make.
struct GridLevel {
  Grid grid;                    ///< The whole domain, in this level's cells.
  Int3 ratio;                   ///< Its cells along each side of a cell of level 0.
  int substeps;                 ///< Its steps in each step of level 0.
  bool covers_domain;           ///< All of it, and for the whole run.
  bool is_regridded;            ///< It follows the flags of the level before.
  std::vector<Box> boxes = {};  ///< Its cells, unless it is regridded.
};

/// Where a run stands after a step.
struct StepEnd {
  std::int64_t step = 0;
  double time = 0;
  double dt = 0;          ///< Of that step: 0 after initialisation.
  double max_time = 0;    ///< The input's `maxTime`: 0 for no limit.
  double multiplier = 1;  ///< Its `timestep_multiplier`, which will scale the proposal.
};

namespace detail {
using StepRule = std::function<double(const StepEnd&, std::span<const double> result)>;
}  // namespace detail

/// Takes a component's declarations. Their order matters only to `modifies` and to loops.
class Tasks {
 public:
  explicit Tasks(detail::Declarations& declarations) : declarations_(&declarations) {}

  /// Calls `functor(Point, views...)` for each point, with a view for each argument, in order.
  template <class Functor, class... Views>
  void kernel(std::string name, const Functor& functor, const Where& where,
              const detail::Argument<Views>&... arguments);
  template <class Functor, class... Views>
  void kernel(std::string name, const Functor& functor,
              const detail::Argument<Views>&... arguments) {
    kernel(std::move(name), functor, Where{}, arguments...);
  }

  /// Calls `functor(Point cell, Particle, views...)` for each particle of `over(particles)`.
  template <class Functor, class... Views>
  void kernel(std::string name, const Functor& functor, const detail::Over& over,
              const detail::Argument<Views>&... arguments);

  /// Calls `function(Point cell, Births<T...>)` on the host for each cell: in `initialize` before
  /// all other tasks, and in `advance` after them. Fields that are not listed start from zero.
  template <class Function, class... T>
  void create(std::string name, const Function& function, const detail::Over& over,
              const ParticleField<T>&... fields) {
    const auto with_types = [function](const Point& cell, const detail::Cradle& cradle) {
      function(cell, Births<T...>(cradle));
    };
    add_source({std::move(name), over, {fields.variable()...}, with_types});
  }

  /// Calls `function(Patch&, views...)` on the host for each patch, from any worker thread.
  template <class Function, class... Views>
  void general(std::string name, const Function& function, const Where& where,
               const detail::Argument<Views>&... arguments);
  template <class Function, class... Views>
  void general(std::string name, const Function& function,
               const detail::Argument<Views>&... arguments) {
    general(std::move(name), function, Where{}, arguments...);
  }

  /// These two always run on the cores, so they may call any host code and index their views. If
  /// the data lives on a device, Selvage brings it and takes the results back.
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

  /// Calls `function(Flow&, values...)` once on each rank, to insert tasks. It needs flow.hpp. The
  /// arguments are reductions: it gets a `T` for one that it reads, and for one that it computes a
  /// `T&` that starts at the identity, for this rank's contribution.
  template <class Function, class... Views>
  void flow(std::string name, const Function& function,
            const detail::Argument<Views>&... arguments);

  /// The tasks that `body` declares run again and again within the step, at least once. They follow
  /// all that was declared before, and precede all that is declared later.
  void repeat(std::string name, const Until& until, const std::function<void()>& body);

  /// Takes declarations for a coarser level, each of whose cells covers `ratio` of this one's. A
  /// field that its tasks name is another variable than on this level; a reduction is the same.
  /// The input's boundary conditions do not reach there.
  Tasks coarsened(Int3 ratio) const;

  /// Proposes the size of every step. The least of all proposals counts, and without one the
  /// input's `delt_max`. An input whose step comes out above `stable` is refused.
  void step_size(double constant, double stable = std::numeric_limits<double>::infinity());
  /// Proposes each step's size by a reduction, which `initialize` and `advance` both compute. On
  /// a refined grid, that is the step of level 0, while a constant is each level's own.
  void step_size(const Min<>& reduction);
  /// Likewise, by `rule(const StepEnd&, T result)`, which the host calls between steps.
  template <class T, class Rule>
  void step_size(const Min<T>& reduction, const Rule& rule) {
    add_step_rule(reduction.variable(), [rule](const StepEnd& end, std::span<const double> result) {
      return rule(end, detail::value_of<T>(result.data()));
    });
  }

  /// Says that the nodes lie at these positions, so that the output shows the mesh as it moves.
  void mesh(const NodeField<Vec3>& positions);
  /// What the closing summary calls the updates of cells that it counts, such as "zone-cycles".
  void speed_unit(std::string plural);

  /// Names a field in which tasks count the work that each cell took, in any unit. The load
  /// balancer divides those tasks' time among the patches by it, and not by their cells.
  void work(const CellField<float>& counter);
  /// Gives the load balancer the cost of each patch, in place of its own forecast.
  void weights(Weights of_patch);

  /// The input's levels, coarsest first, and the number of the one that takes these declarations.
  std::vector<GridLevel> levels() const;
  int level() const;

  const Grid& grid() const;
  /// How many points of this centring the domain has.
  std::int64_t count(Centring centring) const;
  /// `region::side(face)`, split by the input's conditions for `label`. It refuses an input that
  /// has none for that side.
  std::vector<BoundaryZone> boundary_zones(const std::string& label, Face face,
                                           Centring centring) const;
  /// The input's condition for `label` on a side, if it gives one and that side is not periodic. It
  /// refuses a condition for only a part of the side.
  std::optional<BoundaryCondition> side_condition(const std::string& label, Face face,
                                                  int material = 0) const;

 private:
  friend class Refinement;
  friend class detail::Declarations;

  void add(detail::TaskDeclaration task);
  void add_source(detail::SourceDeclaration source);
  void add_step_rule(const detail::Variable& reduction, detail::StepRule rule);

  detail::Declarations* declarations_;
  int level_ = 0;
};

}  // namespace selvage
