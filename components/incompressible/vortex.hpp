// The Taylor-Green vortex, with one period across the domain, and the kernels that start from it.
#pragma once

#include <selvage/math.hpp>

#include <numbers>

#include "flow/staggered.hpp"
#include "settings.hpp"

namespace selvage::components::flow {

/// In 2-D, and without a closure, this solves the equations at any time.
class Vortex {
 public:
  Vortex(const Settings& settings, const Grid& grid)
      : corner_(grid.lower()), drift_(settings.drift) {
    const bool is_3d = settings.start == Start::taylor_green_3d;
    for (int axis = 0; axis < (is_3d ? 3 : 2); ++axis) {
      wavenumber_[axis] = 2 * std::numbers::pi / (grid.upper()[axis] - corner_[axis]);
    }
    amplitude_ = {settings.speed, -settings.speed * wavenumber_[0] / wavenumber_[1], 0};
    if (is_3d) return;
    decay_ = settings.fluid.viscosity * dot(wavenumber_, wavenumber_);
    scalar_decay_ = settings.fluid.diffusivity * dot(wavenumber_, wavenumber_);
  }

  /// With v changed at second order, so that the differences on this grid find no divergence.
  Vortex fitted_to(const Grid& grid) const {
    const auto difference = [&](int axis) {
      return std::sin(wavenumber_[axis] * grid.spacing[axis] / 2) / grid.spacing[axis];
    };
    Vortex fitted = *this;
    if (amplitude_[0] != 0) fitted.amplitude_[1] = -amplitude_[0] * difference(0) / difference(1);
    return fitted;
  }

  template <int A>
  KOKKOS_FUNCTION double velocity(Vec3 place, double time) const {
    return drift_[A] + amplitude_[A] * math::exp(-decay_ * time) *
                           math::sin(phase(A, place, time)) *
                           math::cos(phase((A + 1) % 3, place, time)) *
                           math::cos(phase((A + 2) % 3, place, time));
  }

  /// It is constant along the streamlines of the 2-D vortex, so it only drifts and diffuses.
  KOKKOS_FUNCTION double scalar(Vec3 place, double time) const {
    return 1 + math::exp(-scalar_decay_ * time) * math::sin(phase(0, place, time)) *
                   math::sin(phase(1, place, time));
  }

 private:
  KOKKOS_FUNCTION double phase(int axis, Vec3 place, double time) const {
    return wavenumber_[axis] * (place[axis] - corner_[axis] - drift_[axis] * time);
  }

  Vec3 corner_;
  Vec3 drift_;
  Vec3 wavenumber_{};
  Vec3 amplitude_{};
  double decay_ = 0;
  double scalar_decay_ = 0;
};

template <int A>
struct StartVelocity {
  Vortex vortex;

  KOKKOS_FUNCTION void operator()(Point p, Write velocity) const {
    velocity[p] = vortex.velocity<A>(p.position(), p.time());
  }
};

struct StartScalar {
  Vortex vortex;

  KOKKOS_FUNCTION void operator()(Point p, Write scalar) const {
    scalar[p] = vortex.scalar(p.position(), p.time());
  }
};

}  // namespace selvage::components::flow
