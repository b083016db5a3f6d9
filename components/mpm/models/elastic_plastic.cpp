// A hypoelastic-plastic metal, with submodels for its flow stress, shear modulus, melting point,
// specific heat and pressure.
#include <numbers>

#include "mpm/models/models.hpp"
#include "mpm/models/plasticity/hardening.hpp"
#include "mpm/models/plasticity/maxwell.hpp"
#include "mpm/models/plasticity/melting.hpp"
#include "mpm/models/plasticity/mts.hpp"
#include "mpm/models/plasticity/pressure.hpp"
#include "mpm/models/plasticity/ptw.hpp"
#include "mpm/models/plasticity/scg.hpp"
#include "mpm/models/plasticity/shear.hpp"
#include "mpm/models/plasticity/specific_heat.hpp"
#include "mpm/models/plasticity/voids.hpp"

namespace selvage::components::solids {
namespace {

using namespace plasticity;

constexpr double root_of_two_thirds = 0.816496580927726;

/// The plastic strain of a step, and the flow stress after it.
struct Yielding {
  double strain = 0;
  double stress = 0;
  bool is_plastic = false;
  bool is_unstable = false;
};

/// Finds where `trial - 3 shear strain` meets the flow stress, by false position. It halves the
/// weight of an end that stays.
template <class FlowStress>
SELVAGE_FUNCTION Yielding radial_return(double trial, double shear, const FlowStress& flow_stress) {
  double low = 0;
  double excess_at_low = trial - flow_stress(0.0);
  if (!(excess_at_low > 0)) return {0, trial, true};
  double high = trial / (3 * shear);
  double excess_at_high = excess_at_low - trial;
  double strain = excess_at_low / (3 * shear);
  int last_side = 0;
  for (int pass = 0; pass < 60; ++pass) {
    const double excess = trial - 3 * shear * strain - flow_stress(strain);
    if (std::abs(excess) <= 1e-7 * trial) break;
    const int side = excess > 0 ? 1 : -1;
    (side > 0 ? low : high) = strain;
    (side > 0 ? excess_at_low : excess_at_high) = excess;
    if (side == last_side) (side > 0 ? excess_at_high : excess_at_low) *= 0.5;
    last_side = side;
    strain = low + (high - low) * excess_at_low / (excess_at_low - excess_at_high);
  }
  return {strain, trial - 3 * shear * strain, true};
}

/// The plastic strain by Maudlin and Schiferl's explicit estimate, from the old deviatoric stress.
SELVAGE_FUNCTION double estimated_strain(const Tensor& stress, const Tensor& shearing,
                                         double yield_stress, double shear, double dt) {
  constexpr double root = std::numbers::sqrt3;
  const double whole = norm(shearing);
  const double along = dot(stress, shearing) / norm(stress);
  if (!(along > 0)) return 0;
  const double rate =
      root / 4 *
      (whole + along + std::sqrt((whole + along) * (whole + along) + 8 * along * (whole - along)));
  return std::numbers::sqrt2 *
         (rate * dt / 3 - (std::numbers::sqrt2 * yield_stress - root * norm(stress)) / (6 * shear));
}

struct ElasticPlastic {
  double bulk;
  double first_shear;
  double taylor_quinney;
  bool estimates;
  bool may_fail;
  bool checks_stability = false;
  bool seeks_bands = false;
  OneOf<JohnsonCook, LinearHardening, Mts, Ptw, Scg, ZerilliArmstrong> flow;
  Melting melting;
  Shear shear;
  SpecificHeat specific_heat;
  Pressure pressure;
  Deviatoric deviatoric;
  Voids voids;
  double constant_heat = 0;  ///< If positive, it takes the submodel's place.
  int plastic_strain;
  int plastic_rate;
  int strain_rate;
  int energy;

