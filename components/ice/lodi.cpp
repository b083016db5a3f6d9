#include "ice/lodi.hpp"

namespace selvage::components::fluids {
namespace {

/// What the waves depend on, in one cell.
struct Gas {
  double density;
  double pressure;
  Vec3 velocity;
};

SELVAGE_FUNCTION Gas gas_of(const State& state, double pressure, bool is_conserved) {
  const double density = state[at::density];
  return {density, pressure, Vec3{state[1], state[2], state[3]} * (is_conserved ? 1 / density : 1)};
}

/// By their speeds: u - c, then u for the entropy and the two shears, and u + c.
using Amplitudes = Vec<double, 5>;

struct Waves {
  Waves(const Tasks& tasks, const Settings& settings, Face face)
      : given(settings.lodi.value_or(Lodi{})),
        inwards(-outward(face)),
        axis(axis_of(face)),
        spacing(tasks.grid().spacing[axis]),
        length(tasks.grid().upper()[axis] - tasks.grid().lower()[axis]),
        gravity(settings.gravity[axis]) {}

  /// From the cell at the side, and the next one within.
  SELVAGE_FUNCTION Amplitudes of(const Gas& gas, const Gas& next, double sound,
                                 double highest_mach) const {
    const double scale = inwards[axis] / spacing;
    const Vec3 shear = (next.velocity - gas.velocity) * scale;
    const double slope = (next.pressure - gas.pressure) * scale;
    const double u = gas.velocity[axis];
    const double impedance = gas.density * sound;
    Amplitudes waves{0.5 * (u - sound) * (slope - impedance * shear[axis]),
                     u * ((next.density - gas.density) * scale - slope / (sound * sound)),
                     u * shear[(axis + 1) % 3], u * shear[(axis + 2) % 3],
                     0.5 * (u + sound) * (slope + impedance * shear[axis])};
    const Amplitudes sources{-0.5 * impedance * gravity, 0, 0, 0, 0.5 * impedance * gravity};
    const double subsonic = 1 - dot(gas.velocity, gas.velocity) / (sound * sound);
    const bool is_inflow = u * inwards[axis] >= 0;
    const int entering = inwards[axis] > 0 ? 4 : 0;
    const double rate = given.sigma * sound / length;
    if (subsonic <= 0) return (is_inflow ? sources : waves) * given.scale;
    if (!is_inflow) {
      waves[entering] = sources[entering] + 0.5 * rate * (1 - highest_mach * highest_mach) *
                                                (gas.pressure - given.far_pressure);
      return waves * given.scale;
    }
    waves[entering] = sources[entering];
    waves[1] = waves[2] = waves[3] = 0;
    if (given.has_targets) {
      waves[entering] +=
          inwards[axis] * rate * subsonic * impedance * (u - given.far_velocity[axis]);
      waves[1] = rate * subsonic * (gas.density - given.far_density);
    }
    return waves * given.scale;
  }

  /// What each wave adds from that cell to the extra one.
  SELVAGE_FUNCTION Amplitudes jumps(const Gas& gas, const Gas& next, double sound,
                                    double highest_mach) const {
    Amplitudes each = of(gas, next, sound, highest_mach);
    const Amplitudes speeds{-sound, 1e-100, 1e-100, 1e-100, sound};
    for (int n = 0; n < 5; ++n)
      each[n] *= -inwards[axis] * spacing / (gas.velocity[axis] + speeds[n]);
    return each;
  }

  Lodi given;
  Int3 inwards;
  int axis;
  double spacing;
  double length;
  double gravity;
};

struct ExtendPressure {
  static constexpr HeavyKernel on_gpu{};
  Waves waves;

  KOKKOS_FUNCTION void operator()(Point p, In<State> start, In<double> sound, double highest_mach,
                                  InOut<double> pressure) const {
    const Int3 cell = p + waves.inwards;
    const Int3 next = cell + waves.inwards;
    const Amplitudes jumps =
        waves.jumps(gas_of(start[cell], pressure[cell], false),
                    gas_of(start[next], pressure[next], false), sound[cell], highest_mach);
    pressure[p] = pressure[cell] + (jumps[0] + jumps[4]);
  }
};

struct ExtendByWaves {
  static constexpr HeavyKernel on_gpu{};
  Waves waves;
  double gamma;
  bool is_conserved;
  bool has_density;
  bool has_velocity;
  bool has_temperature;

