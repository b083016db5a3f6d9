// Viscous stress, eddy viscosity and conduction.
#include "ice/profiles.hpp"

namespace selvage::components::fluids {
namespace {

struct SutherlandViscosity {
  static constexpr HeavyKernel on_gpu{};
  Sutherland law;
  KOKKOS_FUNCTION void operator()(Point p, In<State> start, Out<double> viscosity) const {
    const double temperature = start.component(p, at::temperature);
    viscosity[p] = law.factor * std::sqrt(temperature) / (1 + law.temperature / temperature);
  }
};

/// Changes an extra cell so that its old value holds on the face.
struct ExtrapolateVelocity {
  static constexpr HeavyKernel on_gpu{};
  Int3 inwards;
  KOKKOS_FUNCTION void operator()(Point p, InOut<Vec3> velocity) const {
    SELVAGE_UNROLL
    for (int n = 0; n < 3; ++n) velocity[p][n] = 2 * velocity[p][n] - velocity[p + inwards][n];
  }
};

struct Smagorinsky {
  static constexpr HeavyKernel on_gpu{};
  Vec3 inverse_spacing;
  double length;

  KOKKOS_FUNCTION void operator()(Point p, In<State> start, In<double> fraction, In<Vec3> velocity,
                                  In<double> u, In<double> v, In<double> w, Out<double> eddy,
                                  InOut<double> total) const {
    const Courants flow(p, inverse_spacing, u, v, w);
    const auto slope = [&](int n, int axis) {
      return 0.5 * inverse_spacing[axis] *
             (velocity.component(shifted(p, axis, 1), n) -
              velocity.component(shifted(p, axis, -1), n));
    };
    double squares = 0;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double stretching = (flow.high[axis] - flow.low[axis]) / p.dt();
      const double shear = slope(axis, (axis + 1) % 3) + slope((axis + 1) % 3, axis);
      squares += 2 * stretching * stretching + shear * shear;
    }
    eddy[p] = start.component(p, at::density) * length * length * std::sqrt(squares);
    total[p] += fraction[p] > 0.9 ? eddy[p] : 0;
  }
};

/// The harmonic mean of this and the cell within is the molecular viscosity, as a wall has it.
struct CancelEddies {
  static constexpr HeavyKernel on_gpu{};
  Int3 inwards;
  KOKKOS_FUNCTION void operator()(Point p, In<double> molecular, In<double> eddy,
                                  InOut<double> total) const {
    const double own = molecular[p + inwards];
    total[p] = own * (own + eddy[p + inwards]) / (own + 2 * eddy[p + inwards] + 1e-100);
  }
};

template <int Axis>
struct Stress {
  static constexpr HeavyKernel on_gpu{.registers = 80};
  Vec3 inverse_spacing;

  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> velocity, In<double> viscosity,
                                  In<double> fraction, Out<Vec3> stress) const {
    const Int3 low = shifted(p, Axis, -1);
    const auto slope = [&](int n, int along) {
      if (along == Axis)
        return (velocity.component(p, n) - velocity.component(low, n)) * inverse_spacing[Axis];
      const auto pair = [&](int by) {
        return velocity.component(shifted(p, along, by), n) +
               velocity.component(shifted(low, along, by), n);
      };
      return 0.25 * (pair(1) - pair(-1)) * inverse_spacing[along];
    };
    const double coefficient =
        harmonic_mean(viscosity[low] * fraction[low], viscosity[p] * fraction[p]);
    const double expansion = slope(0, 0) + slope(1, 1) + slope(2, 2);
    SELVAGE_UNROLL
    for (int n = 0; n < 3; ++n)
      stress[p][n] =
          coefficient * (slope(n, Axis) + slope(Axis, n) - (n == Axis ? expansion * (2.0 / 3) : 0));
  }
};

SELVAGE_FUNCTION double force_of(const Int3& p, int n, const Vec3& inverse_spacing,
                                 const In<Vec3>& x, const In<Vec3>& y, const In<Vec3>& z) {
  return (x.component(shifted(p, 0, 1), n) - x.component(p, n)) * inverse_spacing[0] +
         (y.component(shifted(p, 1, 1), n) - y.component(p, n)) * inverse_spacing[1] +
         (z.component(shifted(p, 2, 1), n) - z.component(p, n)) * inverse_spacing[2];
}

struct AddStress {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  Vec3 inverse_spacing;
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> x, In<Vec3> y, In<Vec3> z,
                                  InOut<State> state) const {
    SELVAGE_UNROLL
    for (int n = 0; n < 3; ++n)
      state[p][at::velocity + n] += p.dt() * force_of(p, n, inverse_spacing, x, y, z);
  }
};

struct ShowViscousForce {
  static constexpr HeavyKernel on_gpu{};
  Vec3 areas;
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> x, In<Vec3> y, In<Vec3> z,
                                  Out<Vec3> force) const {
    SELVAGE_UNROLL
    for (int n = 0; n < 3; ++n) force[p][n] = force_of(p, n, areas, x, y, z);
  }
};

struct Conduct {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  double conductivity;  ///< Over the specific heat.

