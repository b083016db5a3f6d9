// The model `coal_region_ht`. From the tube outwards a wall has its metal, a fixed *enamel* of ash,
// a *loose* layer that soot blowers remove, and a film of *slag* where that melts.
#include "arches/walls/ash.hpp"
#include "arches/walls/heat_transfer.hpp"
#include "arches/walls/surface.hpp"

namespace selvage::components::fire::wall {
namespace {

/// The places of the model's fields in their list. Those from `emissivity` on start from 1.
struct Slot {
  enum : std::uint8_t { total, loose, slag, emissivity, k_enamel, k_loose, k_slag, count };
};
std::vector<std::string> layer_labels() {
  return {"deposit_thickness", "deposit_thickness_sb_s", "deposit_thickness_sb_l", "emissivity",
          "thermal_cond_en",   "thermal_cond_sb_s",      "thermal_cond_sb_l"};
}

/// A <coal_region>, as a row of the kernel's table.
struct Tube {
  static constexpr int numbers = 8;
  double resistance;
  double emissivity;
  double temperature;
  double enamel;  ///< Its thickness.
  double k_enamel;
  double k_deposit;
  double growth_time;
  double most_loose;
};

std::array<double, Tube::numbers> read_tube(const Input& region) {
  return {positive(region, "wall_thickness") / positive(region, "k"),
          read_emissivity(region),
          positive(region, "tube_side_T"),
          region.non_negative<double>("enamel_deposit_thickness", 0.0),
          positive(region, "k_deposit_enamel", 1),
          positive(region, "k_deposit", 1),
          region.non_negative<double>("tscale_dep"),
          region.non_negative<double>("erosion_thickness")};
}

struct Layers {
  double temperature;  ///< Of the surface.
  double loose;        ///< These two are thicknesses.
  double slag;
};

struct Conductivities {
  double enamel;
  double loose;
  double slag;
};

struct Melting {
  double temperature = 0;
  double density = 0;  ///< The deposit's.
  Viscosity viscosity;

  /// The thickness of a film that runs down with a `flow` of volume for each width.
  SELVAGE_FUNCTION double film(double flow, double t) const {
    return 0.8434 * math::pow(4 * flow * viscosity(t) / (9.8 * density), 1.0 / 3);
  }

  /// The steady state, if the loose layer would be that thick without melting.
  SELVAGE_FUNCTION Layers settle(const Surface& surface, const Tube& tube, const Conductivities& k,
                                 double loose, double flow) const {
    const double fixed = tube.resistance + tube.enamel / k.enamel;
    const double drop = temperature - tube.temperature;
    // By how much the gain exceeds what is conducted when the surface starts to melt,
    const double past_start = surface.gain(temperature) - drop / (fixed + loose / k.loose);
    if (past_start < 0)
      return {surface.temperature(tube.temperature, fixed + loose / k.loose), loose, 0};
    // and when nothing loose is left.
    const double thickest = film(flow, temperature);
    const double past_end =
        surface.gain(temperature + drop / fixed * thickest / k.slag) - drop / fixed;
    if (past_end < 0) {
      const double slag = thickest * past_start / (past_start - past_end);
      const double t = surface.temperature(temperature, slag / k.slag);
      const double behind = drop / math::max(surface.gain(t), 1e-12);
      if (behind >= fixed) return {t, k.loose * (behind - fixed), slag};
      return {surface.temperature(tube.temperature, fixed + slag / k.slag), 0, slag};
    }
    // A thinner film lets its base get hotter, which thins it further.
    Layers layers{0, 0, thickest};
    for (int n = 0; n < 100; ++n) {
      const double before = layers.slag;
      const double resistance = fixed + before / k.slag;
      layers.temperature = surface.temperature(tube.temperature, resistance);
      const double base = relaxed(tube.temperature, layers.temperature, fixed / resistance);
      layers.slag = math::min(thickest, film(flow, base));
      if (!(before - layers.slag > 1e-10 * before)) break;
    }
    return layers;
  }
};

struct StartLayers {
  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> type,
                                  PerMaterial<InOut<double>> state) const {
    for (int n = Slot::emissivity; n < Slot::count; ++n) state(p, n) = is_solid(type[p]) ? 1 : 0;
  }
};

struct HeatAshWalls {
  static constexpr HeavyKernel on_gpu{};
  Pace pace;
  Regions regions;
  Melting melting;
  Conductivity enamel;
  Conductivity deposit;
  Emissivity emissivity;

