#include "arches/flow.hpp"
#include "reading.hpp"

namespace selvage::components::fire {
namespace {

int read_order(const Input& arches) {
  const Input integrator = arches.child("TimeIntegrator");
  integrator.ignore("@order", "that of <ExplicitIntegrator> counts");
  const std::string order =
      integrator.child("ExplicitIntegrator").choice("@order", {"first", "second", "third"});
  if (order == "first") return 1;
  return order == "second" ? 2 : 3;
}

Turbulence read_turbulence(const Input& arches) {
  Turbulence turbulence;
  const std::optional<Input> given = arches.find_child("Turbulence");
  if (!given) return turbulence;
  const Input& block = *given;
  const std::string model =
      supported(block, "@model", {"none", "smagorinsky", "compdynamicprocedure"});
  ignore_tags(block, {"turbulentPrandtlNumber", "variance_coefficient", "var_const"},
              "each equation and model has its own");
  block.ignore("filter_cs_squared", "as in Uintah, the coefficient is not filtered again");
  if (model == "smagorinsky") {
    return {Turbulence::Kind::smagorinsky, block.non_negative<double>("cf"),
            block.non_negative<double>("filterl", 0.0),
            block.non_negative<double>("fac_mesh", 1.0)};
  }
  ignore_tags(block, {"cf", "filterl", "fac_mesh"}, "only smagorinsky takes it");
  if (model != "none") turbulence.kind = Turbulence::Kind::dynamic;
  return turbulence;
}

std::vector<Intrusion> read_intrusions(const Input& list, ShapeReader& shapes) {
  std::vector<Intrusion> all;
  for (const Input& block : list.children("intrusion")) {
    block.find<std::string>("@label");
    block.refuse("thin_wall", "a wall that is thinner than a cell");
    const std::optional<Input> heat = block.find_child("constant_temperature");
    all.push_back({block, shapes.read(block.child("geom_object")), block.flag("inverted"),
                   heat ? heat->non_negative<double>("@T") : 298});
  }
  return all;
}

Input table_of(const Input& arches) {
  for (const Input& saved : arches.root().child("DataArchiver").children("save"))
    saved.find<bool>("@table_lookup");  // Any variable of the table can be saved.
  refuse_tags(arches, {"KokkosSolver", "ScalarTransport", "MomentumTransport", "Initialization"},
              "Uintah's second solver, with its own tags");
  refuse_tags(arches, {"CQMOM", "LagrangianParticles"}, "particles by another method than DQMOM");
  return arches.child("Properties").child("table");
}

}  // namespace

Setup::Setup(const Input& arches) : block(arches), mixing(table_of(arches)) {
  const Input constants = arches.root().child("PhysicalConstants");
  gravity = constants.get("gravity", Vec3{});
  viscosity = constants.non_negative<double>("viscosity");
  reference_cell = constants.find<Int3>("reference_point");
  arches.root().ignore("MPM", "arches has no solids");
  ignore_tags(arches, {"Python_BC"}, "it is for a script that writes inputs");
  arches.ignore("turnonMixedModel", "Uintah no longer reads it");
  ignore_tags(arches, {"recompileTaskgraph"}, "the tasks never change");
  stages = flow::runge_kutta(read_order(arches));
  turbulence = read_turbulence(arches);
  for (const std::string& own :
       {label::velocity, label::centred_velocity, std::string("volFraction")})
    provide(own, Beyond::extra_cells);
  provide(label::eddy_viscosity, Beyond::conditions);
  provide(label::density);
  provide(label::strain_rate);

  const Input properties = arches.child("Properties");
  filters_density_rate = properties.get("filter_drhodt", false);
  has_three_densities = !properties.get("first_order_drhodt", true);
  relaxation = properties.find<double>("density_relaxation");
  if (relaxation && (*relaxation <= 0 || *relaxation > 1))
    properties.child("density_relaxation").fail("it is not above 0 and at most 1", "Try 0.5");
  if (relaxation && (filters_density_rate || has_three_densities)) {
    properties.fail("with <density_relaxation> no past densities give the rate",
                    "Remove <filter_drhodt> and <first_order_drhodt>");
  }
  properties.ignore("inverse_density_average", "the table gives the density of the blended state");
  if (const std::optional<Input> sides = arches.find_child("BoundaryConditions")) {
    closes_corners = sides->flag("suppress_corner_recirculation");
    sides->ignore("force_area_calc", "areas are always counted");
    sides->ignore("wall_csmag", "that of <wall_closure> counts");
    if (const std::optional<Input> list = sides->find_child("intrusions"))
      intrusions = read_intrusions(*list, shapes);
  }
  if (const std::optional<Input> equations = arches.find_child("TransportEqns")) {
    for (const Input& equation : equations->children("Eqn"))
      scalars.push_back(read_scalar(equation, *this));
  }
  for (const std::string& input : mixing.inputs) {
    use(input, mixing.element);
    if (Scalar* own = scalar(input); own != nullptr && mixing.table) own->when = 0;
  }
  const bool limits_density = properties.get("limit_face_density", false);
  const Scalar* first = mixing.inputs.empty() ? nullptr : scalar(mixing.inputs[0]);
  const bool has_limiter = first != nullptr;
  if (limits_density && has_limiter) {
    density_limiter = first->limiter;
    provide(carrier_label(*this), Beyond::extra_cells);
  }
  read_solver(arches.child("ExplicitSolver"));
  add_intrusion_inlets(*this);
  add_models(arches, *this);
  schedule_sources();
  check_labels();
  if (limits_density && !has_limiter) {  // Last, since a misspelt label is the likelier cause.
    properties.child("limit_face_density")
        .fail("no equation gives the table its first axis, and the density its limiter",
              "Remove it");
  }
}

void Setup::read_solver(const Input& solver) {
  longest_step = positive(solver, "initial_dt", 1.0);
  most_energy = solver.find<double>("max_ke_allowed");
  redoes_negative_density = solver.get("restartOnNegativeDensityGuess", false);
  turbulence.in_every_stage = solver.get("turbModelCalcForAllRKSteps", true);
  if (solver.get("turbModelCalcFreq", 1) != 1)
    solver.refuse("turbModelCalcFreq", "an eddy viscosity in only some steps");
  if (solver.get("maxDensityLag", 0.0) > 0)
    solver.refuse("maxDensityLag", "a limit on the lag of the density");
  ignore_tags(solver, {"NoisyDensityGuess", "print_total_ke"}, "steps print nothing of their own");
  ignore_tags(solver, {"kineticEnergy_fromFC", "variable_dt"}, "as in Uintah, that is always so");
  momentum = read_momentum(solver.child("MomentumSolver"), *this);
  const Input pressure = solver.child("PressureSolver");
  refuse_if_true(pressure, {"do_only_last_projection"});
  pressure.ignore("enforce_solvability", "the solver always does that");
  if (!pressure.get("normalize_pressure", false)) reference_cell.reset();
  mass_sources = read_sources(pressure, *this);
  convergence = read_convergence(pressure, "pressure");
}

void Setup::schedule_sources() {
  for (const auto& source : sources) {
    const auto is_own = [&](const WeightedSource& each) {
      return std::ranges::count(source->rates, each.label) > 0;
    };
    int first = source->is_vector ? 1 : 2;
    for (const Scalar& each : scalars) {
      if (std::ranges::any_of(each.sources, is_own)) first = std::min(first, each.when);
    }
    source->when = source->when.value_or(first);
  }
}

void Setup::check_labels() {
  for (std::size_t n = 0; n < used_.size(); ++n) {
    const auto [name, asker] = used_[n];
    if (provides(name)) continue;
    if (name == label::radiation_temperature) {
      provide(name, Beyond::extra_cells);
      use(label::temperature, asker);
      continue;
    }
    if (!mixing.has(name)) {
      asker.fail("nothing computes '" + name + "'",
                 "Name an equation, a source, a model or a variable of the table");
    }
    columns.push_back(name);
    provide(name);
  }
}

void Setup::provide(const std::string& label, Beyond beyond) { provided_[label] = beyond; }

std::string Setup::use(const std::string& label, const Input& asker) {
  return used_.emplace_back(label == "densityCP" ? label::density : label, asker).first;
}

std::string Setup::use(const Input& element, const std::string& tag,
                       const std::optional<std::string>& fallback) {
  const std::string label = fallback ? element.get(tag, *fallback) : element.get<std::string>(tag);
  return use(label, element.find_child(tag).value_or(element));
}

Beyond Setup::beyond(const std::string& label) const {
  const auto found = provided_.find(label);
  return found == provided_.end() ? Beyond::zero_gradient : found->second;
}

Scalar* Setup::scalar(const std::string& label) {
  const auto found = std::ranges::find(scalars, label, &Scalar::label);
  return found == scalars.end() ? nullptr : &*found;
}

}  // namespace selvage::components::fire
