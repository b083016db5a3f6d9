// Five Maxwell elements in series with growing microcracks, after Bennett, Haberman, Johnson, Asay
// and Henson (1998), for bonded explosives.
#include <numbers>

#include "mpm/models/models.hpp"

namespace selvage::components::solids {
namespace {

constexpr int elements = 5;
using Elements = Vec<double, elements>;

struct ViscoScram {
  Elements moduli{};
  Elements relaxation{};  ///< One over each element's time.
  double shear = 0;
  double bulk = 0;
  double crack_size;
  double exponent;
  double fastest_growth;
  double toughness;
  double crack_friction;
  double growth_in_tension;
  double grueneisen;
  double specific_heat;
  bool turns;
  ThermalStrain thermal;
  int radius;
  int stresses = 0;

  ViscoScram(const Input& block, Material& material)
      : crack_size(positive(block, "CrackParameterA")),
        exponent(positive(block, "CrackPowerValue")),
        fastest_growth(block.non_negative<double>("CrackMaxGrowthRate")),
        toughness(positive(block, "StressIntensityF")),
        crack_friction(block.non_negative<double>("CrackFriction")),
        growth_in_tension(block.non_negative<double>("CrackGrowthRate")),
        grueneisen(block.get<double>("Gamma")),
        specific_heat(positive(material.element, "specific_heat")),
        turns(block.get("useObjectiveRate", false)),
        thermal(block, "CoeffThermalExpansion", material),
        radius(material.add_history("p.crackRad", positive(block, "InitialCrackRadius"))) {
    refuse_if_true(block, {"randomize_parameters", "use_time_temperature_equation"});
    ignore_tags(block, {"Beta", "DCp_DTemperature", "T0", "C1", "C2"},
                "the properties do not vary with the temperature");
    ignore_tags(block, {"Chi", "delH", "Z", "EoverR", "dynamic_coeff_friction", "volfracHE"},
                "as in Uintah, this model has no hot spots");
    stresses = static_cast<int>(material.history.size());
    for (int n = 0; n < elements; ++n) {
      const auto digit = static_cast<char>('1' + n);
      shear += moduli[n] = positive(block, std::string("G") + digit);
      relaxation[n] = block.non_negative<double>(std::string("RTau") + digit);
      material.longest_step = std::min(material.longest_step, 2 / relaxation[n]);
      material.add_tensor_history();
    }
    const auto poisson = block.get<double>("PR");
    if (poisson <= -1 || poisson >= 0.5)
      block.child("PR").fail("<PR> is out of range", "Use a ratio above -1 and below 0.5");
    bulk = 2 * shear * (1 + poisson) / (3 * (1 - 2 * poisson));
    material.is_thermal = true;
    set_volume_law(block, material, bulk);
    if (material.meets_fluids) read_jwl(block, material.volume_law);
  }

  static void read_jwl(const Input& block, VolumeLaw& law) {
    refuse_if_true(block, {"useJWLCEOS", "useMurnahanEOS", "useBirchMurnaghanEOS"});
    if (!block.get("useJWLEOS", false)) return;
    law.kind = VolumeLaw::Kind::jwl;
    law.constants = {block.get<double>("A"), block.get<double>("B"), positive(block, "R1"),
                     positive(block, "R2"),  positive(block, "om"),  positive(block, "Cv")};
    block.ignore("rho0", "the material has its <density>");
  }

  double first_stiffness(double /*temperature*/) const { return bulk + 4 * shear / 3; }

  /// The classical Runge-Kutta step, for `rate(share of the step, value)`.
  template <class T, class Rate>
  SELVAGE_FUNCTION static T stepped(const T& value, double dt, const Rate& rate) {
    const T first = rate(0.0, value);
    const T second = rate(0.5, value + dt / 2 * first);
    const T third = rate(0.5, value + dt / 2 * second);
    return value + dt / 6 * (first + 2 * (second + third) + rate(1.0, value + dt * third));
  }

