// Tasks that run only if their results are saved.
#include "boundaries.hpp"
#include "model.hpp"
#include "vortex.hpp"

namespace selvage::components::flow {
namespace {

struct CentreVelocity {
  KOKKOS_FUNCTION void operator()(Point p, Read u, Read v, Read w, Out<Vec3> centred) const {
    const Staggered velocity{{u, v, w}, {}};
    centred[p] = Vec3{velocity.centred<0>(p), velocity.centred<1>(p), velocity.centred<2>(p)};
  }
};

/// Each cell counts its low faces, or half of all its faces if fluid crosses the boundary.
struct KineticEnergy {
  bool is_open;

  KOKKOS_FUNCTION void operator()(Point p, Read u, Read v, Read w, double& energy) const {
    const double low = square(u[p]) + square(v[p]) + square(w[p]);
    const double high = square(u[p + unit(0)]) + square(v[p + unit(1)]) + square(w[p + unit(2)]);
    energy = is_open ? 0.25 * (low + high) : 0.5 * low;
  }
};

struct Magnitude {
  KOKKOS_FUNCTION void operator()(Point p, Read field, double& size) const {
    size = std::fabs(field[p]);
  }
};

struct Amount {
  KOKKOS_FUNCTION void operator()(Point p, Read scalar, double& amount) const {
    amount = scalar[p] * (p.spacing()[0] * p.spacing()[1] * p.spacing()[2]);
  }
};

struct SquaredError {
  Vortex exact;

  KOKKOS_FUNCTION void operator()(Point p, Read u, Read v, Read w, double& error) const {
    error = on_low_face<0>(p, u) + on_low_face<1>(p, v) + on_low_face<2>(p, w);
  }

  template <int A>
  KOKKOS_FUNCTION double on_low_face(const Point& p, const Read& velocity) const {
    Vec3 place = p.position();
    place[A] -= 0.5 * p.spacing()[A];
    return square(velocity[p] - exact.velocity<A>(place, p.time() + p.dt()));
  }
};

/// The momentum that the scheme passes to the face of a cell, so that none is lost at a corner.
template <int A>
struct WallForce {
  HalfCell<A> half;
  Gravity gravity;

  KOKKOS_FUNCTION void operator()(Point p, Read u, Read v, Read w, Read eddy, Read scalar,
                                  Read pressure, Vec3& force) const {
    const Staggered velocity{{u, v, w}, half.fluxes.inverse_spacing};
    const Int3 face = half.outward > 0 ? p + unit(A) : Int3{p};
    const double gain = half.gain(velocity, eddy, face) + gravity.along(A, scalar[p]);
    Vec3 flux{};
    flux[A] = pressure[p] + gain / half.loss(1);
    flux[(A + 1) % 3] = friction<(A + 1) % 3>(velocity, eddy, face);
    flux[(A + 2) % 3] = friction<(A + 2) % 3>(velocity, eddy, face);
    force = flux * (half.outward * area_across(A, p.spacing()));
  }

  template <int B>
  KOKKOS_FUNCTION double friction(const Staggered& velocity, const Read& eddy, Int3 face) const {
    const Accelerate<B> fluxes{half.fluxes.inverse_spacing, half.fluxes.viscosity};
    return 0.5 * (fluxes.template flux<A>(velocity, eddy, face) +
                  fluxes.template flux<A>(velocity, eddy, face + unit(B)));
  }
};

}  // namespace

void declare_centred_velocity(Tasks& tasks, const Model& model) {
  const auto& [u, v, w] = model.state.velocity;
  tasks.kernel("centre velocity", CentreVelocity{}, reads(u, across(0)), reads(v, across(1)),
               reads(w, across(2)), computes(model.centred_velocity));
}

void declare_measures(Tasks& tasks, const Model& model) {
  const State& state = model.state;
  const auto& [u, v, w] = state.velocity;
  tasks.kernel("largest divergence", Magnitude{}, reads(state.divergence),
               computes(Max<>("max_divergence")));
  if (tasks.level() > 0) return;  // Level 0 holds the means of the others.
  const auto cells = static_cast<double>(tasks.count(Centring::cell));
  const Where on_cells = on(region::domain(), Centring::cell);
  tasks.kernel("kinetic energy", KineticEnergy{model.sides.has(&Zone::is_open)}, on_cells,
               reads(u, across(0)), reads(v, across(1)), reads(w, across(2)),
               computes(Sum<>("kinetic_energy", [cells](double sum) { return sum / cells; })));
  tasks.kernel("total scalar", Amount{}, reads(state.scalar), computes(Sum<>("total_scalar")));
  if (model.settings.start != Start::taylor_green_2d) return;
  const Sum<> error("velocity_error", [cells](double sum) { return std::sqrt(sum / cells); });
  tasks.kernel("velocity error", SquaredError{Vortex(model.settings, tasks.grid())}, on_cells,
               reads(u), reads(v), reads(w), computes(error));
}

void declare_obstacle_force(Tasks& tasks, const Model& model) {
  const State& state = model.state;
  const Halo around = halo::all(1);
  for_each_axis([&](auto axis, const std::string& /*name*/) {
    constexpr int a = decltype(axis)::value;
    const Accelerate<a> fluxes{tasks.grid().inverse_spacing(), model.settings.fluid.viscosity};
    for (const Face face : {face_of(a, false), face_of(a, true)}) {
      const Region& cells = model.sides.beside_inner_faces(face);
      if (cells.boxes.empty()) continue;
      tasks.kernel("force on " + std::string(name_of(face)),
                   WallForce<a>{{fluxes, sign_of(face)}, model.settings.gravity},
                   on(cells, Centring::cell), reads(state.velocity.x, around),
                   reads(state.velocity.y, around), reads(state.velocity.z, around),
                   reads(state.eddy, around), reads(state.scalar), reads(model.pressure),
                   computes(Sum<Vec3>("obstacle_force")));
    }
  });
}

}  // namespace selvage::components::flow