  ElasticPlastic(const Input& block, Material& material)
      : bulk(positive(block, "bulk_modulus")),
        first_shear(positive(block, "shear_modulus")),
        taylor_quinney(block.non_negative<double>("taylor_quinney_coeff", 0.9)),
        estimates(block.choice("plastic_convergence_algo", {"radialReturn", "biswajit"},
                               "radialReturn") == "biswajit"),
        may_fail(erodes(material)),
        flow(with_flow_model(block), "flow_model", material),
        melting(block, "melting_temp_model", material),
        shear(block, "shear_modulus_model", material),
        specific_heat(block, "specific_heat_model", material),
        pressure(block, "equation_of_state", material),
        deviatoric(block, material),
        voids(block, material),
        plastic_strain(material.add_history("p.plasticStrain")),
        plastic_rate(material.add_history("p.plasticStrainRate")),
        strain_rate(material.add_history("p.strainRate")),
        energy(material.add_history("p.energy")) {
    if (!block.get("compute_specific_heat", false))
      constant_heat = positive(material.element, "specific_heat");
    set_volume_law(block, material, bulk);
    ignore_tags(
        block,
        {"tolerance", "initial_material_temperature", "coeff_thermal_expansion", "do_melting",
         "isothermal", "critical_stress", "check_max_stress_failure", "evolve_damage"},
        "Uintah's explicit method does not use it either");
    if (may_fail) {
      const std::string check =
          supported_type(block, "stability_check", {"none", "drucker", "drucker_becker"});
      checks_stability = check != "none";
      seeks_bands = check == "drucker_becker";
    } else {
      block.ignore("stability_check", "the material has no <erosion>");
    }
    material.is_thermal = material.removes_inverted = true;
  }

  static Input with_flow_model(const Input& block) {
    block.child("flow_model");
    return block;
  }
  static bool erodes(const Material& material) {
    const std::optional<Input> erosion = material.element.find_child("erosion");
    return erosion && erosion->get<std::string>("@algorithm") != "none";
  }

  double first_stiffness(double /*temperature*/) const { return bulk + 4 * first_shear / 3; }

  /// Becker's condition (Int. J. Solids Struct. 39 (2002), 3555-3580): the acoustic tensor is
  /// singular for a direction between the axes of the largest and the least stress.
  SELVAGE_FUNCTION bool forms_band(const Tensor& stress, double modulus, double hardening) const {
    const Vec3 s = principal_values(stress);
    const Vec3 n = s - Vec3::filled(trace(stress) / 3);
    const double relief = 2 * modulus / ((1 + hardening / (3 * modulus)) * dot(n, n) + 1e-100);
    const auto tangent = [&](int i, int j) {
      return bulk + modulus * (i == j ? 4.0 / 3 : -2.0 / 3) - relief * n[i] * n[j];
    };
    const double first = tangent(0, 0);
    const double last = tangent(2, 2);
    const double mixed = tangent(0, 2);
    const double b = modulus * (s[0] + s[2] - 4 * mixed) + s[0] * (mixed - last) +
                     s[2] * (mixed - first) + 2 * (first * last - mixed * mixed);
    return b < 0 && b * b >= 4 * modulus * modulus * (2 * last - s[2]) * (2 * first - s[0]);
  }

  /// As in Uintah, the test for yield looks ahead by the last step's plastic rate.
  template <class FlowStress>
  SELVAGE_FUNCTION Yielding yielding(const MaterialPoint& point, const State& state, double trial,
                                     const FlowStress& flow_stress) const {
    const double strain = point.history[plastic_strain];
    const auto after = [&](double more) {
      return math::max(flow_stress(strain + more, more / point.dt), 0);
    };
    const double mean = 2 * state.shear * point.dt * trace(point.gradient) / 3 - state.pressure;
    const double limit =
        voids.yield_stress(point, after(point.history[plastic_rate] * point.dt), mean);
    if (trial < limit || trial == 0) return {};
    const double more = estimates
                            ? estimated_strain(deviator(point.stress), deviator(point.stretching()),
                                               limit, state.shear, point.dt)
                            : 0;
    Yielding yielded = more > 0 && more <= point.history[strain_rate] * point.dt
                           ? Yielding{more, after(more), true}
                           : radial_return(trial, state.shear, after);
    // By Drucker's postulate: a flow stress that falls with the strain does negative work.
    if (checks_stability) {
      const double rate = yielded.strain / point.dt;
      const double now = flow_stress(strain + yielded.strain, rate);
      const double hardening = (flow_stress(strain + yielded.strain + 1e-6, rate) - now) * 1e6;
      yielded.is_unstable = !(now > 0) || hardening < 0 ||
                            (seeks_bands && forms_band(point.stress, state.shear, hardening));
    }
    return yielded;
  }

