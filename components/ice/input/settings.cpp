// Reads <CFD>, and the blocks that go with it.
#include "ice/settings.hpp"

#include "reading.hpp"

namespace selvage::components::fluids {
namespace {

void read_advection(const Input& block, Settings& settings) {
  settings.is_second_order = block.choice("@type", {"FirstOrder", "SecondOrder"}) == "SecondOrder";
  settings.has_compatible_fluxes =
      block.get("@useCompatibleFluxes", block.get("@compatibleFluxes", true));
}

Implicit read_implicit(const Input& block, const Settings& settings) {
  // One fluid's density varies smoothly, and slabs would only take memory.
  const auto smoother =
      settings.count() == 1 ? Convergence::Smoother::points : Convergence::Smoother::automatic;
  Implicit implicit{read_convergence(block, "implicitPressure", smoother),
                    positive(block, "outer_iteration_tolerance"),
                    block.get<int>("max_outer_iterations"),
                    block.get("iters_before_timestep_restart", 5)};
  implicit.convergence.redo = settings.redo_rule();
  if (implicit.most_passes < 1 || implicit.passes_before_redo < 1)
    block.fail("this allows no outer iteration", "Use limits of 1 or more");
  return implicit;
}

void read_step_control(const Input& block, Settings& settings) {
  settings.sums_outflows = block.choice("Scheme_for_delT_calc", {"aggressive", "conservative"},
                                        "aggressive") == "conservative";
  settings.sound_knob = block.non_negative<double>("knob_for_speedSound", settings.sound_knob);
  if (settings.sound_knob > 1)
    block.child("knob_for_speedSound").fail("this is out of range", "Use 0 to 1");
  if (settings.sums_outflows) {
    block.ignore("knob_for_diffusion", "the scheme is conservative");
  } else {
    settings.diffusion_knob = block.non_negative<double>("knob_for_diffusion", 1);
  }
}

void read_heating(const Input& block, Settings& settings) {
  const std::vector<double> only_fluid(1, settings.solids);
  const auto heated = settings.fluids().size() == 1
                          ? block.get("add_heat_matls", only_fluid)
                          : block.get<std::vector<double>>("add_heat_matls");
  const auto rates = block.get<std::vector<double>>("add_heat_coeff");
  if (rates.size() != heated.size())
    block.fail("these two lists differ in length", "Give each material a rate");
  for (std::size_t n = 0; n < heated.size(); ++n) {
    if (heated[n] < 0 || heated[n] >= settings.count() || heated[n] != std::floor(heated[n]))
      block.child("add_heat_matls")
          .fail("one of these materials does not exist", "Count from 0, the solids first");
    settings.properties[static_cast<int>(heated[n])].heating += rates[n];
  }
  settings.heating_starts = block.get<double>("add_heat_t_start");
  settings.heating_ends = block.get<double>("add_heat_t_final");
}

void read_turbulence(const Input& method, Settings& settings) {
  for (const Input& block : method.children("turbulence")) {
    if (const auto other = unknown_option({"Smagorinsky"}, block.find<std::string>("@model")))
      method.refuse("turbulence", *other);
    block.choice("@model", {"Smagorinsky"});
    settings.smagorinsky = block.non_negative<double>("model_constant");
    ignore_tags(block, {"filter_width", "turb_Pr"},
                "as in Uintah, the cell is the filter, and eddies carry no heat");
    if (std::ranges::none_of(settings.properties, &Properties::is_viscous))
      block.fail("no fluid is viscous, so none would be turbulent",
                 "Give one a <dynamic_viscosity>");
  }
}

void read_gravity(const Input& method, Settings& settings) {
  const std::optional<Input> given = settings.root.find_child("PhysicalConstants");
  if (!given) return;
  const Input& constants = *given;
  settings.gravity = constants.get("gravity", Vec3{});
  if (settings.solids == 0) constants.ignore("reference_pressure", "only solids take it");
  settings.is_hydrostatic =
      method.get("applyHydrostaticPressure", true) && settings.gravity != Vec3{};
  if (settings.surrounding < 0 && settings.fluids().size() == 1)
    settings.surrounding = settings.solids;
  if (settings.surrounding < 0 && settings.is_hydrostatic) {
    constants.child("gravity").fail("no fluid's weight gives the pressure under gravity",
                                    "Set <isSurroundingMatl> in one <material>");
  }
}

void read_lodi(const Input& block, Settings& settings) {
  const std::optional<Vec3> velocity = block.find<Vec3>("vel_infinity");
  const std::optional<double> density = block.find<double>("rho_infinity");
  if (velocity.has_value() != density.has_value())
    block.fail("an inflow needs both <vel_infinity> and <rho_infinity>", "Give both, or neither");
  const Material& material = settings.mixture.named(block, "material", is_fluid);
  settings.lodi = {material.number,
                   positive(block, "press_infinity"),
                   block.non_negative<double>("sigma", 0.27),
                   block.get("Li_scale", 1.0),
                   velocity.has_value(),
                   velocity.value_or(Vec3{}),
                   density.value_or(0)};
}

void read_refinement(const Input& block, Settings& settings) {
  settings.corrects_fluxes = block.get("do_Refluxing", true);
  const int order = block.get("orderOfInterpolation", 1);
  if (order < 0 || order > 2)
    block.child("orderOfInterpolation").fail("this is out of range", "Use 0, 1 or 2");
  if (order == 2)
    block.child("orderOfInterpolation").notice("the interpolation is linear, which keeps the mass");
  settings.interpolates_linearly = order > 0;
  block.ignore("orderOf_CFI_Interpolation", "ghost cells are interpolated as new cells are");
  block.ignore("ClampSpecificVolume", "as in Uintah, it counts only in <CFD>");
  for (const Input& list : block.children("Refinement_Criteria_Thresholds")) {
    for (const Input& each : list.children("Variable")) {
      const std::string name =
          each.choice("@name", {"rho_CC", "temp_CC", "vol_frac_CC", "vel_CC", "press_CC"});
      const auto value = each.non_negative<double>("@value");
      const bool takes_all = each.get<std::string>("@matl", "all") == "all";
      const int first = takes_all ? 0 : each.get<int>("@matl");
      if (first < 0 || first >= settings.count())
        each.child("@matl").fail("this material does not exist", "Count from 0, or use all");
      for (int material = first; material < (takes_all ? settings.count() : first + 1); ++material)
        settings.thresholds.push_back({name, name == "press_CC" ? 0 : material, value});
    }
  }
}

}  // namespace

Settings::Settings(const Input& input, const Models& registry, ShapeReader& shapes,
                   const std::vector<SolidInCells>& given_solids)
    : root(input.root()),
      solids(static_cast<int>(given_solids.size())),
      cfl(positive(input, "cfl")) {
  mixture.shapes = &shapes;
  read_materials(*this, given_solids);
  const Input method = input.child("ICE");
  read_advection(method.child("advection"), *this);
  clamps_volume = method.get("ClampSpecificVolume", false);
  most_equilibration_passes = method.non_negative<int>("max_iteration_equilibration", 100);
  if (const std::optional<Input> block = method.find_child("ImplicitSolver")) {
    implicit = read_implicit(*block, *this);
    sound_knob = 0.5;
  }
  if (const std::optional<Input> block = method.find_child("TimeStepControl"))
    read_step_control(*block, *this);
  if (const std::optional<Input> block = method.find_child("fixedPressureGradient"))
    fixed_gradient = {block->get("x_dir", 0.0), block->get("y_dir", 0.0), block->get("z_dir", 0.0)};
  if (const std::optional<Input> block = method.find_child("ADD_HEAT")) read_heating(*block, *this);
  if (const std::optional<Input> block = method.find_child("customInitialization"))
    custom_starts = read_custom_starts(*block);
  method.refuse("wallShearStress", "a law of the wall");
  read_turbulence(method, *this);
  read_gravity(method, *this);
  for (const Input& conditions : root.child("Grid").children("BoundaryConditions")) {
    if (const std::optional<Input> block = conditions.find_child("LODI")) read_lodi(*block, *this);
    refuse_tags(conditions, {"SINE_BC", "microSlip", "MMS_BC", "inletVelocity"},
                "a condition of Uintah's own");
  }
  for (const Input& refinement : root.children("AMR")) {
    if (const std::optional<Input> block = refinement.find_child("ICE"))
      read_refinement(*block, *this);
  }
  for (const Input& list : root.children("Models")) {
    for (const Input& model : list.children("Model")) {
      if (const auto other = unknown_option(registry.names(), model.find<std::string>("@type")))
        list.refuse("Model", *other);
      models.push_back(registry.make(model, mixture));
      ++mixture.models;
    }
  }
}

}  // namespace selvage::components::fluids
