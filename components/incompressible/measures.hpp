// Kernels that run only if their results are saved.
#pragma once

#include "vortex.hpp"

namespace selvage::components::flow {

struct CentreVelocity {
  KOKKOS_FUNCTION void operator()(Point p, Read u, Read v, Read w, Out<Vec3> centred) const {
    const Staggered velocity{u, v, w, {}};
    centred[p] = Vec3{velocity.centred<0>(p), velocity.centred<1>(p), velocity.centred<2>(p)};
  }
};

struct KeepPressure {
  KOKKOS_FUNCTION void operator()(Point p, Read solved, Write kept) const { kept[p] = solved[p]; }
};

/// Each cell counts its low faces. The high ones that are left over are walls, and hold nothing.
struct KineticEnergy {
  KOKKOS_FUNCTION void operator()(Point p, Read u, Read v, Read w, double& energy) const {
    energy = 0.5 * (square(u[p]) + square(v[p]) + square(w[p]));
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

}  // namespace selvage::components::flow