  /// It works in the axes that the material had at the start of the step, and then turns the
  /// result.
  SELVAGE_FUNCTION void respond(MaterialPoint& point) const {
    const Tensor stretching = point.stretching();
    State state{point.temperature, -trace(point.stress) / 3, point.density, 1 / point.j,
                root_of_two_thirds * norm(stretching)};
    state.melting_point = melting(state);
    state.shear = math::max(shear(state), 1e-8);
    const bool is_molten = state.temperature > state.melting_point;

    Tensor stress{};
    if (!is_molten)
      stress = deviator(point.stress) + deviatoric.change(point, deviator(stretching), state.shear);
    const double trial = norm(stress) / root_of_two_thirds;
    Yielding yielded;
    if (!is_molten)
      flow.visit(
          [&](const auto& model) { yielded = yielding(point, state, trial, model.at(state)); });
    const double rate = yielded.strain / point.dt;
    Tensor shearing = deviator(stretching);
    bool fails = is_molten;
    point.history[plastic_rate] = rate;
    point.history[strain_rate] = state.strain_rate;
    if (yielded.is_plastic) {
      shearing -= (1.5 * rate / trial) * stress;
      stress *= yielded.stress / trial;
      fails = voids.grow(point, stretching, point.history[plastic_strain] += yielded.strain) ||
              yielded.is_unstable;
    }
    point.has_failed = point.has_failed || (may_fail && fails);
    if (point.has_failed) voids.clear(point);

    const Tensor turn = turn_of(point);
    const double dissipation = yielded.stress * rate + deviatoric.relax(point, shearing, turn);
    point.stiffness = bulk + state.shear * (4.0 / 3);
    point.bulk = bulk;
    finish(point, state, stress, turn, dissipation);
  }

  /// Adds the pressure, and accounts for the heat and the work.
  SELVAGE_FUNCTION void finish(MaterialPoint& point, const State& state, Tensor stress,
                               const Tensor& turn, double dissipation) const {
    const double dilation = trace(point.gradient);
    Isentrope isentrope{};
    pressure.visit([&](const auto& model) {
      isentrope = model.at(state, {point.j, point.dt * dilation, point.history[energy]});
    });
    const double viscous = point.viscosity.heats ? point.viscous_pressure() : 0;
    const double capacity =
        point.density * (constant_heat > 0 ? constant_heat : specific_heat(state));
    point.heating = (taylor_quinney * dissipation - viscous * dilation) / capacity -
                    state.temperature * isentrope.grueneisen * dilation;

    stress = transformed(turn, stress - diagonal(isentrope.pressure));
    if (!point.has_failed) {
      const double shrinkage = 1 / point.expansion;
      point.energy = 0.25 * (1 + shrinkage) * point.dt *
                     dot(transformed(turn, point.stretching()), stress + point.stress);
      point.history[energy] += (point.energy - viscous * (1 - shrinkage)) / point.density;
    }
    point.stress = stress;
  }
};

}  // namespace

std::unique_ptr<Solid> elastic_plastic(const Input& block, Material& material) {
  return solid<ElasticPlastic>(block, material);
}

}  // namespace selvage::components::solids
