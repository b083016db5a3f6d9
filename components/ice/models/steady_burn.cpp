// A surface under the steady flame, and one that lags behind it.
#include "ice/models/flame.hpp"

namespace selvage::components::fluids {
namespace {

/// Per cell: its surface per volume, or 0 if that does not burn, the flame's pressure, and the
/// solid's temperature.
using Exposure = Vec<double, 3>;

struct Expose {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  Ignition ignition;
  double least_pressure;

  KOKKOS_FUNCTION void operator()(Point p, In<double> shares, In<double> particles,
                                  In<double> hottest, In<double> solid_fraction,
                                  In<double> product_fraction, In<State> last, In<double> pressure,
                                  Out<Exposure> exposure) const {
    exposure[p] = Exposure{};
    if (particles[p] == 0) return;
    const Surface surface(p, shares);
    if (!(surface.evenness() < 0.7) || !ignition.lights(p, particles, hottest)) return;
    const double flame_pressure = pressure[fullest_around(p, product_fraction)];
    if (flame_pressure < least_pressure) return;
    exposure[p] = Exposure{surface.area(p.spacing()), flame_pressure,
                           last.component(fullest_around(p, solid_fraction), at::temperature)};
  }
};

struct BurnSteadily {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  Flame flame;

  KOKKOS_FUNCTION void operator()(Point p, In<Exposure> exposure, In<State> solid,
                                  Out<double> burns, Out<double> temperature,
                                  Out<double> burnt) const {
    burns[p] = temperature[p] = burnt[p] = 0;
    const Exposure own = exposure[p];
    if (own[1] == 0) return;
    const Flame::Burning state = flame.steady(own[2], own[1], solid.component(p, at::volume));
    burns[p] = 1;
    temperature[p] = state.temperature;
    burnt[p] =
        math::min(p.dt() * own[0] * state.flux, solid.component(p, at::density) - unburnt_trace);
  }
};

/// These mark a surface that has not burnt before.
constexpr double no_gradient = 1e12;
constexpr double no_temperature = 300;

/// The surface's temperature and its gradient approach the steady flame's, in the solid's own time.
struct BurnUnsteadily {
  static constexpr HeavyKernel on_gpu{};
  Flame flame;
  double exponent;
  double solid_lag;
  double gas_lag;

  KOKKOS_FUNCTION void operator()(Point p, Bins bins, ParticleIn<double> carried_gradient,
                                  ParticleIn<double> carried_temperature, In<Exposure> exposure,
                                  In<State> solid, In<double> last_steps, In<double> last_gradient,
                                  In<double> last_temperature, Out<double> steps,
                                  Out<double> gradient, Out<double> temperature,
                                  Out<double> burnt) const {
    steps[p] = gradient[p] = temperature[p] = burnt[p] = 0;
    const Exposure own = exposure[p];
    if (own[1] == 0) return;
    double slope = 0;
    double t = 0;
    for (int n = 0; n < bins.count(p); ++n) {
      const Particle each = bins.at(p, n);
      if (carried_gradient[each] >= no_gradient || carried_gradient[each] <= slope) continue;
      slope = carried_gradient[each];
      t = carried_temperature[each];
    }
    if (slope == 0) {
      Int3 oldest = p;
      for_each_around(p, [&](const Int3& other) {
        oldest = last_steps[other] > last_steps[oldest] ? other : oldest;
      });
      slope = last_steps[oldest] > 0 ? last_gradient[oldest] : no_gradient;
      t = last_temperature[oldest];
    }
    const double flux = approach(p.dt(), own, solid.component(p, at::volume), slope, t);
    steps[p] = last_steps[p] + 1;
    gradient[p] = slope;
    temperature[p] = t;
    burnt[p] = math::min(p.dt() * own[0] * flux, solid.component(p, at::density) - unburnt_trace);
  }

  /// Returns the flux.
  SELVAGE_FUNCTION double approach(double dt, const Exposure& own, double volume, double& slope,
                                   double& t) const {
    const Flame::Burning steady = flame.steady(own[2], own[1], volume);
    const double steady_slope =
        (steady.temperature - own[2]) * steady.flux * flame.specific_heat / flame.conductivity;
    if (slope >= no_gradient || t <= no_temperature) {
      slope = steady_slope;
      t = steady.temperature;
      return steady.flux;
    }
    const double lag = solid_lag * flame.conductivity /
                       (flame.specific_heat * volume * dt * steady.flux * steady.flux);
    slope += (steady_slope - slope) / math::max(lag, 1);
    t += (steady.temperature - t) / math::max(gas_lag * lag, 1);
    // The lesser root of the solid's balance of energy, or the flux that comes nearest to one.
    const double half_sum = flame.conductivity * slope / flame.solid_heat;
    const double product = 2 * flame.pyrolysis * t * t * math::exp(-flame.activation / t) /
                           (flame.solid_heat * volume);
    const double flux = math::min(
        product / (half_sum + std::sqrt(math::max(half_sum * half_sum - product, 0))), half_sum);
    return steady.flux * math::pow(flux / steady.flux, exponent);
  }
};

struct StartUnlit {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Particle p, ParticleOut<double> gradient,
                                  ParticleOut<double> temperature) const {
    gradient[p] = no_gradient;
    temperature[p] = no_temperature;
  }
};

struct CarrySurface {
  KOKKOS_FUNCTION void operator()(Point cell, Particle p, In<double> steps, In<double> gradient,
                                  In<double> temperature, ParticleInOut<double> carried_gradient,
                                  ParticleInOut<double> carried_temperature) const {
    carried_gradient[p] = steps[cell] > 0 ? gradient[cell] : no_gradient;
    carried_temperature[p] = steps[cell] > 0 ? temperature[cell] : no_temperature;
  }
};

class FlameBurn : public Model {
 public:
  FlameBurn(const Input& block, Mixture& mixture)
      : mixture_(mixture),
        labels_(block, mixture),
        conversion_(block, mixture),
        flame_(block),
        expose_{Ignition::read(block), block.get<double>("ThresholdPressure")} {
    require_solid(block, conversion_);
  }

