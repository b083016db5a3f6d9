// Compressible flow of an ideal gas, on one level or on a refined grid.
#include <selvage/components.hpp>
#include <selvage/components/euler.hpp>
#include <selvage/initial_values.hpp>
#include <selvage/selvage.hpp>

#include <optional>

#include "godunov.hpp"
#include "gravity.hpp"
#include "side_tasks.hpp"
#include "start.hpp"
#include "step_size.hpp"

namespace selvage::components {
namespace gas {
namespace {

struct Fill {
  const Start* start;
  int level;

  void operator()(Point p, Out<Conserved> state) const { state[p] = start->mean_of(level, p); }
};

struct FillPrimitives {
  Fill fill;
  Gas gas;

  void operator()(Point p, Out<double> density, Out<Vec3> velocity, Out<double> pressure) const {
    const Primitive w = gas.primitive(fill.start->mean_of(fill.level, p));
    density[p] = w[0];
    velocity[p] = Vec3{w[1], w[2], w[3]};
    pressure[p] = w[4];
  }
};

/// It runs on the host, to report a bad value at the <Initial> that has given it.
struct Conserve {
  Gas gas;
  std::optional<Input> given_density;
  std::optional<Input> given_pressure;

  void operator()(Point p, In<double> density, In<Vec3> velocity, In<double> pressure,
                  Out<Conserved> state) const {
    if (given_density && density[p] <= 0) refuse_start(*given_density, "density", p.position());
    if (given_pressure && pressure[p] <= 0) refuse_start(*given_pressure, "pressure", p.position());
    const Vec3 u = velocity[p];
    state[p] = gas.conserved({density[p], u[0], u[1], u[2], pressure[p]});
  }
};

struct Show {
  Gas gas;
  double density_floor;
  double pressure_floor;

  KOKKOS_FUNCTION void operator()(Point p, In<Conserved> state, Out<double> density,
                                  Out<Vec3> velocity, Out<double> pressure) const {
    const Primitive w = gas.primitive(state[p]);
    density[p] = larger(w[0], density_floor);
    velocity[p] = Vec3{w[1], w[2], w[3]};
    pressure[p] = larger(w[4], pressure_floor);
  }
};

struct AddUp {
  KOKKOS_FUNCTION void operator()(Point p, In<Conserved> state, double& mass,
                                  double& energy) const {
    const double volume = p.spacing()[0] * p.spacing()[1] * p.spacing()[2];
    mass = volume * state.component(p, 0);
    energy = volume * state.component(p, 4);
  }
};

struct HasJump {
  Gas gas;
  double density_jump;
  double pressure_jump;

  /// Positive if the two differ by more than a share `jump` of the lesser, unless that is 0.
  KOKKOS_FORCEINLINE_FUNCTION static double excess(double a, double b, double jump) {
    return jump * (std::abs(a - b) - jump * smaller(a, b));
  }

  KOKKOS_FUNCTION bool operator()(Point p, In<Conserved> state) const {
    const Primitive w = gas.primitive(state[p]);
    double most = 0;
    SELVAGE_UNROLL
    for (int face = 0; face < 6; ++face) {
      const Primitive other = gas.primitive(state[p + outward(static_cast<Face>(face))]);
      most = larger(most, excess(w[0], other[0], density_jump));
      most = larger(most, excess(w[4], other[4], pressure_jump));
    }
    return most > 0;
  }
};

/// Interpolating each component alone can make a pressure negative. A ghost must also stay near the
/// coarse cell, which pays for the flux that the ghost sends and has to remain positive.
struct IsNearCoarse {
  KOKKOS_FUNCTION bool operator()(const Conserved& coarse, const Conserved& fine) const {
    constexpr double share = 0.7;
    return positivity(fine - share * coarse) > 0 && positivity(coarse - share * fine) > 0;
  }
};

}  // namespace

/// The tasks behind `GasDynamics`.
class Equations {
 public:
  explicit Equations(const Input& input)
      : block_(input), settings_(input), gas_{settings_.gamma, 1 / (settings_.gamma - 1)} {}

  void initialize(Tasks& tasks) {
    if (!tasks.levels().back().is_regridded) {
      for (const char* name : {"density_jump", "pressure_jump"}) {
        block_.ignore(name, "nothing regrids");
      }
    }
    if (!start_) start_.emplace(settings_, tasks.levels());
    const Sides sides(tasks);
    const CellField<Conserved>& state = sides.state();
    const Fill fill{&*start_, tasks.level()};
    if (const std::optional<Conserve> conserve = start_from_primitives(tasks, state)) {
      tasks.host_kernel("fill", FillPrimitives{fill, gas_}, computes(density_), computes(velocity_),
                        computes(pressure_));
      tasks.host_kernel("conserve", *conserve, reads(density_), reads(velocity_), reads(pressure_),
                        computes(state));
      propose_step(tasks, sides);
    } else {
      tasks.host_kernel("fill", fill, computes(state));
      propose_step(tasks, sides);
      show(tasks, state);
    }
    add_up(tasks, state);
  }