  /// Each layer's is that at its middle. The next update goes on from these.
  SELVAGE_FUNCTION Conductivities conduct(Conductivities k, const Tube& tube, const Layers& layers,
                                          double flux) const {
    const auto bounded = [&](double t) { return math::max(tube.temperature, math::min(t, 3500)); };
    for (int n = 0; n < 100; ++n) {
      const double slag = flux * layers.slag / k.slag;
      const double loose = flux * layers.loose / k.loose;
      const double inner = flux * tube.enamel / k.enamel;
      const double t = layers.temperature;
      const Conductivities next{enamel(tube.k_enamel, bounded(t - slag - loose - inner / 2)),
                                deposit(tube.k_deposit, bounded(t - slag - loose / 2)),
                                deposit(tube.k_deposit, bounded(t - slag / 2))};
      const double change = std::abs(next.enamel / k.enamel - 1) +
                            std::abs(next.loose / k.loose - 1) + std::abs(next.slag / k.slag - 1);
      k = next;
      if (change < 1e-4) break;
    }
    return k;
  }

  /// The list has the flows of all classes, and then those times the diameters.
  SELVAGE_FUNCTION static Arrivals arrivals(const Int3& p, const PerMaterial<In<double>>& flows,
                                            double speed) {
    Arrivals ash;
    ash.classes = flows.size() / 2;
    double total = 0;
    for (int n = 0; n < ash.classes; ++n) {
      ash.flow[n] = flows(p, n);
      ash.diameter[n] = ash.flow[n] > 0 ? flows(p, ash.classes + n) / ash.flow[n] : 0;
      ash.mean_diameter += flows(p, ash.classes + n);
      total += ash.flow[n];
    }
    ash.mean_diameter = total > 0 ? ash.mean_diameter / total : 0;
    ash.burial_time = math::min(ash.mean_diameter / math::max(speed, 1e-50), 1e10);
    return ash;
  }

