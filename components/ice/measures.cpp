// The fields and totals that an input can save, by Uintah's names.
#include "ice/profiles.hpp"

namespace selvage::components::fluids {
namespace {

SELVAGE_FUNCTION double scale_of(const In<State>& state, const Int3& p, int power, double factor) {
  return times_power(factor, state.component(p, at::density), power);
}

struct ShowPlace {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  int place;
  int power;
  double factor;
  KOKKOS_FUNCTION void operator()(Point p, In<State> state, Out<double> shown) const {
    shown[p] = state.component(p, place) * scale_of(state, p, power, factor);
  }
};

struct ShowVector {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  int power;
  double factor;
  KOKKOS_FUNCTION void operator()(Point p, In<State> state, Out<Vec3> shown) const {
    const double scale = scale_of(state, p, power, factor);
    SELVAGE_UNROLL
    for (int n = 0; n < 3; ++n) shown[p][n] = state.component(p, at::velocity + n) * scale;
  }
};

struct MachNumber {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> velocity, In<double> sound,
                                  Out<double> mach) const {
    mach[p] = std::sqrt(dot(velocity[p], velocity[p])) / sound[p];
  }
};

struct Vorticity {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> velocity, Out<Vec3> vorticity) const {
    const auto slope = [&](int n, int axis) {
      return (velocity.component(shifted(p, axis, 1), n) -
              velocity.component(shifted(p, axis, -1), n)) /
             (2 * p.spacing()[axis]);
    };
    vorticity[p] =
        Vec3{slope(2, 1) - slope(1, 2), slope(0, 2) - slope(2, 0), slope(1, 0) - slope(0, 1)};
  }
};

/// The mass, the momentum, the internal energy and the kinetic energy.
using Totals = Vec<double, 6>;

/// With an `axis`, it is for the cells at that high side, and gives Uintah's term for their
/// outflow.
struct Contents {
  double volume;
  double specific_heat;
  int axis = -1;

  SELVAGE_FUNCTION Int3 cell_for(const Point& p) const { return shifted(p, axis, 1); }
  SELVAGE_FUNCTION double weight(const Point& p, const Optional<In<double>>& flow) const {
    return flow ? -p.dt() * flow[cell_for(p)] * volume : volume;
  }
};

struct SumTotals {
  static constexpr HeavyKernel on_gpu{};
  Contents contents;
  KOKKOS_FUNCTION void operator()(Point p, In<State> state, Optional<In<double>> flow,
                                  Totals& totals) const {
    const State s = state[contents.cell_for(p)];
    totals =
        contents.weight(p, flow) * Totals{s[0],
                                          s[1],
                                          s[2],
                                          s[3],
                                          contents.specific_heat * s[at::temperature],
                                          0.5 * (s[1] * s[1] + s[2] * s[2] + s[3] * s[3]) / s[0]};
  }
};

struct SumScalar {
  static constexpr HeavyKernel on_gpu{};
  Contents contents;
  KOKKOS_FUNCTION void operator()(Point p, In<State> state, In<double> scalar,
                                  Optional<In<double>> flow, double& total) const {
    const Int3 cell = contents.cell_for(p);
    total = contents.weight(p, flow) * state.component(cell, at::density) * scalar[cell];
  }
};

struct NameTotals {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Totals totals, double& mass, Vec3& momentum,
                                  double& internal, double& kinetic) const {
    mass = totals[0];
    momentum = {totals[1], totals[2], totals[3]};
    internal = totals[4];
    kinetic = totals[5];
  }
};

struct SumExchanged {
  static constexpr HeavyKernel on_gpu{};
  Contents contents;
  KOKKOS_FUNCTION void operator()(Point p, In<State> before, In<State> after, Vec3& momentum,
                                  double& energy) const {
    const State loss = contents.volume * (before[p] - after.component(p, at::density) * after[p]);
    momentum = {loss[1], loss[2], loss[3]};
    energy = contents.specific_heat * loss[at::temperature];
  }
};

/// Calls `declare(contents, where, halo, flow)` for the domain, and in a step for each high side.
template <class Declare>
void for_each_term(const Tasks& tasks, const Material& fluid, bool is_initial,
                   const Declare& declare) {
  const Faces<> flow = face_velocities(fluid);
  const double volume = cell_volume(tasks.grid());
  declare(Contents{volume, fluid.specific_heat}, on(region::domain(), Centring::cell), Halo{},
          only_if(false, reads_faces<0>(flow)));
  for_each_axis([&](auto axis) {
    const Face side = face_of(axis, true);
    if (is_initial || tasks.grid().periodic[axis] == 1) return;
    declare(Contents{volume, fluid.specific_heat, axis}, on(region::side(side), Centring::cell),
            halo::toward(side, 1), only_if(true, reads_faces<decltype(axis)::value>(flow)));
  });
}

