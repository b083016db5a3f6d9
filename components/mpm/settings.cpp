#include "settings.hpp"

#include <algorithm>
#include <numeric>

#include "reading.hpp"

namespace selvage::components::solids {
namespace {

/// Says what is asked for, if that is none of the options. Uintah has more of each.
std::optional<std::string> other_than(const std::vector<std::string>& options,
                                      const std::optional<std::string>& given) {
  if (!given || std::count(options.begin(), options.end(), *given) > 0) return std::nullopt;
  std::string text = "'" + *given + "' rather than " + options.front();
  for (std::size_t n = 1; n < options.size(); ++n) text += " or " + options[n];
  return text;
}

/// The first is the default.
std::string supported(const Input& block, const std::string& tag,
                      const std::vector<std::string>& options) {
  if (const auto other = other_than(options, block.find<std::string>(tag)))
    block.refuse(tag, *other);
  return block.choice(tag, options, options.front());
}

void settle_other_options(const Input& block) {
  supported(block, "time_integrator", {"explicit"});
  refuse_if_true(
      block, {"artificial_viscosity", "axisymmetric", "DoGranularMPM", "DoImplicitHeatConduction",
              "DoPressureStabilization", "InsertParticles", "restartOnLargeNodalVelocity",
              "UseGradientEnhancedVelocityProjection", "UseMomentumForm",
              "UsePrescribedDeformation", "use_cohesive_zones", "XPIC2"});
  block.refuse("maximum_particle_velocity", "a limit on the velocity");
  block.refuse("RunMMSProblem", "a manufactured solution");
  ignore_tags(block,
              {"artificial_viscosity_coeff1", "artificial_viscosity_coeff2",
               "artificial_viscosity_heating"},
              "there is no artificial viscosity");
  ignore_tags(block,
              {"convergence_criteria_disp", "convergence_criteria_energy", "dynamic", "solver",
               "temperature_solve"},
              "the method is explicit");
  ignore_tags(block, {"keepPressBCNormalToSurface", "use_load_curves"}, "there are no loads");
  ignore_tags(block, {"GranularMPMVcrix", "GranularMPMVcriy", "GranularMPMVcriz"},
              "the materials are not granular");
  block.ignore("boundary_traction_faces", "the forces on the sides cannot be saved");
  block.ignore("cpdi_lcrit", "the interpolator is not cpdi");
  block.ignore("do_contact_friction_heating", "there is no friction");
  block.ignore("PrescribedDeformationFile", "no deformation is prescribed");
}

std::unique_ptr<Solid> read_model(const Input& material) {
  const ModelRegistry<Solid> models = constitutive_models();
  const Input block = material.child("constitutive_model");
  if (const auto other = other_than(models.names(), block.find<std::string>("@type"))) {
    material.refuse("constitutive_model", *other);
  }
  return models.make(block);
}

Body read_body(const Input& block, bool has_colour, ShapeReader& shapes) {
  const auto resolution = block.get<Int3>("res");
  constexpr int most_seeds = 32;
  if (!Box{Int3::filled(1), Int3::filled(most_seeds + 1)}.contains(resolution)) {
    block.child("res").fail("<res> is out of range", "Use 1 to 32 particles along each axis");
  }
  ignore_tags(block, {"density", "pressure"}, "the material has the density");
  if (!has_colour) block.ignore("color", "<withColor> is false");
  return {block,
          shapes.read(block),
          resolution,
          block.get<Vec3>("velocity"),
          block.non_negative<double>("temperature", 0),
          has_colour ? block.get("color", 0.0) : 0};
}

Substance read_substance(const Input& block, bool has_colour, ShapeReader& shapes) {
  refuse_if_true(block, {"is_rigid"});
  block.refuse("damage_model", "damage");
  block.refuse("erosion", "erosion");
  block.refuse("linear_thermal_expansion_coef", "thermal expansion");
  ignore_tags(block, {"thermal_conductivity", "specific_heat", "room_temp", "melt_temp"},
              "no heat is conducted");
  Substance substance{
      block.find<std::string>("@name"), positive(block, "density"), read_model(block), {}};
  for (const Input& body : block.children("geom_object")) {
    substance.bodies.push_back(read_body(body, has_colour, shapes));
  }
  return substance;
}

Contact read_contact(const Input& block, int materials) {
  const bool acts = supported(block, "type", {"null", "single_velocity"}) == "single_velocity";
  ignore_tags(block,
              {"direction", "filename", "master_material", "mu", "separation_factor", "stop_time",
               "variable_friction", "vel_fields", "velocity_after_stop", "volume_constraint"},
              "this type of contact does not use it");
  if (!acts) {
    ignore_tags(block, {"materials", "OneOrTwoStep"}, "there is no contact");
    return {};
  }
  const int passes = block.get("OneOrTwoStep", 2);
  if (passes != 1 && passes != 2) {
    block.child("OneOrTwoStep").fail("<OneOrTwoStep> is out of range", "Use 1 or 2");
  }
  std::vector<double> all(materials);
  std::iota(all.begin(), all.end(), 0);
  std::vector<int> chosen;
  for (const double number : block.get("materials", all)) {
    if (std::count(all.begin(), all.end(), number) == 0) {
      block.child("materials")
          .fail("<materials> names one that does not exist",
                "Use 0 to " + std::to_string(materials - 1));
    }
    if (std::count(chosen.begin(), chosen.end(), number) == 0)
      chosen.push_back(static_cast<int>(number));
  }
  return {chosen, passes == 2};
}

void pass_over_analysis(const Input& root) {
  for (const Input& analysis : root.children("DataAnalysis")) {
    for (const Input& module : analysis.children("Module")) {
      module.ignore_unless_read("Selvage lacks the analysis module '" +
                                module.get<std::string>("@name", "") + "'");
    }
  }
}

}  // namespace

Settings::Settings(const Input& input)
    : root(input.root()),
      is_gimp(supported(input, "interpolator", {"linear", "gimp"}) == "gimp"),
      has_colour(input.get("withColor", false)),
      conducts_heat(input.get("DoExplicitHeatConduction", true)),
      damping(input.non_negative<double>("artificial_damping_coeff", 0)),
      least_particle_mass(input.non_negative<double>("minimum_particle_mass", 0)),
      least_node_mass(input.non_negative<double>("minimum_mass_for_acc", 0)),
      least_subcycles(input.get("minimum_subcycles_for_F", 1)) {
  if (least_subcycles < 1) input.refuse("minimum_subcycles_for_F", "a series for the deformation");
  settle_other_options(input);
  pass_over_analysis(root);
  if (const std::optional<Input> constants = root.find_child("PhysicalConstants")) {
    gravity = constants->get("gravity", Vec3{});
    constants->ignore("reference_pressure", "there is no fluid");
  }
  const Input properties = root.child("MaterialProperties");
  for (const char* tag : {"ICE", "exchange_properties"}) properties.refuse(tag, "a fluid");
  const Input block = properties.child("MPM");
  block.refuse("cohesive_zone", "cohesive zones");
  block.ignore("thermal_contact", "no heat is conducted");
  if (block.children("material").empty()) block.fail("there is no <material>", "Add one");
  ShapeReader shapes;
  for (const Input& material : block.children("material")) {
    materials.push_back(read_substance(material, has_colour, shapes));
  }
  for (const Input& contact : block.children("contact")) {
    const Contact chosen = read_contact(contact, static_cast<int>(materials.size()));
    if (chosen.materials.size() > 1) contacts.push_back(chosen);
  }
}

}  // namespace selvage::components::solids
