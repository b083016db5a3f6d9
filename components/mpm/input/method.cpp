// Reads the <MPM> block.
#include "mpm/measures.hpp"
#include "reading.hpp"

namespace selvage::components::solids {
namespace {

void settle_other_options(const Input& block) {
  supported(block, "time_integrator", {"explicit"});
  refuse_if_true(block, {"DoGranularMPM", "use_cohesive_zones", "do_scalar_diffusion",
                         "refine_particles", "exactDeformation", "use_particle_normals"});
  block.refuse("RunMMSProblem", "a manufactured solution");
  ignore_tags(
      block,
      {"convergence_criteria_disp", "convergence_criteria_energy", "dynamic", "solver",
       "temperature_solve", "DoImplicitHeatConduction", "DoTransientImplicitHeatConduction"},
      "the method is explicit");
  ignore_tags(block, {"GranularMPMVcrix", "GranularMPMVcriy", "GranularMPMVcriz"},
              "the materials are not granular");
  block.ignore("do_contact_friction_heating", "as in Uintah, friction does not heat");
  block.ignore("maximum_particle_velocity", "as in Uintah, no velocity is limited");
}

Viscosity read_viscosity(const Input& block) {
  if (!block.get("artificial_viscosity", false)) {
    ignore_tags(block,
                {"artificial_viscosity_coeff1", "artificial_viscosity_coeff2",
                 "artificial_viscosity_heating"},
                "there is no artificial viscosity");
    return {};
  }
  return {block.non_negative<double>("artificial_viscosity_coeff1", 0.2),
          block.non_negative<double>("artificial_viscosity_coeff2", 2.0), 1,
          block.get("artificial_viscosity_heating", true)};
}

std::vector<Face> read_traction_faces(const Input& block) {
  const auto list = block.get<std::string>("boundary_traction_faces", "");
  std::vector<Face> faces;
  std::string rest = list;
  for (const Face face : all_faces) {
    const std::size_t at = rest.find(label_of(face));
    if (at == std::string::npos) continue;
    faces.push_back(face);
    rest.erase(at, label_of(face).size());
  }
  if (rest.find_first_not_of("[], \t\r\n") != std::string::npos) {
    block.child("boundary_traction_faces")
        .fail("this is no list of different sides", "Write, for example, [xminus, zplus]");
  }
  return faces;
}

std::vector<double> read_rows(const Input& block, const char* option, const char* file,
                              int columns) {
  if (block.get(option, false)) return block.child(file).file_numbers(columns);
  block.ignore(file, std::string("<") + option + "> is false");
  return {};
}

}  // namespace

Method::Method(const Input& input, Coupling with_fluids)
    : coupling(with_fluids),
      is_axisymmetric(input.get("axisymmetric", false)),
      has_colour(input.get("withColor", false)),
      conducts_heat(input.get("DoExplicitHeatConduction", true)),
      has_xpic(input.get("XPIC2", false)),
      stabilises_pressure(input.get("DoPressureStabilization", false)),
      projects_gradients(input.get("UseGradientEnhancedVelocityProjection", false)),
      has_colinear_normals(input.get("computeColinearNormals", true)),
      redoes_fast_steps(input.get("restartOnLargeNodalVelocity", false)),
      damping(input.non_negative<double>("artificial_damping_coeff", 0)),
      least_particle_mass(input.non_negative<double>("minimum_particle_mass", 0)),
      least_node_mass(input.non_negative<double>("minimum_mass_for_acc", 0)),
      increments(input.get("minimum_subcycles_for_F", 1)),
      viscosity(read_viscosity(input)),
      traction_faces(read_traction_faces(input)),
      prescribed(read_rows(input, "UsePrescribedDeformation", "PrescribedDeformationFile",
                           prescribed_columns)),
      insertions(read_rows(input, "InsertParticles", "InsertParticlesFile", insertion_columns)) {
  settle_other_options(input);
  const std::string name =
      supported(input, "interpolator", {"linear", "gimp", "cpdi", "fast_cpdi", "cpti"});
  if (name == "gimp") interpolator = Interpolator::gimp;
  if (name.ends_with("cpdi")) interpolator = Interpolator::cpdi;
  if (name == "cpti") interpolator = Interpolator::cpti;
  if (name == "cpti" && is_axisymmetric) input.refuse("axisymmetric", "triangles around an axis");
  if (meets_fluids() && is_axisymmetric) input.refuse("axisymmetric", "fluids around an axis");
  if (has_domains()) {
    longest_diagonal = positive(input, "cpdi_lcrit", 1e10);
  } else {
    input.ignore("cpdi_lcrit", "the interpolator is not cpdi");
  }
  if (increments == 0 || increments < -100) {
    input.child("minimum_subcycles_for_F")
        .fail("this is out of range",
              "Use a positive number, or -1 to -100 for the terms of a series");
  }
  if (!prescribed.empty())
    times_of(prescribed, prescribed_columns, input.child("PrescribedDeformationFile"));
  if (!insertions.empty() && !has_colour)
    input.child("InsertParticles").fail("particles are inserted by colour", "Set <withColor>");
  if (const std::optional<Input> constants = input.root().find_child("PhysicalConstants")) {
    gravity = constants->get("gravity", Vec3{});
    if (!meets_fluids()) constants->ignore("reference_pressure", "there is no fluid");
  }
}

}  // namespace selvage::components::solids