void add_up(Tasks& tasks, const Settings& settings, bool is_initial) {
  for (const Material& fluid : settings.fluids()) {
    const auto totals = fluid.own(Sum<Totals>(".fluid totals"));
    for_each_term(tasks, fluid, is_initial,
                  [&](const Contents& contents, const Where& where, Halo reach, const auto& flow) {
                    tasks.kernel("totals", SumTotals{contents}, where,
                                 reads(conserved(fluid), reach), flow, computes(totals));
                  });
    const auto name = [&](const auto& chosen) {
      tasks.kernel(
          "totals", NameTotals{}, on_first_cell(tasks), reads(totals),
          computes(chosen(Sum<>("TotalMass"))), computes(chosen(Sum<Vec3>("TotalMomentum"))),
          computes(chosen(Sum<>("TotalIntEng"))), computes(chosen(Sum<>("KineticEnergy"))));
    };
    name(std::identity{});
    if (settings.count() > 1) name([&](const auto& handle) { return fluid.own(handle); });
  }
  for (const Scalar& scalar : settings.mixture.scalars) {
    const Material& fluid = settings.mixture.materials[scalar.material];
    for_each_term(tasks, fluid, is_initial,
                  [&](const Contents& contents, const Where& where, Halo reach, const auto& flow) {
                    tasks.kernel("totals", SumScalar{contents}, where,
                                 reads(conserved(fluid), reach), reads(scalar.value, reach), flow,
                                 computes(Sum<>("totalSum_" + scalar.name)));
                  });
  }
  for (const Material& material :
       is_initial ? std::vector<Material>{} : settings.mixture.materials) {
    tasks.kernel("totals", SumExchanged{{cell_volume(tasks.grid()), material.specific_heat}},
                 reads(lagrangian(material)), reads(material.exchanged()),
                 computes(Sum<Vec3>("mom_exch_error")), computes(Sum<>("eng_exch_error")));
  }
}

void show_state(Tasks& tasks, const Material& material) {
  const bool is_solid = material.is_solid;
  const CellField<State> moved = is_solid ? material.exchanged() : conserved(material);
  const CellField<State> filled = is_solid ? material.start() : moved;
  const int power = is_solid ? 0 : -1;
  show(tasks, filled, at::density, 0, 1, material.field("rho_CC"), region::all());
  show_vector(tasks, moved, power, 1, material.field<Vec3>("vel_CC"), region::all());
  show(tasks, moved, at::temperature, power, 1, material.field("temp_CC"), region::all());
  show(tasks, filled, at::volume, power, 1, material.field("sp_vol_CC"));
}

}  // namespace

void show(Tasks& tasks, const CellField<State>& state, int place, int power_of_density,
          double factor, const CellField<double>& shown, const Region& cells) {
  tasks.kernel("show", ShowPlace{place, power_of_density, factor}, on(cells), reads(state),
               computes(shown));
}

void show_vector(Tasks& tasks, const CellField<State>& state, int power_of_density, double factor,
                 const CellField<Vec3>& shown, const Region& cells) {
  tasks.kernel("show", ShowVector{power_of_density, factor}, on(cells), reads(state),
               computes(shown));
}

void measure(Tasks& tasks, const Settings& settings, bool is_initial) {
  for (const Material& material : settings.mixture.materials) {
    if (!is_initial || material.is_solid) show_state(tasks, material);
    if (material.is_solid) continue;
    const auto velocity = material.field<Vec3>("vel_CC");
    tasks.kernel("show", MachNumber{}, reads(velocity), reads(sound_speed(material)),
                 computes(material.field("mach")));
    tasks.kernel("show", Vorticity{}, reads(velocity, halo::faces(1)),
                 computes(material.field<Vec3>("vorticity")));
    const Properties& own = settings.of(material);
    for (const auto& [name, value] : {std::pair("specific_heat", material.specific_heat),
                                      {"gamma", own.gamma},
                                      {"thermalCond", own.conductivity}})
      tasks.kernel("show", Fill<double>{value}, computes(material.field(name)));
  }
  if (tasks.level() == 0) add_up(tasks, settings, is_initial);
}

}  // namespace selvage::components::fluids