  KOKKOS_FUNCTION void operator()(Point p, InTable<0> table, In<std::int32_t> region,
                                  In<std::int32_t> exposures, In<double> area_factor,
                                  PerMaterial<In<double>> fluxes, PerMaterial<In<double>> others,
                                  In<double> velocity, PerMaterial<In<double>> flows,
                                  PerMaterial<InOut<double>> state, InOut<double> real,
                                  InOut<double> radiating) const {
    if (!pace.is_due(p) || !regions.have(region[p])) return;
    const int at = Tube::numbers * (region[p] - regions.first);
    const Tube tube{table[at],     table[at + 1], table[at + 2], table[at + 3],
                    table[at + 4], table[at + 5], table[at + 6], table[at + 7]};
    const Exposure exposure{exposures[p]};
    Surface surface{exposure.incident(p, fluxes), state(p, Slot::emissivity)};
    for (int n = 0; n < others.size(); ++n) surface.other += others(p, n);
    Conductivities k{state(p, Slot::k_enamel), state(p, Slot::k_loose), state(p, Slot::k_slag)};
    const double speed = math::max(velocity[p], 0);
    const double width = std::sqrt(area_factor[p] * exposure.area(p) / exposure.count());
    const Layers steady = melting.settle(
        surface, tube, k, math::min(speed * tube.growth_time, tube.most_loose), speed * width);

    const Layers now{relaxed(real[p], steady.temperature, pace.share),
                     relaxed(state(p, Slot::loose), steady.loose, pace.share),
                     relaxed(state(p, Slot::slag), steady.slag, pace.share)};
    surface.emissivity =
        emissivity(tube.emissivity, math::max(273, math::min(now.temperature, 3500)),
                   arrivals(p, flows, speed));
    k = conduct(k, tube, now, surface.gain(now.temperature));
    real[p] = now.temperature;
    radiating[p] =
        relaxed(radiating[p], surface.radiating_temperature(now.temperature), pace.share);
    state(p, Slot::total) = tube.enamel + now.loose + now.slag;
    state(p, Slot::loose) = now.loose;
    state(p, Slot::slag) = now.slag;
    state(p, Slot::emissivity) = surface.emissivity;
    state(p, Slot::k_enamel) = k.enamel;
    state(p, Slot::k_loose) = k.loose;
    state(p, Slot::k_slag) = k.slag;
  }
};

double read_porosity(const Input& block, const char* tag) {
  const auto porosity = block.non_negative<double>(tag, 0.6);
  if (porosity >= 1) block.child(tag).fail("the deposit is all pores", "Use less than 1");
  return porosity;
}

class AshWalls final : public Model {
 public:
  AshWalls(const Input& block, Setup& setup, Plan& plan)
      : is_first_(!setup.provides(layer_labels().front())),
        state_(layer_labels(), setup),
        fluxes_(plan.fluxes),
        velocity_(setup.use(block, "deposit_velocity_name")) {
    kernel_.pace = plan.pace;
    kernel_.regions.first = static_cast<int>(plan.shapes.size());
    const bool is_constant = read_ash(block);
    for (const Input& region : at_least_one(block, "coal_region")) {
      if (!is_constant)
        ignore_tags(region, {"k_deposit", "k_deposit_enamel"}, "the model 'hadley' gives it");
      const auto tube = read_tube(region);
      numbers_.insert(numbers_.end(), tube.begin(), tube.end());
      plan.shapes.emplace_back(setup.shapes.read(region.child("geom_object")));
      ++kernel_.regions.count;
    }
    for (const Input& other : block.children("extra_src"))
      others_.push_back(setup.use(other.value<std::string>(), other));
    if (kernel_.emissivity.kind == Emissivity::Kind::constant) return;
    for (const std::string& name : {volume_flows, diameter_flows}) {
      for (const std::string& label : coal::of_classes(name, coal::class_count(block)))
        flows_.push_back(setup.use(label, block));
    }
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase == Phase::start && is_first_) {
      state_.clear(stage);
      stage.tasks.kernel("start deposits", StartLayers{}, on(region::all()), reads(cell_types()),
                         state_.update(stage));
    }
    if (phase != Phase::begin_step) return;
    const LookupTable<0> table =
        constants("walls from " + std::to_string(kernel_.regions.first), numbers_);
    for (const Piece& piece : pieces(stage)) {
      stage.tasks.kernel("heat walls", kernel_, every(kernel_.pace.period, piece.where),
                         reads(table), reads(region_numbers()), reads(exposures()),
                         reads(stage.lasting(area_factor)), stage.read_all(fluxes_, piece.halo),
                         stage.read_all(others_), stage.read(velocity_), stage.read_all(flows_),
                         state_.update(stage), modifies(stage.in_place(true_temperature)),
                         modifies(stage.newest(label::radiation_temperature).field));
    }
  }

 private:
  /// Returns whether the conductivities are constant.
  bool read_ash(const Input& block) {
    const coal::Coal coal(block);
    const double fluid = coal.fluid_temperature.value_or(0);
    if (!(fluid > 0)) {
      block.fail("this needs the temperature at which the ash melts",
                 "Give <ParticleProperties> an <ash_fluid_temperature>");
    }
    const Composition ash = read_composition(block, "sb_ash_composition");
    const double porosity = loose_porosity(block);
    kernel_.melting = {fluid, coal.ash_density * (1 - porosity), Viscosity::of(ash)};
    kernel_.emissivity = Emissivity::read(block, coal, fluid);
    if (block.choice("thermal_cond_model_type", {"constant", "hadley"}, "constant") == "hadley") {
      kernel_.deposit = Conductivity::porous(ash, porosity, fluid);
      kernel_.enamel =
          Conductivity::porous(read_composition(block, "enamel_ash_composition"),
                               read_porosity(block, "enamel_deposit_porosity"), INFINITY);
    } else {
      ignore_tags(block, {"enamel_ash_composition", "enamel_deposit_porosity"},
                  "the conductivities are constant");
    }
    kernel_.deposit.factor = kernel_.enamel.factor = std::pow(10, block.get("k_ash_sigma", 0.0));
    return kernel_.deposit.is_constant;
  }

  bool is_first_;
  Fields state_;
  std::vector<std::string> fluxes_;
  std::string velocity_;
  HeatAshWalls kernel_{};
  std::vector<double> numbers_;
  std::vector<std::string> others_;
  std::vector<std::string> flows_;
};

}  // namespace

double loose_porosity(const Input& block) { return read_porosity(block, "sb_deposit_porosity"); }

std::unique_ptr<Model> ash_walls(const Input& block, Setup& setup, Plan& plan) {
  return std::make_unique<AshWalls>(block, setup, plan);
}

}  // namespace selvage::components::fire::wall