  /// Returns whether it has proposed the next step, which it can if no source follows.
  bool transport(Tasks& tasks, bool is_final) const {
    const Sides sides(tasks);
    const CellField<Conserved>& state = sides.state();
    const Scheme scheme = scheme_on(tasks);
    const bool uses_ghosts = sides.is_box() && !has_gravity();
    const std::vector<Boundary> corrected = sides.to_correct(tasks, uses_ghosts);
    const bool is_uniform = tasks.levels().size() == 1;
    const bool proposes = is_final && is_uniform && uses_ghosts && corrected.empty();

    if (!uses_ghosts) mark_cells(tasks, sides);
    if (has_gravity()) {
      step_under_gravity(tasks, state, scheme, gravity_on(tasks));
    } else {
      step_by_stored_fluxes(tasks, state, proposes);
    }
    if (!sides.is_box() && !has_gravity()) {
      tasks.kernel("step near walls", StepNearWalls{scheme}, reads(old(state), halo::all(2)),
                   reads(marks_of_cells(), halo::all(2)), modifies(state));
    }
    for (const Boundary& boundary : corrected) {
      if (uses_ghosts) {
        correct_flux(tasks, state, boundary, scheme);
      } else {
        correct_flux(tasks, state, boundary, scheme, gravity_on(tasks));
      }
    }
    return proposes;
  }

  void finish_step(Tasks& tasks, bool has_proposal) const {
    const Sides sides(tasks);
    if (!has_proposal) propose_step(tasks, sides);
    const Vec3 g = settings_.gravity;
    const double falling =
        dot(cells_crossed(tasks), Vec3{std::abs(g[0]), std::abs(g[1]), std::abs(g[2])});
    tasks.step_size(
        step_, StepRule{settings_.cfl, falling, [sides](int opening) { sides.blame(opening); }});
    show(tasks, sides.state());
    add_up(tasks, sides.state());
  }

  void refine(Refinement& refinement) const {
    const Tasks& tasks = refinement.tasks();
    const CellField<Conserved> state = Sides(tasks).state();
    if (has_gravity()) {
      conserve_under_gravity(refinement, state, scheme_on(tasks), gravity_on(tasks));
    } else {
      refinement.conserve(state, StoredFlux{}, at_both_faces(tasks, 0), at_both_faces(tasks, 1),
                          at_both_faces(tasks, 2));
    }
    refinement.interpolate_where(state, IsNearCoarse{});
    refinement.flag(HasJump{gas_, settings_.density_jump, settings_.pressure_jump},
                    reads(state, halo::faces(1)));
    refinement.flag_at_start([this, level = tasks.level()](const Box& cells) {
      return start_ && start_->holds_surface(level, cells);
    });
  }

  GasDynamics::Fields fields(const Tasks& tasks) const {
    return {tasks.qualified(Sides(tasks).state()), tasks.qualified(density_),
            tasks.qualified(velocity_), tasks.qualified(pressure_)};
  }

  double gamma() const { return gas_.gamma; }

 private:
  /// If the input sets one of them.
  std::optional<Conserve> start_from_primitives(const Tasks& tasks,
                                                const CellField<Conserved>& state) const {
    const Conserve conserve{gas_, find_initial(block_, tasks, density_),
                            find_initial(block_, tasks, pressure_)};
    if (!conserve.given_density && !conserve.given_pressure &&
        !find_initial(block_, tasks, velocity_)) {
      return std::nullopt;
    }
    if (const std::optional<Input> whole = find_initial(block_, tasks, state)) {
      whole->fail("this sets the whole state, and another <Initial> sets a part of it",
                  "Set either the state, or any of the density, the velocity and the pressure");
    }
    return conserve;
  }

  Scheme scheme_on(const Tasks& tasks) const { return {gas_, tasks.grid().inverse_spacing()}; }

  bool has_gravity() const { return settings_.gravity != Vec3{}; }

  Gravity gravity_on(const Tasks& tasks) const {
    const Grid& grid = tasks.grid();
    Gravity gravity{settings_.gravity, {}};
    for (int axis = 0; axis < 3; ++axis) {
      if (!grid.is_flat(axis)) gravity.drop[axis] = settings_.gravity[axis] * grid.spacing[axis];
    }
    return gravity;
  }

