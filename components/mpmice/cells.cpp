// Between the nodes of a solid and the cells.
#include "mpm/conduction.hpp"
#include "mpmice/coupling.hpp"

namespace selvage::components::fluids {
namespace {

/// A solid is in every cell, if only by this density.
constexpr double trace = 1e-12;

struct SumParticles {
  static constexpr HeavyKernel on_gpu{};
  double inverse_volume;
  double density;
  double empty_temperature;

  KOKKOS_FUNCTION void operator()(Point cell, Bins bins, ParticleIn<double> mass,
                                  ParticleIn<Vec3> velocity, ParticleIn<double> temperature,
                                  InOut<State> state, InOut<double> fraction) const {
    State total{trace, 0, 0, 0, trace * empty_temperature, 0};
    for (int n = 0; n < bins.count(cell); ++n) {
      const Particle p = bins.at(cell, n);
      const Vec3 u = velocity[p];
      total += (mass[p] * inverse_volume) * State{1, u[0], u[1], u[2], temperature[p], 0};
    }
    state[cell] = State{total[0],
                        total[1] / total[0],
                        total[2] / total[0],
                        total[3] / total[0],
                        total[4] / total[0],
                        1 / density};
    fraction[cell] = total[0] / density;
  }
};

struct Share {
  static constexpr HeavyKernel on_gpu{.registers = 32};
  Int3 low;  ///< The planes of symmetry, whose nodes have only half of their mass.
  Int3 high;

  KOKKOS_FUNCTION void operator()(Point node, In<double> mass, In<Vec3> velocity,
                                  Out<double> shares, Out<Vec3> copy) const {
    double weight = 0.125;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      weight *= node[axis] == low[axis] || node[axis] == high[axis] ? 2 : 1;
    shares[node] = weight * mass[node];
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) copy[node][axis] = velocity.component(node, axis);
  }
};

/// The mass, the momentum and the mass times the temperature that a cell's nodes give it.
SELVAGE_FUNCTION Vec<double, 5> sum_corners(const Int3& cell, const In<double>& shares,
                                            const In<Vec3>& velocity,
                                            const In<double>& temperature) {
  Vec<double, 5> total{};
  SELVAGE_UNROLL
  for (int n = 0; n < 8; ++n) {
    const Int3 node = cell + corner(n);
    const double mass = shares[node];
    total[at::density] += mass;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      total[at::velocity + axis] += mass * velocity.component(node, axis);
    total[at::temperature] += mass * temperature[node];
  }
  return total;
}

struct GatherStart {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  double volume;
  double specific_volume;

  KOKKOS_FUNCTION void operator()(Point p, In<double> shares, In<Vec3> velocity,
                                  In<double> temperature, In<State> last, Out<State> start) const {
    const Vec<double, 5> total = sum_corners(p, shares, velocity, temperature);
    const double mass = total[at::density] + trace * volume;
    const double inverse = 1 / mass;
    const double real = total[at::density] * inverse;
    start[p][at::density] = mass / volume;
    SELVAGE_UNROLL
    for (int n = at::velocity; n < at::temperature; ++n) start[p][n] = total[n] * inverse;
    start[p][at::temperature] =
        (1 - real) * last.component(p, at::temperature) + real * total[at::temperature] * inverse;
    start[p][at::volume] = specific_volume;
  }
};

/// Extra cells have no impulse.
template <bool IsWithin>
struct GatherLagrangian {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  double inverse_volume;
  double pushed;  ///< 0 for a rigid solid.

  KOKKOS_FUNCTION void operator()(Point p, In<double> shares, In<Vec3> velocity,
                                  In<double> temperature, In<State> start,
                                  Optional<In<State>> impulse, Out<State> lagrangian) const {
    const Vec<double, 5> total = sum_corners(p, shares, velocity, temperature);
    const double density = total[at::density] * inverse_volume + trace;
    const double real = 1 - trace / density;
    lagrangian[p][at::density] = density;
    SELVAGE_UNROLL
    for (int n = at::velocity; n < at::volume; ++n) {
      const double gain =
          IsWithin ? (*impulse).component(p, n) * (n == at::temperature ? 1 : pushed) : 0;
      lagrangian[p][n] = trace * start.component(p, n) + real * (total[n] * inverse_volume + gain);
    }
    lagrangian[p][at::volume] =
        IsWithin ? (*impulse).component(p, at::volume) : density * start.component(p, at::volume);
  }
};

/// In place of the density it has the share of the mass that burns.
template <bool IsWithin>
struct FindChange {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  double pushed;

  KOKKOS_FUNCTION void operator()(Point p, In<State> start, In<State> lagrangian,
                                  In<State> exchanged, Optional<In<State>> impulse,
                                  Out<State> change) const {
    const double left = lagrangian.component(p, at::density);
    const double density = IsWithin ? start.component(p, at::density) : left;
    // What the nodes have done themselves must not be blown up by a mass that burns away.
    const double inverse = 1 / math::max(left, 0.1 * density);
    change[p][at::density] = math::max(1 - left / density, 0);
    SELVAGE_UNROLL
    for (int n = at::velocity; n < at::volume; ++n) {
      const double own = lagrangian.component(p, n) - (IsWithin ? (*impulse).component(p, n) : 0) -
                         left * start.component(p, n);
      change[p][n] = (n == at::temperature ? 1 : pushed) *
                     (exchanged.component(p, n) - start.component(p, n) - own * inverse);
    }
    change[p][at::volume] = 0;
  }
};

struct ChangeNodes {
  static constexpr HeavyKernel on_gpu{.registers = 64};