  KOKKOS_FUNCTION void operator()(Point p, In<State> start, In<double> pressure, In<double> sound,
                                  double highest_mach, InOut<State> state) const {
    const Int3 cell = p + waves.inwards;
    const Int3 next = cell + waves.inwards;
    const State within = state[cell];
    const Gas gas = gas_of(within, pressure[cell], is_conserved);
    const double c = sound[cell];
    const Amplitudes jumps =
        waves.jumps(gas, gas_of(state[next], pressure[next], is_conserved), c, highest_mach);
    const double compression = (jumps[0] + jumps[4]) / (c * c);
    State own = start[p];
    if (has_density && is_conserved) own[at::density] = gas.density + jumps[1] + compression;
    for (int turn = 0; turn < 3 && has_velocity; ++turn) {
      const int axis = (waves.axis + turn) % 3;
      own[at::velocity + axis] =
          gas.velocity[axis] +
          (turn == 0 ? (jumps[4] - jumps[0]) / (gas.density * c) : jumps[1 + turn]);
    }
    const double temperature = within[at::temperature] / (is_conserved ? gas.density : 1);
    if (has_temperature)
      own[at::temperature] = temperature * (1 + (gamma - 1) * compression / gas.density);
    for (int n = 1; n < 6 && is_conserved; ++n) own[n] *= own[at::density];
    state[p] = own;
  }
};

struct HighestMach {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<State> state, In<double> sound, double& mach) const {
    const Vec3 velocity = gas_of(state[p], 0, true).velocity;
    mach = std::sqrt(dot(velocity, velocity)) / sound[p];
  }
};

struct ShowWaves {
  static constexpr HeavyKernel on_gpu{};
  Waves waves;

  KOKKOS_FUNCTION void operator()(Point p, In<State> state, In<double> pressure, In<double> sound,
                                  double highest_mach, PerMaterial<InOut<Vec3>> shown) const {
    const Int3 next = p + waves.inwards;
    const Amplitudes l =
        waves.of(gas_of(state[p], pressure[p], true), gas_of(state[next], pressure[next], true),
                 sound[p], highest_mach);
    for (int n = 0; n < 5; ++n) shown(p, n)[waves.axis] = l[n];
  }
};

Max<> highest_mach(Face face) { return Max<>(".Mach number at " + std::string(name_of(face))); }
bool is_lodi(const Condition& condition) { return condition.kind == Condition::Kind::lodi; }
const Material& lodi_fluid(const Settings& settings) {
  return settings.mixture.materials[settings.lodi.value_or(Lodi{}).material];
}

}  // namespace

void extend_lodi_pressure(Tasks& tasks, const Settings& settings, const Zone& zone,
                          const CellField<double>& field) {
  if (!is_lodi(zone.conditions.front())) return;
  const Material& fluid = lodi_fluid(settings);
  tasks.kernel("LODI", ExtendPressure{{tasks, settings, zone.face}}, on(region::within(zone.cells)),
               reads(fluid.start(), zone.inwards(2)), reads(sound_speed(fluid), zone.inwards()),
               reads(old(highest_mach(zone.face))), modifies(field, zone.inwards(2)));
}

void extend_lodi_state(Tasks& tasks, const Settings& settings, const Zone& zone, bool is_conserved,
                       const CellField<State>& state) {
  if (std::ranges::none_of(zone.conditions, is_lodi)) return;
  const Material& fluid = lodi_fluid(settings);
  const ExtendByWaves extend{{tasks, settings, zone.face},
                             settings.of(fluid).gamma,
                             is_conserved,
                             is_lodi(zone.conditions[Sides::density]),
                             is_lodi(zone.conditions[Sides::velocity]),
                             is_lodi(zone.conditions[Sides::temperature])};
  tasks.kernel("LODI", extend, on(region::within(zone.cells)), reads(fluid.start()),
               reads(pressure(), zone.inwards(2)), reads(sound_speed(fluid), zone.inwards()),
               reads(old(highest_mach(zone.face))), modifies(state, zone.inwards(2)));
}

void measure_lodi(Tasks& tasks, const Settings& settings, const Sides& sides, bool is_initial) {
  if (!settings.lodi) return;
  const Material& fluid = lodi_fluid(settings);
  std::vector<CellField<Vec3>> shown;
  for (const char* name : {"Li1", "Li2", "Li3", "Li4", "Li5"})
    tasks.kernel("show waves", Fill<Vec3>{}, computes(shown.emplace_back(fluid.field<Vec3>(name))));
  for (const Zone& zone : sides.zones(fluid)) {
    tasks.kernel("LODI", HighestMach{}, on(region::within(zone.cells), Centring::cell),
                 reads(conserved(fluid)), reads(sound_speed(fluid)),
                 computes(highest_mach(zone.face)));
    if (is_initial || std::ranges::none_of(zone.conditions, is_lodi)) continue;
    std::vector<Box> within = zone.cells;
    for (Box& box : within) box = box.shifted(-outward(zone.face));
    tasks.kernel("show waves", ShowWaves{{tasks, settings, zone.face}}, on(region::within(within)),
                 reads(conserved(fluid), zone.inwards()), reads(pressure(), zone.inwards()),
                 reads(sound_speed(fluid)), reads(old(highest_mach(zone.face))), modifies(shown));
  }
}

}  // namespace selvage::components::fluids