  /// Returns the new radius. Under pressure, friction holds the cracks back.
  SELVAGE_FUNCTION double grown(double old_radius, const Tensor& stress, double shear_rate,
                                double dt) const {
    const double mean = trace(stress) / 3;
    const bool is_open = mean > 0;
    const double speed =
        math::min(fastest_growth,
                  shear_rate > 1e-8 ? (is_open ? growth_in_tension : 1) *
                                          math::exp(0.90564746 * math::log(shear_rate) - 2.90178468)
                                    : 0);
    const double load =
        std::sqrt(1.5 * std::numbers::pi) * norm(is_open ? stress : deviator(stress));
    const double closing = is_open ? 0
                                   : -mean * std::sqrt(old_radius) / toughness * crack_friction *
                                         std::sqrt(45 / (6 - 4 * crack_friction * crack_friction));
    const double threshold = toughness * std::sqrt(1 + std::numbers::pi * closing * (1 + closing));
    const double transition = threshold * std::sqrt(1 + 2 / exponent);
    const bool is_slow = load * std::sqrt(old_radius) < transition;
    return stepped(old_radius, dt, [&](double /*share*/, double now) {
      const double intensity = load * std::sqrt(now);
      return speed * (is_slow ? math::pow(intensity / transition, exponent) / (1 + exponent / 2)
                              : 1 - threshold * threshold / (intensity * intensity));
    });
  }

  SELVAGE_FUNCTION void respond(MaterialPoint& point) const {
    const Tensor stretching = thermal.mechanical_stretching(point);
    const Tensor shearing = deviator(stretching);
    const double before = point.history[radius];
    const double after = point.history[radius] =
        grown(before, point.stress, std::sqrt(1.5) * norm(shearing), point.dt);
    const double growth = (after - before) / point.dt;
    const auto softness = [&](double share) {
      const double relative = (before + share * (after - before)) / crack_size;
      return Vec<double, 2>{relative * relative * relative,
                            3 * relative * relative * growth / crack_size};
    };
    for (int n = 0; n < elements && turns; ++n) {
      point.history.set_tensor(stresses + 6 * n,
                               transformed(turn_of(point), point.history.tensor(stresses + 6 * n)));
    }
    const Vec<double, 6> upper{shearing[0], shearing[1], shearing[2],
                               shearing[4], shearing[5], shearing[8]};
    for (int k = 0; k < 6; ++k) {  // The components are independent.
      Elements own{};
      for (int n = 0; n < elements; ++n) own[n] = point.history[stresses + 6 * n + k];
      own = stepped(own, point.dt, [&](double share, const Elements& now) {
        const Vec<double, 2> c = softness(share);
        const double opening = c[1] * dot(now, Elements::filled(1));
        const double total = (2 * shear * upper[k] - dot(now, relaxation) - opening) / (1 + c[0]);
        Elements rate = moduli * (2 * upper[k] - (opening + c[0] * total) / shear);
        for (int n = 0; n < elements; ++n) rate[n] -= now[n] * relaxation[n];
        return rate;
      });
      for (int n = 0; n < elements; ++n) point.history[stresses + 6 * n + k] = own[n];
    }
    finish(point, stretching, softness(1));
  }

  /// Sums the stress, and the heat of the dashpots, of the cracks and of the compression.
  SELVAGE_FUNCTION void finish(MaterialPoint& point, const Tensor& stretching,
                               Vec<double, 2> c) const {
    Tensor sum{};
    Tensor relaxing{};
    double power = 0;
    for (int n = 0; n < elements; ++n) {
      const Tensor own = point.history.tensor(stresses + 6 * n);
      sum += own;
      relaxing += relaxation[n] * own;
      power += dot(own, own) * relaxation[n] / (2 * moduli[n]);
    }
    const Tensor rate = (2 * shear * stretching - c[1] * sum - relaxing) * (1 / (1 + c[0]));
    power += dot(sum, c[1] * sum + c[0] * rate) / (2 * shear);
    const Tensor stress =
        sum + diagonal(trace(point.stress) / 3 + bulk * point.dt * trace(stretching));
    point.energy = 0.5 * point.dt * dot(stretching, stress + point.stress);
    point.stress = stress;
    point.heating = power / (point.density * specific_heat) -
                    grueneisen * point.temperature * trace(stretching);
    point.stiffness = bulk + shear * (4.0 / 3);
    point.bulk = bulk;
  }
};

}  // namespace

std::unique_ptr<Solid> visco_scram(const Input& block, Material& material) {
  return solid<ViscoScram>(block, material);
}

}  // namespace selvage::components::solids
