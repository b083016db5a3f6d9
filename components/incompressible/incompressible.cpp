// Incompressible flow on a staggered grid, with Smagorinsky's closure and a buoyant scalar. Each of
// the three Runge-Kutta stages ends with a projection. docs/physics/incompressible.md is the
// manual.
#include <selvage/components.hpp>

#include <algorithm>

#include "boundaries.hpp"
#include "model.hpp"
#include "side_checks.hpp"

namespace selvage::components::flow {
namespace {

double filter_width(const Grid& grid) {
  double volume = 1;
  int dimensions = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.is_flat(axis)) continue;
    volume *= grid.spacing[axis];
    ++dimensions;
  }
  return std::pow(volume, 1.0 / std::max(dimensions, 1));
}

void declare_closure(Tasks& tasks, const Model& model, const std::string& name,
                     const State& state) {
  const Grid& grid = tasks.grid();
  const auto& [u, v, w] = state.velocity;
  const Halo around = halo::all(1);
  tasks.kernel(
      name,
      EddyViscosity{grid.inverse_spacing(), model.settings.fluid.smagorinsky * filter_width(grid)},
      reads(u, around), reads(v, around), reads(w, around), computes(state.eddy),
      computes(state.divergence));
}

/// That of the fluid at rest, for an outflow whose pressure is not given.
Vec3 hydrostatic_gradient(const Gravity& gravity, const Grid& grid) {
  Vec3 gradient{};
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.periodic[axis] == 0) gradient[axis] = gravity.acceleration[axis];
  }
  return gradient;
}

template <int A>
void declare_acceleration(Tasks& tasks, const Model& model, const Stage& stage,
                          const std::string& name, const FaceFields& rates) {
  const FaceFields& from = stage.from.velocity;
  const Gravity& gravity = model.settings.gravity;
  const Accelerate<A> fluxes{tasks.grid().inverse_spacing(), model.settings.fluid.viscosity};
  const auto& rate = along<A>(rates);
  const auto accelerate = [&](const std::string& what, const auto& kernel, const Region& faces) {
    const Halo around = halo::all(1);
    tasks.kernel("accelerate " + what, kernel, on(faces), stage.input(from.x, around),
                 stage.input(from.y, around), stage.input(from.z, around),
                 stage.input(stage.from.eddy, around), computes(rate));
    if (gravity.acceleration[A] == 0) return;
    tasks.kernel("add weight to " + what, AddWeight{gravity, A}, on(faces),
                 stage.input(stage.from.scalar, across(A)), modifies(rate));
  };
  accelerate(name, fluxes, region::interior());
  if (!model.sides.has(&Zone::is_open)) {
    tasks.kernel("close walls to " + name, SetToZero{}, on(region::boundary()), computes(rate));
    return;
  }
  for (const Zone& zone : model.sides.zones()) {
    if (zone.axis() != A) continue;
    const std::string what = name + " on " + std::string(name_of(zone.face));
    if (zone.is_outflow()) {
      const AccelerateOutflow<A> outflow{{fluxes, sign_of(zone.face)},
                                         zone.pressure.has_value(),
                                         zone.pressure.value_or(Formula(0)),
                                         stage.from_fraction(),
                                         hydrostatic_gradient(gravity, tasks.grid())};
      accelerate(what, outflow, zone.faces);
    } else {
      tasks.kernel("impose " + what,
                   FollowVelocity{zone.velocity.component(A), stage.blend, stage.from_fraction(),
                                  stage.to.fraction},
                   zone.on_faces(), reads(old(along<A>(model.state.velocity))),
                   stage.input(along<A>(from)), reads(old(model.stable_step)), computes(rate));
    }
  }
}

void declare_projection(Tasks& tasks, const Model& model, const Stage& stage,
                        const FaceFields& rates, const Solver& solver) {
  const Vec3 inverse = tasks.grid().inverse_spacing();
  const State& start = model.state;
  const CellField<double> source("pressure_source" + stage.number, ExtraCells{0});
  agree_between_levels(tasks, rates);
  tasks.kernel("pressure source " + stage.number, PressureSource{inverse, stage.blend},
               reads(rates.x, across(0)), reads(rates.y, across(1)), reads(rates.z, across(2)),
               reads(old(start.divergence)), stage.input(stage.from.divergence),
               reads(old(model.stable_step)), computes(source));
  solver.solve(source, "pressure" + stage.number);
  const FaceFields force = hidden_faces("pressure_force" + stage.number);
  solver.flux(force);
  for_each_axis([&](auto axis, const std::string& name) {
    constexpr int a = decltype(axis)::value;
    tasks.kernel("project " + name + stage.number, Project{stage.blend},
                 reads(old(along<a>(start.velocity))), stage.input(along<a>(stage.from.velocity)),
                 reads(along<a>(rates)), reads(along<a>(force)),
                 computes(along<a>(stage.to.velocity)));
  });
}