  void add_sources(Tasks& tasks) const final {
    const auto particles = labels_.mirrored("SteadyBurn.numPPC");
    const auto exposure = labels_.field<Exposure>(".exposure");
    const auto burnt = labels_.field(".burnt");
    const Halo around = halo::all(1);
    count_particles(tasks, solid(), particles);
    const auto hottest = find_hottest(tasks, mixture_, labels_.field(".hottest").name(), 0.2, true);
    tasks.kernel("find flames", expose_, reads(solid().node_shares(), around),
                 reads(particles, around), reads(hottest, around),
                 reads(solid().fraction(), around), reads(conversion_.product().fraction(), around),
                 reads(old(solid().exchanged()), around), reads(mixture_.pressure, around),
                 computes(exposure));
    burn(tasks, exposure, burnt);
    conversion_.declare(tasks, burnt,
                        {.heat = flame_.heat(),
                         .has_last_temperature = true,
                         .specific_heat = flame_.specific_heat});
  }

 protected:
  virtual void burn(Tasks& tasks, const CellField<Exposure>& exposure,
                    const CellField<double>& burnt) const {
    tasks.kernel("burn", BurnSteadily{flame_}, reads(exposure), reads(solid().start()),
                 computes(labels_.field("SteadyBurn.BurningCell")),
                 computes(labels_.field("SteadyBurn.SurfTemp")), computes(burnt));
  }
  const Material& solid() const { return conversion_.reactant(); }
  const Labels& labels() const { return labels_; }
  const Flame& flame() const { return flame_; }

 private:
  const Mixture& mixture_;
  Labels labels_;
  Conversion conversion_;
  Flame flame_;
  Expose expose_;
};

class UnsteadyBurn final : public FlameBurn {
 public:
  UnsteadyBurn(const Input& block, Mixture& mixture)
      : FlameBurn(block, mixture),
        kernel_{flame(), block.get<double>("BurnrateModCoef"),
                block.non_negative<double>("CondUnsteadyCoef"),
                block.non_negative<double>("GasUnsteadyCoef")} {}

  void initialize(Tasks& tasks) const override {
    tasks.kernel("unlit", Fill<double>{}, computes(steps_));
    tasks.kernel("unlit", Fill<double>{no_gradient}, computes(gradient_));
    tasks.kernel("unlit", Fill<double>{no_temperature}, computes(temperature_));
    tasks.kernel("unlit", StartUnlit{}, over(solid().particles()), computes(carried_gradient_),
                 computes(carried_temperature_));
  }

 private:
  void burn(Tasks& tasks, const CellField<Exposure>& exposure,
            const CellField<double>& burnt) const override {
    const Halo around = halo::all(1);
    tasks.kernel("burn", kernel_, reads(solid().particles()), reads(carried_gradient_),
                 reads(carried_temperature_), reads(exposure), reads(solid().start()),
                 reads(old(steps_), around), reads(old(gradient_), around),
                 reads(old(temperature_), around), computes(steps_), computes(gradient_),
                 computes(temperature_), computes(burnt));
    tasks.kernel("carry the surface", CarrySurface{}, over(solid().particles()), reads(steps_),
                 reads(gradient_), reads(temperature_), modifies(carried_gradient_),
                 modifies(carried_temperature_));
  }

  BurnUnsteadily kernel_;
  CellField<double> steps_ = labels().mirrored("UnsteadyBurn.BurningCell");
  CellField<double> gradient_ = labels().mirrored("UnsteadyBurn.SurfTempGrad");
  CellField<double> temperature_ = labels().mirrored("UnsteadyBurn.SurfTemp");
  ParticleField<double> carried_gradient_{solid().particles(),
                                          labels().name("UnsteadyBurn.PartSurfTempGrad")};
  ParticleField<double> carried_temperature_{solid().particles(),
                                             labels().name("UnsteadyBurn.PartSurfTemp")};
};

}  // namespace

MadeModel steady_burn(const Input& model, Mixture& mixture) {
  return std::make_unique<FlameBurn>(model.child("Steady_Burn"), mixture);
}

MadeModel unsteady_burn(const Input& model, Mixture& mixture) {
  return std::make_unique<UnsteadyBurn>(model.child("Unsteady_Burn"), mixture);
}

}  // namespace selvage::components::fluids