  KOKKOS_FUNCTION void operator()(Point p, In<State> start, In<double> fraction,
                                  InOut<State> state) const {
    const auto from = [&](const Int3& cell) {
      return harmonic_mean(fraction[cell], fraction[p]) *
             (start.component(cell, at::temperature) - start.component(p, at::temperature));
    };
    double total = 0;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      total += (from(shifted(p, axis, -1)) + from(shifted(p, axis, 1))) *
               p.inverse_spacing_squared()[axis];
    state[p][at::temperature] += p.dt() * conductivity * total;
  }
};

CellField<double> add_eddies(Tasks& tasks, const Settings& settings, const Sides& sides,
                             const Material& fluid, const CellField<Vec3>& velocity,
                             double constant) {
  CellField<double> total = fluid.field("total_viscosity_CC");
  const CellField<double> eddy = fluid.field("turb_viscosity_CC");
  const Faces<> flow = face_velocities(fluid);
  find_viscosity(tasks, settings, fluid, total);
  tasks.kernel("side", Fill<double>{}, on(region::extra()), computes(eddy));
  tasks.kernel(
      "eddy viscosity",
      Smagorinsky{inverse_spacing(tasks.grid()), constant * std::cbrt(cell_volume(tasks.grid()))},
      reads(fluid.start()), reads(fluid.fraction()), reads(velocity, halo::faces(1)),
      reads_faces<0>(flow), reads_faces<1>(flow), reads_faces<2>(flow), computes(eddy),
      modifies(total));
  for (const Zone& zone : sides.zones(fluid)) {
    tasks.kernel("side", CancelEddies{-outward(zone.face)}, on(region::within(zone.cells)),
                 reads(viscosity(fluid), zone.inwards()), reads(eddy, zone.inwards()),
                 modifies(total));
  }
  return total;
}

void find_stress(Tasks& tasks, const Settings& settings, const Sides& sides, const Material& fluid,
                 const Faces<Vec3>& stress) {
  const CellField<Vec3> velocity = fluid.field<Vec3>(".wall velocity");
  show_vector(tasks, fluid.start(), 0, 1, velocity, region::all());
  for (const Zone& zone : sides.zones(fluid))
    tasks.kernel("side", ExtrapolateVelocity{-outward(zone.face)}, on(region::within(zone.cells)),
                 modifies(velocity, zone.inwards()));
  const bool has_eddies = settings.smagorinsky && settings.of(fluid).is_viscous();
  const CellField<double> total =
      has_eddies ? add_eddies(tasks, settings, sides, fluid, velocity, *settings.smagorinsky)
                 : viscosity(fluid);
  for_each_axis([&](auto axis) {
    tasks.kernel("stress", Stress<decltype(axis)::value>{inverse_spacing(tasks.grid())},
                 reads(velocity, halo::all(1)), reads(total, across(axis)),
                 reads(fluid.fraction(), across(axis)), computes(std::get<axis>(stress)));
  });
}

}  // namespace

void find_viscosity(Tasks& tasks, const Settings& settings, const Material& fluid,
                    const CellField<double>& field) {
  const Properties& own = settings.of(fluid);
  if (own.sutherland) {
    tasks.kernel("viscosity", SutherlandViscosity{*own.sutherland}, on(region::all()),
                 reads(fluid.start()), computes(field));
  } else {
    tasks.kernel("viscosity", Fill<double>{own.viscosity}, on(region::all()), computes(field));
  }
  const Grid& grid = tasks.grid();
  for (const Sponge& sponge : own.sponges) {
    Box cells;
    for (int axis = 0; axis < 3; ++axis) {
      const auto nearest = [&](Vec3 corner) {
        const double index = std::round((corner[axis] - grid.origin[axis]) / grid.spacing[axis]);
        return static_cast<int>(
            std::clamp<double>(index, grid.cells.lo[axis], grid.cells.hi[axis]));
      };
      cells = cells.sliced(axis, nearest(sponge.lower), nearest(sponge.upper));
    }
    tasks.kernel("sponge", Fill<double>{sponge.viscosity}, on(region::within({cells})),
                 modifies(field));
  }
}

void add_diffusion(Tasks& tasks, const Settings& settings, const Sides& sides,
                   const Material& fluid) {
  const Properties& own = settings.of(fluid);
  const Vec3 inverse = inverse_spacing(tasks.grid());
  const Faces<Vec3> stress = faces_named<Vec3>("tau_?_FC", &fluid);
  find_viscosity(tasks, settings, fluid, viscosity(fluid));
  find_stress(tasks, settings, sides, fluid, stress);
  tasks.kernel("show viscous force", ShowViscousForce{inverse * cell_volume(tasks.grid())},
               reads_faces<0>(stress), reads_faces<1>(stress), reads_faces<2>(stress),
               computes(fluid.field<Vec3>("viscous_src_CC")));
  if (own.is_viscous()) {
    tasks.kernel("viscous force", AddStress{inverse}, reads_faces<0>(stress),
                 reads_faces<1>(stress), reads_faces<2>(stress), modifies(lagrangian(fluid)));
  }
  if (own.conductivity > 0) {
    tasks.kernel("conduct", Conduct{own.conductivity / fluid.specific_heat},
                 reads(fluid.start(), halo::faces(1)), reads(fluid.fraction(), halo::faces(1)),
                 modifies(lagrangian(fluid)));
  }
}

}  // namespace selvage::components::fluids