void declare_stage(Tasks& tasks, const Model& model, const Stage& stage, const Solver& solver) {
  const Vec3 inverse = tasks.grid().inverse_spacing();
  const Fluid& fluid = model.settings.fluid;
  const std::string& n = stage.number;
  const auto& [u, v, w] = stage.from.velocity;
  const TransportScalar transport{inverse, stage.blend, fluid.diffusivity,
                                  1 / fluid.turbulent_schmidt};
  declare_scalar_flux(tasks, transport, stage);
  tasks.kernel("transport scalar " + n, transport, stage.input(u, across(0)),
               stage.input(v, across(1)), stage.input(w, across(2)),
               stage.input(stage.from.eddy, halo::faces(1)), reads(old(model.state.scalar)),
               stage.input(stage.from.scalar, halo::faces(1)), computes(stage.to.scalar));
  const FaceFields rates{
      {"u_rate" + n, ExtraCells{0}}, {"v_rate" + n, ExtraCells{0}}, {"w_rate" + n, ExtraCells{0}}};
  for_each_axis([&](auto axis, const std::string& name) {
    declare_acceleration<decltype(axis)::value>(tasks, model, stage, name + n, rates);
  });
  declare_projection(tasks, model, stage, rates, solver);
  declare_closure(tasks, model, "eddy viscosity " + n, stage.to);
}

/// The pressure at the end of the step, to second order, from that of the stage just solved.
void declare_pressure(Tasks& tasks, const Model& model, int stage, bool has_timed_inflow) {
  // The stages see the flow at 0, 1 and 1/2 of the step, but an inflow's acceleration at 1/2, 0
  // and 5/8. The first weights extrapolate both to 1.
  const Vec3 weights = has_timed_inflow ? Vec3{-4.0 / 3, -1.0 / 3, 8.0 / 3} : Vec3{0, 1, 0};
  if (weights[stage] == 0) return;
  if (stage == 0 || weights[stage - 1] == 0) {
    tasks.kernel("keep pressure", KeepPressure{weights[stage]}, reads(model.stage_pressure),
                 computes(model.pressure));
  } else {
    tasks.kernel("add pressure " + std::to_string(stage + 1), AddPressure{weights[stage]},
                 reads(model.stage_pressure), modifies(model.pressure));
  }
}

/// Without an outflow, the solver would spread a net inflow over the domain as a divergence.
void declare_balance(Tasks& tasks, const Sides& sides) {
  if (sides.has(&Zone::is_outflow) || !sides.has(&Zone::is_inflow)) return;
  const Sum<> net("net_inflow");
  const Sum<> gross(".gross_inflow");
  for (const Zone& zone : sides.zones()) {
    if (!zone.is_inflow()) continue;
    tasks.kernel("inflow on " + std::string(name_of(zone.face)),
                 GivenInflow{zone.velocity, zone.face}, zone.on_faces(), computes(net),
                 computes(gross));
  }
  tasks.fail_if(when([](double flux, double size) { return !is_balanced(flux, size); }, net, gross),
                "the given velocities bring a net inflow, but there is no outflow. Give a side a "
                "Dirichlet condition for the pressure");
}

class Incompressible : public RefinedComponent {
 public:
  explicit Incompressible(Input input)
      : settings_(input), convergence_(read_convergence(input, "pressure")) {}

  void initialize(Tasks& tasks) override {
    settings_.check_start(tasks.grid(), tasks.count(Centring::cell));
    const Model model(settings_, tasks);
    check_levels(tasks, model);
    check_side_values(model.sides, tasks.grid());
    declare_balance(tasks, model.sides);
    declare_start(tasks, model);
    declare_closure(tasks, model, "eddy viscosity", model.state);
    declare_stable_step(tasks, model);
    if (!starts_from_centred_velocity(tasks, model)) declare_centred_velocity(tasks, model);
    declare_measures(tasks, model);
  }

  void advance(Tasks& tasks) override {
    const Model model(settings_, tasks);
    const std::vector<RungeKuttaStage> scheme = runge_kutta(3);
    const State first(model.sides, tasks, "1", scheme[0].to);
    const State second(model.sides, tasks, "2", scheme[1].to);
    const std::array stages{Stage{"1", scheme[0].blend, model.state, first, scheme[0].weight},
                            Stage{"2", scheme[1].blend, first, second, scheme[1].weight},
                            Stage{"3", scheme[2].blend, second, model.state, scheme[2].weight}};
    const bool has_timed_inflow = model.sides.has(&Zone::is_timed_inflow);
    declare_step_control(tasks, model);
    if (has_timed_inflow) declare_balance(tasks, model.sides);
    const Solver solver(tasks, "pressure", poisson_equation(model.stage_pressure, tasks.grid()),
                        convergence_);
    for (int stage = 0; stage < 3; ++stage) {
      declare_stage(tasks, model, stages[stage], solver);
      declare_pressure(tasks, model, stage, has_timed_inflow);
    }
    declare_stable_step(tasks, model);
    declare_centred_velocity(tasks, model);
    declare_measures(tasks, model);
    declare_obstacle_force(tasks, model);
  }

  void refine(Refinement& refinement) override {
    declare_refinement(refinement, Model(settings_, refinement.tasks()));
  }

 private:
  Settings settings_;
  Convergence convergence_;
};

}  // namespace
}  // namespace selvage::components::flow

selvage::ComponentType selvage::components::incompressible() {
  return component<flow::Incompressible>("incompressible", "Incompressible");
}