  KOKKOS_FUNCTION void operator()(Point node, In<State> change, InOut<Vec3> velocity,
                                  InOut<double> warming, InOut<double> burnt) const {
    const auto mean = [&](int place) {
      double total = 0;
      SELVAGE_UNROLL
      for (int n = 0; n < 8; ++n) total += change.component(node - corner(n), place);
      return 0.125 * total;
    };
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) velocity[node][axis] += mean(at::velocity + axis);
    warming[node] += mean(at::temperature);
    burnt[node] = mean(at::density);
  }
};

template <class Declare>
void within_and_beyond(const Declare& declare) {
  declare(std::true_type{});
  declare(std::false_type{});
}

}  // namespace

void start_cells(Tasks& tasks, const SharedSolid& solid) {
  const Material& material = solid.material;
  const solids::Variables& own = solid.own();
  const std::vector<solids::Body>& bodies = solid.substance().bodies;
  const double temperature = bodies.empty() ? 300 : bodies.back().common.temperature;
  const Where everywhere = on(region::all());
  tasks.kernel("no solid yet",
               Fill<State>{{trace, 0, 0, 0, temperature, 1 / material.first_density}}, everywhere,
               computes(material.start()));
  tasks.kernel("no solid yet", Fill<double>{}, everywhere, computes(material.fraction()));
  tasks.kernel("sum particles",
               SumParticles{1 / cell_volume(tasks.grid()), material.first_density, temperature},
               reads(own.particles), reads(own.mass), reads(own.velocity), reads(own.temperature),
               modifies(material.start()), modifies(material.fraction()));
  tasks.kernel("sum particles", Rescale{0}, everywhere, reads(material.start()),
               computes(material.exchanged()));
}

void gather_start(Tasks& tasks, const SharedSolid& solid, const Sides& sides) {
  const Material& material = solid.material;
  const solids::Variables& own = solid.own();
  const Grid& grid = tasks.grid();
  Share share{grid.cells.lo - Int3::filled(2), grid.cells.hi + Int3::filled(2)};
  for (int axis = 0; axis < 3; ++axis) {
    if (solid.walls().is_mirror(face_of(axis, false))) share.low[axis] = grid.cells.lo[axis];
    if (solid.walls().is_mirror(face_of(axis, true))) share.high[axis] = grid.cells.hi[axis];
  }
  const auto velocity = own.on_nodes<Vec3>(".g.held velocity");
  const Halo corners = halo::all(1);
  tasks.kernel("share", share, on(region::all()), reads(own.node_mass), reads(own.node_velocity),
               computes(material.node_shares()), computes(velocity));
  solid.walls().hold(tasks, velocity);
  solid.walls().mirror(tasks, velocity);
  tasks.kernel("gather", GatherStart{cell_volume(grid), 1 / material.first_density},
               on(region::all()), reads(material.node_shares(), corners), reads(velocity, corners),
               reads(solids::NodeHeat(own).temperature, corners), reads(old(material.exchanged())),
               computes(material.start()));
  sides.apply(tasks, material, Sides::Stage::renewed, material.start());
}

void gather_lagrangian(Tasks& tasks, const SharedSolid& solid) {
  const Material& material = solid.material;
  const Halo corners = halo::all(1);
  within_and_beyond([&](auto is_within) {
    tasks.kernel(
        "gather again",
        GatherLagrangian<is_within>{1 / cell_volume(tasks.grid()), solid.is_rigid() ? 0.0 : 1.0},
        is_within ? Where{} : on(region::extra()), reads(material.node_shares(), corners),
        reads(solid.own().next_velocity, corners),
        reads(solids::NodeHeat(solid.own()).next, corners), reads(material.start()),
        only_if(is_within, reads(impulse(material))), computes(lagrangian(material)));
  });
}

void return_changes(Tasks& tasks, const SharedSolid& solid, const Sides& sides) {
  const Material& material = solid.material;
  const CellField<State> change = material.field<State>(".change");
  within_and_beyond([&](auto is_within) {
    tasks.kernel("find change", FindChange<is_within>{solid.is_rigid() ? 0.0 : 1.0},
                 is_within ? Where{} : on(region::extra()), reads(material.start()),
                 reads(lagrangian(material)), reads(material.exchanged()),
                 only_if(is_within, reads(impulse(material))),

                 computes(change));
  });
  sides.apply(tasks, material, Sides::Stage::mirrored, change);
  tasks.kernel("nothing burnt yet", Fill<double>{}, on(region::all()),
               computes(burnt_share(solid)));
  tasks.kernel("change nodes", ChangeNodes{}, on(region::domain()), reads(change, halo::all(1)),
               modifies(solid.own().next_velocity), modifies(solids::NodeHeat(solid.own()).change),
               modifies(burnt_share(solid)));
}

}  // namespace selvage::components::fluids
