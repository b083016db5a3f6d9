// The gains of a step, the exchange of momentum and heat within the cells, and the volumes that
// follow.
#include "ice/exchange.hpp"

namespace selvage::components::fluids {
namespace {

/// A material that has burnt away leaves a trace, with the velocity and the temperature that it
/// had.
struct AddGains {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  double least_density;
  double inverse_specific_heat;

  KOKKOS_FUNCTION void operator()(Point p, In<State> start, In<State> gains,
                                  InOut<State> state) const {
    const double before = state[p][at::density];
    const double after = before + gains.component(p, at::density);
    const double trace = least_density / before;
    state[p][at::density] = math::max(after, least_density);
    SELVAGE_UNROLL
    for (int n = at::velocity; n < at::temperature; ++n) {
      const double gain = gains.component(p, n);
      state[p][n] = after < least_density ? state[p][n] * trace : state[p][n] + gain;
    }
    const double heat =
        state[p][at::temperature] + gains.component(p, at::temperature) * inverse_specific_heat;
    const double least_heat = least_density * start.component(p, at::temperature);
    state[p][at::temperature] = after < least_density ? least_heat : math::max(heat, least_heat);
    state[p][at::volume] += gains.component(p, at::volume);
  }
};

struct Expansivity {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  static constexpr bool in_lanes = true;
  EquationOfState law;

  template <class P>
  KOKKOS_FUNCTION void operator()(P p, In<State> start, In<double> pressure,
                                  Out<double> expansivity) const {
    expansivity[p] = law.expansivity(pressure[p], start.component(p, at::temperature),
                                     start.component(p, at::volume));
  }
};

template <int Most>
struct InCells {
  static constexpr HeavyKernel on_gpu{.registers = Most <= 2 ? 32 * (Most + 1) : 168};
  static constexpr bool in_lanes = Most > 1;
  TroubleCode code;
  int solids;
  int first_checked;  ///< Of the materials whose temperature must stay positive.
  Rates<Most> drag;
  Rates<Most> heat;
  double inverse_specific_heat[Most] = {};
  double least_density[Most] = {};  ///< At which the volume is clamped.

  template <class V>
  SELVAGE_FUNCTION void exchange(int count, double dt, const V (&mass)[Most],
                                 const V (&volume)[Most], const V (&share)[Most],
                                 V (&velocity)[Most][3], V (&temperature)[Most][1]) const {
    V pull[Most][Most];
    for (int m = 0; m < count; ++m) {
      for (int n = 0; n < count; ++n)
        pull[m][n] = dt * drag.between(m, n, mass) * volume[m] * share[n];
    }
    relax(count, pull, velocity);
    for (int m = 0; m < count; ++m) {
      for (int n = 0; n < count; ++n)
        pull[m][n] =
            dt * heat.between(m, n, mass) * volume[m] * inverse_specific_heat[m] * share[n];
    }
    relax(count, pull, temperature);
  }

