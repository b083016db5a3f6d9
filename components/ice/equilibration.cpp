// The pressure at which the materials together fill a cell.
#include <limits>

#include "ice/phases.hpp"

namespace selvage::components::fluids {
namespace {

/// `Law` is an `IdealGas`, which vectorises, or any `EquationOfState`.
template <class Law>
struct FillAlone {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  Law law;
  TroubleCode code;

  KOKKOS_FUNCTION void operator()(Point p, InOut<State> start, Out<double> fraction,
                                  Out<double> sound, Out<double> pressure,
                                  Out<double> compressibility, double& trouble) const {
    const Thermodynamics own = law.of_density(start[p][at::density], start[p][at::temperature]);
    const double volume = 1 / own.density;
    start[p][at::volume] = volume;
    fraction[p] = 1;
    sound[p] = std::sqrt(own.sound_squared);
    pressure[p] = own.pressure;

    compressibility[p] = volume / own.sound_squared;
    trouble = code.unless(math::min(own.density, math::min(own.pressure, own.sound_squared)) > 0,
                          Trouble::unphysical_start, p);
  }
};

/// Newton's method for the pressure, kept between the values that are known to be too low and too
/// high.
template <class P>
class PressureSearch {
 public:
  using V = ValueAt<P>;
  using Condition = ValueAt<P, bool>;

  SELVAGE_FUNCTION explicit PressureSearch(V guess)
      : pressure_(math::select(guess > 0, guess, 1)) {}
  SELVAGE_FUNCTION V pressure() const { return pressure_; }

  /// Takes the share of the cell that the materials fill, and how fast that falls. False where
  /// rounding leaves no better value, or none is wanted.
  SELVAGE_FUNCTION Condition improve(const Condition& is_wanted, V filled, V slope) {
    low_ = math::select(filled > 1, pressure_, low_);
    high_ = math::select(filled > 1, high_, pressure_);
    // This is the step for 1 / filled, which for gases is linear.
    const V newton = pressure_ + (filled - 1) * filled / slope;
    const auto between = [&] {
      return math::select(low_ == 0, 0.1 * high_, math::min(math::sqrt(low_ * high_), 10 * low_));
    };
    const V next = math::branch(newton > low_ && newton < high_, [&] { return newton; }, between);
    const Condition is_better =
        is_wanted && newton != pressure_ && !(next <= low_ || next >= high_);
    pressure_ = math::select(is_better, next, pressure_);
    return is_better;
  }

 private:
  V pressure_;
  V low_ = 0;
  V high_ = INFINITY;
};

struct Equilibrate {
  static constexpr HeavyKernel on_gpu{.registers = 96};
  static constexpr bool in_lanes = true;
  TroubleCode code;
  int solids;
  int most_passes;
  double tolerance;
  EquationOfState laws[most_materials] = {};

  template <class P>
  KOKKOS_FUNCTION void operator()(P p, In<double> before, PerMaterial<InOut<State>> start,
                                  PerMaterial<Out<double>> fraction, PerMaterial<Out<double>> sound,
                                  Out<double> pressure, Out<double> total_density,
                                  Out<double> compressibility, Out<double> filling,
                                  ValueAt<P>& trouble) const {
    using V = ValueAt<P>;
    V mass[most_materials];
    V temperature[most_materials];
    V density[most_materials];
    V sound_squared[most_materials];
    V room = 0;
    ValueAt<P, bool> is_physical = true;
    for (int m = 0; m < start.size(); ++m) {
      const InOut<State> own = start[m];
      mass[m] = own.component(p, at::density);
      temperature[m] = own.component(p, at::temperature);
      density[m] = 1 / own.component(p, at::volume);
      sound_squared[m] = 0;
      if (m >= solids) room += mass[m] / density[m];
      is_physical = is_physical && mass[m] > 0 && (temperature[m] > 0 || m < solids);
    }
    PressureSearch<P> search(before[p]);
    ValueAt<P, bool> is_open = true;
    ValueAt<P, bool> is_filled = true;
    for (int pass = 0; pass <= most_passes && math::any(is_open); ++pass) {
      V filled = 0;
      V slope = 0;
      for (int m = 0; m < start.size(); ++m) {
        const Thermodynamics own =
            laws[m].of_pressure(search.pressure(), temperature[m], density[m]);
        density[m] = math::select(is_open, own.density, density[m]);
        sound_squared[m] = math::select(is_open, own.sound_squared, sound_squared[m]);
        const V share = mass[m] / own.density;
        filled += share;
        slope += share / (own.density * own.stiffness);
        if (pass == 0 && m < solids) room += share;
      }
      // Particles bring too much or too little, and that must cause no pressure.
      if (solids == 0) room = 1;
      is_filled = is_filled && (!is_open || filled > 0);
      is_open = is_open && is_filled && !(math::abs(filled - room) < tolerance * room);
      if (math::any(is_open)) is_open = search.improve(is_open, filled / room, slope / room);
    }
    V total = 0;
    V softness = 0;
    for (int m = 0; m < start.size(); ++m) {
      const V volume = 1 / density[m];
      const V share = mass[m] / room;
      start[m].component(p, at::volume) = volume;
      fraction(p, m) = share * volume;
      sound(p, m) = math::sqrt(sound_squared[m]);
      total += mass[m];
      softness += share * volume * volume / sound_squared[m];
    }
    pressure[p] = search.pressure();
    total_density[p] = total;
    compressibility[p] = softness;
    filling[p] = room;
    trouble =
        math::min(code.unless(is_physical, Trouble::unphysical_start, p),
                  code.unless(is_filled && !is_open && softness > 0, Trouble::no_equilibrium, p));
  }
};

struct UpdateFractions {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  static constexpr bool in_lanes = true;

