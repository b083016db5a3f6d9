// The heat that particles take from the gas, from radiation and from their char.
#include "arches/coal/transfer.hpp"

namespace selvage::components::fire::coal {
namespace {

SELVAGE_FUNCTION double smaller_in_size(double a, double b) {
  return std::abs(a) > std::abs(b) ? b : a;
}

/// The gas loses what the particles gain. That holds for radiation too, since its source in the
/// gas's equation has the particles' share in it.
struct HeatParticles {
  static constexpr HeavyKernel on_gpu{};
  SolidHeat solid;
  double viscosity;
  bool radiates_as_gas;
  double least_count = 0;  ///< These three are of the class.
  double ash_mass = 0;
  double unit = 0;

  /// `gas` has the density, the temperature and the heat capacity. `burning` is empty, or has the
  /// first three of `CharResults` after the rate.
  KOKKOS_FUNCTION void operator()(Point p, PerMaterial<In<double>> gas, In<Vec3> gas_velocity,
                                  In<Vec3> velocity, In<double> count, In<double> diameter,
                                  In<double> temperature, In<double> organics,
                                  Optional<In<double>> volatiles, PerMaterial<In<double>> burning,
                                  Optional<In<double>> incident, Optional<In<double>> absorption,
                                  Out<double> rate, Out<double> to_gas, Out<double> convected,
                                  Out<double> radiated) const {
    if (!(count[p] > least_count)) {
      rate[p] = to_gas[p] = convected[p] = radiated[p] = 0;
      return;
    }
    const Vec3 burnt =
        burning.size() > 0 ? Vec3{burning(p, 0), burning(p, 1), burning(p, 2)} : Vec3{};
    const double t = temperature[p];
    const double d = diameter[p];
    const Stored<> fuel = solid.organic(t);
    // No step takes a particle past the temperature that it tends to.
    const double most =
        count[p] * (fuel.capacity * organics[p] + (754 + 0.586 * t) * ash_mass) / p.dt();
    const double conductivity = film_conductivity(gas(p, 1), t);
    const double reynolds = slip_speed(gas_velocity[p], velocity[p]) * d * gas(p, 0) / viscosity;
    constexpr double cube_root_of_prandtl = 0.8879040017426006;
    const double nusselt = (2 + 0.65 * cube_root_of_prandtl * std::sqrt(math::max(reynolds, 0))) *
                           blowing_factor(-burnt[2] * d * gas(p, 2) / (2 * conductivity));
    const double by_gas =
        smaller_in_size(count[p] * std::numbers::pi * d * conductivity * nusselt, most) *
        (gas(p, 1) - t);
    double by_rays = 0;
    if (incident) {
      constexpr double emission = 4 * 5.67e-8;
      const double own = radiates_as_gas ? gas(p, 1) : t;
      const double around = std::sqrt(std::sqrt(math::max(incident[p], 0) / emission));
      by_rays = smaller_in_size(absorption[p] * (incident[p] - emission * flow::square(own * own)),
                                most * (around - own));
    }
    const double gain =
        by_gas + by_rays + burnt[1] - (volatiles.value_or(p, 0.0) + burnt[0]) * fuel.enthalpy;
    rate[p] = gain / unit;
    to_gas[p] = -gain;
    convected[p] = by_gas;
    radiated[p] = by_rays;
  }
};

/// The particles that stay in a cell raise their peak to its temperature.
struct RaisePeak {
  static constexpr HeavyKernel on_gpu{};
  double least_weight;
  double scale;
  bool as_in_uintah;