  template <class P>
  KOKKOS_FUNCTION void operator()(P p, PerMaterial<In<State>> lagrangian,
                                  PerMaterial<In<State>> start, PerMaterial<In<double>> fraction,
                                  PerMaterial<In<double>> sound,
                                  PerMaterial<In<double>> expansivity,
                                  Optional<In<double>> compressibility,
                                  PerMaterial<Out<State>> result, ValueAt<P>& trouble) const {
    using V = ValueAt<P>;
    const int count = count_within<Most>(start.size());
    V mass[Most];
    V inverse[Most];
    V volume[Most];
    V share[Most];
    V velocity[Most][3];
    V temperature[Most][1];
    for (int m = 0; m < count; ++m) {
      const In<State> own = lagrangian[m];
      mass[m] = own.component(p, at::density);
      inverse[m] = 1 / mass[m];
      for (int axis = 0; axis < 3; ++axis)
        velocity[m][axis] = own.component(p, at::velocity + axis) * inverse[m];
      temperature[m][0] = own.component(p, at::temperature) * inverse[m];
      volume[m] = start[m].component(p, at::volume);
      share[m] = Most > 1 ? fraction(p, m) : V(1);
    }
    V swelling[Most] = {};
    V all_swelling = 0;
    if constexpr (Most > 1) {
      exchange(count, p.dt(), mass, volume, share, velocity, temperature);
      for (int m = 0; m < count; ++m) {
        swelling[m] = share[m] * expansivity(p, m) *
                      (temperature[m][0] - start[m].component(p, at::temperature));
        all_swelling += swelling[m];
      }
      all_swelling /= (*compressibility)[p];
    }
    V least_room = INFINITY;
    V coldest = INFINITY;
    for (int m = 0; m < count; ++m) {
      // What some materials swell by, all yield by their compressibilities.
      const V change =
          Most > 1 ? swelling[m] - all_swelling * share[m] * volume[m] / (sound(p, m) * sound(p, m))
                   : V(0);
      const V room =
          math::max(least_density[m] * volume[m],
                    lagrangian[m].component(p, at::volume) + (m < solids ? V(0) : change));
      const Out<State> own = result[m];
      own.component(p, at::density) = mass[m];
      for (int axis = 0; axis < 3; ++axis)
        own.component(p, at::velocity + axis) = velocity[m][axis];
      own.component(p, at::temperature) = temperature[m][0];
      own.component(p, at::volume) = room * inverse[m];
      least_room = math::min(least_room,
                             m < solids ? V(0) : room);  // The particles give a solid its volume.
      coldest = math::min(coldest, m < first_checked ? V(1) : temperature[m][0]);
    }
    trouble = math::min(code.unless(least_room >= 0, Trouble::negative_volume, p),
                        code.unless(coldest > 0, Trouble::unphysical_end, p));
  }
};

struct ShowSwelling {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<State> start, In<State> gains, In<State> result,
                                  Out<double> shown) const {
    const auto room = [&](const In<State>& state) {
      return state.component(p, at::density) * state.component(p, at::volume);
    };
    shown[p] = (room(result) - room(start) - gains.component(p, at::volume)) /
               start.component(p, at::density);
  }
};

void show_lagrangian(Tasks& tasks, const Material& material) {
  const double volume = cell_volume(tasks.grid());
  const double capacity = volume * material.specific_heat;
  show(tasks, lagrangian(material), at::density, 0, volume, material.field("mass_L_CC"));
  show_vector(tasks, lagrangian(material), 0, volume, material.field<Vec3>("mom_L_CC"));
  show(tasks, lagrangian(material), at::temperature, 0, capacity, material.field("int_eng_L_CC"));
  show_vector(tasks, material.exchanged(), 1, volume, material.field<Vec3>("mom_L_ME_CC"));
  show(tasks, material.exchanged(), at::temperature, 1, capacity, material.field("eng_L_ME_CC"));
  show(tasks, material.exchanged(), at::volume, 1, volume, material.field("sp_vol_L_CC"));
  tasks.kernel("show", ShowSwelling{}, reads(material.start()), reads(material.gains()),
               reads(material.exchanged()), computes(material.field("sp_vol_src_CC")));
  show(tasks, material.gains(), at::density, 0, volume, material.field("modelMass_src"));
  show_vector(tasks, material.gains(), 0, volume, material.field<Vec3>("modelMom_src"));
  show(tasks, material.gains(), at::temperature, 0, volume, material.field("modelEng_src"));
  show(tasks, material.gains(), at::volume, 0, volume, material.field("modelVol_src"));
}

}  // namespace

void exchange_in_cells(Tasks& tasks, const Settings& settings, const Sides& sides) {
  const std::vector<Material>& materials = settings.mixture.materials;
  const auto expansivity = [](const Material& material) { return material.field(".expansivity"); };
  for (const Material& material : materials) {
    if (settings.mixture.has_gains) {
      tasks.kernel(
          "add gains", AddGains{settings.of(material).least_density, 1 / material.specific_heat},
          reads(material.start()), reads(material.gains()), modifies(lagrangian(material)));
    }
    tasks.kernel(
        "expansivity",
        Expansivity{material.is_solid ? EquationOfState(SolidLaw{}) : settings.of(material).law},
        reads(material.start()), reads(pressure()), computes(expansivity(material)));
  }
  const int count = settings.count();
  with_capacity(count, [&](auto most) {
    InCells<decltype(most)::value> kernel{TroubleCode(tasks),
                                          settings.solids,
                                          settings.checks_solid_temperatures ? 0 : settings.solids,
                                          {settings.momentum_exchange, count},
                                          {settings.heat_exchange, count}};
    for (int m = 0; m < count; ++m) {
      kernel.inverse_specific_heat[m] = 1 / materials[m].specific_heat;
      kernel.least_density[m] =
          settings.clamps_volume ? settings.properties[m].least_density : -HUGE_VAL;
    }
    tasks.kernel("exchange", kernel, reads(settings.each(lagrangian)),
                 reads(settings.each(&Material::start)),
                 only_if(count > 1, reads(settings.each(&Material::fraction))),
                 only_if(count > 1, reads(settings.each(sound_speed))),
                 only_if(count > 1, reads(settings.each(expansivity))),
                 only_if(count > 1, reads(compressibility())),
                 computes(settings.each(&Material::exchanged)), computes(first_trouble()));
  });
  for (const Material& material : materials) {
    tasks.kernel("side", Rescale{material.is_solid ? -1 : 0}, on(region::extra()),
                 reads(material.is_solid ? lagrangian(material) : material.start()),
                 computes(material.exchanged()));
    sides.apply(tasks, material, Sides::Stage::exchanged, material.exchanged());
    show_lagrangian(tasks, material);
  }
}

}  // namespace selvage::components::fluids