  /// A level that ends inside the domain has no cells beyond its high edges, but it has their
  /// nodes.
  static bool has_fluxes_on_nodes(const Tasks& tasks) {
    return !tasks.levels()[tasks.level()].covers_domain;
  }
  static CellField<Conserved> flux_on_cells(int axis) {
    return {std::string(".flux ") + "xyz" [axis], ExtraCells { 1 }};
  }
  static NodeField<Conserved> flux_on_nodes(int axis) {
    return {std::string(".flux at nodes ") + "xyz" [axis], ExtraCells { 0 }};
  }
  static decltype(reads(flux_on_cells(0))) at_both_faces(const Tasks& tasks, int axis) {
    const Halo high = halo::toward(face_of(axis, true), 1);
    return has_fluxes_on_nodes(tasks) ? reads(flux_on_nodes(axis), high)
                                      : reads(flux_on_cells(axis), high);
  }

  void store_fluxes(Tasks& tasks, const CellField<Conserved>& state) const {
    const Scheme scheme = scheme_on(tasks);
    if (has_fluxes_on_nodes(tasks)) {
      tasks.kernel("fluxes", LowFluxes{scheme}, reads(old(state), halo::all(2)),
                   computes(flux_on_nodes(0)), computes(flux_on_nodes(1)),
                   computes(flux_on_nodes(2)));
      return;
    }
    tasks.kernel("fluxes", LowFluxes{scheme},
                 reads(old(state), Halo{Int3::filled(2), Int3::filled(1), true}),
                 computes(flux_on_cells(0)), computes(flux_on_cells(1)),
                 computes(flux_on_cells(2)));
    for (int axis = 0; axis < 3; ++axis) {
      const Face face = face_of(axis, true);
      tasks.kernel("flux through " + std::string(name_of(face)), SideFlux{{scheme}, axis},
                   on(region::extra(face)),
                   reads(old(state), Halo{Int3::filled(1) + unit(axis), Int3::filled(1), true}),
                   computes(flux_on_cells(axis)));
    }
  }

  void step_by_stored_fluxes(Tasks& tasks, const CellField<Conserved>& state, bool is_final) const {
    store_fluxes(tasks, state);
    tasks.kernel("step", ApplyFluxes{scheme_on(tasks), proposal_on(tasks), is_final},
                 reads(old(state)), at_both_faces(tasks, 0), at_both_faces(tasks, 1),
                 at_both_faces(tasks, 2), computes(state), computes(step_));
  }

  ProposeStep proposal_on(const Tasks& tasks) const {
    return {gas_, cells_crossed(tasks) * (1 / settings_.cfl)};
  }

  void propose_step(Tasks& tasks, const Sides& sides) const {
    tasks.kernel("propose step", proposal_on(tasks), reads(sides.state()), computes(step_));
    propose_step_at_sides(tasks, sides, proposal_on(tasks), step_);
  }

  void show(Tasks& tasks, const CellField<Conserved>& state) const {
    tasks.kernel("show", Show{gas_, settings_.density_floor, settings_.pressure_floor},
                 reads(state), computes(density_), computes(velocity_), computes(pressure_));
  }

  void add_up(Tasks& tasks, const CellField<Conserved>& state) const {
    if (tasks.level() > 0) return;  // Level 0 holds the means of the others.
    tasks.kernel("add up", AddUp{}, reads(state), computes(mass_), computes(energy_));
    if (has_gravity()) add_up_potential(tasks, state, settings_.gravity);
  }

  Input block_;
  Settings settings_;
  Gas gas_;
  std::optional<Start> start_;
  CellField<double> density_{"density", ExtraCells{0}};
  CellField<Vec3> velocity_{"velocity", ExtraCells{0}};
  CellField<double> pressure_{"pressure", ExtraCells{0}};
  Min<> step_{"stable_step"};
  Sum<> mass_{"TotalMass"};
  Sum<> energy_{"TotalEnergy"};
};

namespace {

class Euler : public RefinedComponent {
 public:
  explicit Euler(const Input& input) : flow_(input) {}

  void initialize(Tasks& tasks) override { flow_.initialize(tasks); }
  void advance(Tasks& tasks) override { flow_.advance(tasks); }
  void refine(Refinement& refinement) override { flow_.refine(refinement); }

 private:
  GasDynamics flow_;
};

}  // namespace
}  // namespace gas

GasDynamics::GasDynamics(const Input& block)
    : equations_(std::make_unique<gas::Equations>(block)) {}
GasDynamics::~GasDynamics() = default;

void GasDynamics::initialize(Tasks& tasks) { equations_->initialize(tasks); }
void GasDynamics::advance(Tasks& tasks) const {
  equations_->finish_step(tasks, equations_->transport(tasks, true));
}
void GasDynamics::transport(Tasks& tasks) const { equations_->transport(tasks, false); }
void GasDynamics::finish_step(Tasks& tasks) const { equations_->finish_step(tasks, false); }
void GasDynamics::refine(Refinement& refinement) const { equations_->refine(refinement); }
GasDynamics::Fields GasDynamics::fields(const Tasks& tasks) const {
  return equations_->fields(tasks);
}
double GasDynamics::gamma() const { return equations_->gamma(); }

ComponentType euler() { return component<gas::Euler>("euler", "Euler"); }

}  // namespace selvage::components