  KOKKOS_FUNCTION void operator()(Point p, In<double> weight, In<double> next_weight,
                                  In<double> scaled, In<double> carried, Optional<In<double>> born,
                                  In<double> temperature, Out<double> rate) const {
    rate[p] = 0;
    if (weight[p] <= least_weight || next_weight[p] <= least_weight) return;
    const double now = temperature[p] / scale;
    if (as_in_uintah) {
      const double lack = weight[p] * now - scaled[p];
      rate[p] = lack > 0 ? lack / p.dt() - carried[p] + born.value_or(p, 0.0) : 0;
      return;
    }
    const double mixed = (scaled[p] + p.dt() * carried[p]) / next_weight[p];
    rate[p] = math::min(weight[p], next_weight[p]) * math::max(now - mixed, 0) / p.dt();
  }
};

std::optional<Input> find_typed(const std::optional<Input>& list, const char* tag, TagList types) {
  if (!list) return std::nullopt;
  for (const Input& each : list->children(tag)) {
    const auto is_it = [&](const char* type) {
      return is_mistyped(each.get<std::string>("@type"), type);
    };
    if (std::ranges::any_of(types, is_it)) return each;
  }
  return std::nullopt;
}

/// The model of their absorption, if the particles take part in radiation.
std::optional<Input> find_absorption(const Input& model, const Input& arches) {
  const std::optional<Input> equations = arches.find_child("TransportEqns");
  const std::optional<Input> sources = equations ? equations->find_child("Sources") : std::nullopt;
  if (model.flag("noRadiation") || !find_typed(sources, "src", {"do_radiation", "rmcrt_radiation"}))
    return std::nullopt;
  const auto found =
      find_typed(arches.find_child("PropertyModelsV2"), "model", {"partRadProperties"});
  if (!found) {
    model.fail("nothing computes the particles' absorption",
               "Add a partRadProperties model, or <noRadiation/> here");
  }
  return found;
}

}  // namespace

Process heat_transfer(const Input& model, Classes& classes, Setup& setup) {
  const Coal coal(model);
  ignore_tags(model, {"low_clip", "high_clip"}, "as in Uintah, the rate is not clipped");
  const std::optional<Input> rays = find_absorption(model, setup.block);
  const std::string absorption = rays ? label_of(*rays) : ".none";
  if (rays) setup.use("radiationVolq", model);
  const HeatParticles law{
      {molar_gas_constant / coal.atomic_mass, coal.raw_enthalpy, coal.ash_enthalpy},
      gas_viscosity(setup, model),
      rays && rays->get("radiateAtGasTemp", true)};
  const std::vector<std::string> gas{label::density, label::temperature, "specificheat"};
  for (const std::string& each : gas) setup.use(each, model);
  classes.with_role(model, "raw_coal");
  classes.offer(setup, label_of(model), {"", "_gasSource", "_Qconv", "_Qrad"});
  return [&classes, coal, law, gas, absorption, radiates = rays.has_value(),
          label = label_of(model), &target = classes.target(model, "enthalpy"),
          volatiles = label_of(classes, {"FOWYDevol"}), burner = label_of(classes, char_types()),
          size = classes.use(setup, model, "size"),
          temperature = classes.use(setup, model, "temperature")](const ClassFields& fields) {
    Stage& stage = fields.stage;
    const int n = fields.n;
    HeatParticles kernel = law;
    kernel.least_count = classes.least_weight * classes.equations[0].scales[n];
    kernel.ash_mass = coal.ash_mass(n);
    kernel.unit = classes.unit(target, n);
    std::vector<std::string> burning;
    for (const char* ending : {"_gasSource", "_heat", "_surfacerate"}) {
      if (burner) burning.push_back(transported(*burner, n) + ending);
    }
    stage.tasks.kernel(
        "heat particles", kernel, stage.read_all(gas), stage.read<Vec3>(label::centred_velocity),
        fields.value<Vec3>(own::velocity), fields.value(weights), fields.value(size),
        fields.value(temperature), fields.value(own::organics),
        fields.result_of(volatiles, "_gasSource"), stage.read_all(burning),
        only_if(radiates, stage.read("radiationVolq")), only_if(radiates, fields.value(absorption)),
        computes(fields.renew(label)), computes(fields.renew(label, "_gasSource")),
        computes(fields.renew(label, "_Qconv")), computes(fields.renew(label, "_Qrad")));
  };
}

Process peak_temperature(const Input& model, Classes& classes, Setup& setup) {
  classes.offer(setup, label_of(model));
  return [&classes, label = label_of(model), &peak = classes.target(model, "max_temperature"),
          temperature = classes.use(setup, model, "temperature")](const ClassFields& fields) {
    fields.stage.tasks.kernel(
        "peak temperature",
        RaisePeak{classes.least_weight, peak.scales[fields.n], classes.as_in_uintah},
        fields.scaled(weights), fields.value(own::next_weight), fields.scaled(peak.label),
        fields.carried(peak.label),
        fields.result_of(classes.as_in_uintah ? peak.births : std::nullopt, ""),
        fields.value(temperature), computes(fields.renew(label)));
  };
}

}  // namespace selvage::components::fire::coal