  template <class P>
  KOKKOS_FUNCTION void operator()(P p, PerMaterial<In<State>> start, PerMaterial<In<State>> gains,
                                  PerMaterial<In<double>> sound,
                                  PerMaterial<InOut<double>> fraction,
                                  InOut<double> compressibility, Out<double> gained) const {
    ValueAt<P> room = 0;
    for (int m = 0; m < start.size(); ++m)
      room += start[m].component(p, at::density) * start[m].component(p, at::volume);
    ValueAt<P> softness = 0;
    ValueAt<P> made = 0;
    for (int m = 0; m < start.size(); ++m) {
      const auto volume = start[m].component(p, at::volume);
      const auto share =
          math::max(fraction(p, m) + gains[m].component(p, at::volume) / room, 1e-100);
      fraction(p, m) = share;
      softness += share * volume / (sound(p, m) * sound(p, m));
      made += gains[m].component(p, at::density) * volume;
    }
    compressibility[p] = softness;
    gained[p] = made;
  }
};

}  // namespace

void equilibrate(Tasks& tasks, const Settings& settings, const Sides& sides) {
  const Where everywhere = on(region::all());
  const Mixture& mixture = settings.mixture;
  for (const Material& fluid : settings.fluids()) {
    tasks.kernel("per mass", Rescale{-1}, everywhere, reads(old(conserved(fluid))),
                 computes(fluid.start()));
    // The levels have changed each other's cells since the extra ones were set.
    if (tasks.levels().size() > 1) sides.apply(tasks, fluid, Sides::Stage::renewed, fluid.start());
  }
  if (settings.count() == 1) {
    const Material& fluid = mixture.materials.front();
    const auto declare = [&]<class Law>(const Law& law) {
      tasks.kernel("equilibrate", FillAlone<Law>{law, TroubleCode(tasks)}, everywhere,
                   modifies(fluid.start()), computes(fluid.fraction()),
                   computes(sound_speed(fluid)), computes(mixture.pressure),
                   computes(compressibility()), computes(first_trouble()));
    };
    const std::optional<IdealGas> gas = settings.of(fluid).law.as_ideal_gas();
    gas ? declare(*gas) : declare(settings.of(fluid).law);
    show(tasks, fluid.start(), at::density, 0, 1, total_density(), region::all());
    sides.apply_to_pressure(tasks, mixture.pressure);
    return;
  }
  Equilibrate kernel{TroubleCode(tasks), settings.solids, settings.most_equilibration_passes,
                     (settings.solids > 0 ? 100 : 15) * std::numeric_limits<double>::epsilon()};
  for (int m = 0; m < settings.count(); ++m) kernel.laws[m] = settings.properties[m].law;
  tasks.kernel("equilibrate", kernel, everywhere, reads(old(pressure())),
               modifies(settings.each(&Material::start)),
               computes(settings.each(&Material::fraction)), computes(settings.each(sound_speed)),
               computes(mixture.pressure), computes(total_density()), computes(compressibility()),
               computes(filling()), computes(first_trouble()));
  sides.apply_to_pressure(tasks, mixture.pressure);
  for (const Material& material : mixture.materials)
    sides.apply(tasks, material, Sides::Stage::volume, material.start());
}

void add_gains(Tasks& tasks, const Settings& settings) {
  const Mixture& mixture = settings.mixture;
  for (const Material& material : mixture.materials)
    tasks.kernel("no gains yet", Fill<State>{}, computes(material.gains()));
  for (const auto& model : settings.models) model->add_sources(tasks);
  if (!mixture.has_gains) return;
  tasks.kernel("update fractions", UpdateFractions{}, reads(settings.each(&Material::start)),
               reads(settings.each(&Material::gains)), reads(settings.each(sound_speed)),
               modifies(settings.each(&Material::fraction)), modifies(compressibility()),
               computes(gained_volume()));
}

}  // namespace selvage::components::fluids
