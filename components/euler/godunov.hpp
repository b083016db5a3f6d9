// The unsplit MUSCL-Hancock step, and the flux that it lets through one face.
#pragma once

#include <selvage/selvage.hpp>

#include "gas.hpp"

namespace selvage::components::gas {

/// Half the change across a cell, by the monotonised central limiter.
KOKKOS_FORCEINLINE_FUNCTION double half_slope(double before, double here, double after) {
  const double behind = here - before;
  const double ahead = after - here;
  const double central = 0.25 * (after - before);
  const double one_sided = std::abs(behind) < std::abs(ahead) ? behind : ahead;
  const double least = std::abs(central) < std::abs(one_sided) ? central : one_sided;
  return behind * ahead > 0 ? least : 0;
}

/// The step over the spacing, without a division.
KOKKOS_FORCEINLINE_FUNCTION double reach(const Point& p, int axis) {
  return p.dt() * (p.spacing()[axis] * p.inverse_spacing_squared()[axis]);
}

/// The linear primitives of a cell, half a step on. It reads the cell and its six neighbours.
class Profile {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Profile(const Gas& gas, const In<Conserved>& state, const Point& p,
                                      Int3 offset) {
    const Primitive w = gas.primitive(state[p + offset]);
    const double volume = math::reciprocal(w[0]);
    const double stiffness = gas.gamma * w[4];
    SELVAGE_UNROLL
    for (int n = 0; n < 5; ++n) centre_[n] = w[n];
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Primitive before = gas.primitive(state[p + offset - unit(axis)]);
      const Primitive after = gas.primitive(state[p + offset + unit(axis)]);
      const double weight = reach(p, axis);
      const double drift = weight * w[1 + axis];
      SELVAGE_UNROLL
      for (int n = 0; n < 5; ++n) {
        slopes_[axis][n] = half_slope(before[n], w[n], after[n]);
        centre_[n] -= drift * slopes_[axis][n];
      }
      const double expansion = weight * slopes_[axis][1 + axis];
      centre_[0] -= w[0] * expansion;
      centre_[1 + axis] -= weight * volume * slopes_[axis][4];
      centre_[4] -= stiffness * expansion;
    }
    least_density_ = least_share * w[0];
    least_pressure_ = least_share * w[4];
  }

  KOKKOS_FORCEINLINE_FUNCTION Primitive at_face(int axis, bool high) const {
    Primitive w{};
    SELVAGE_UNROLL
    for (int n = 0; n < 5; ++n) {
      const double slope = pick(axis, slopes_[0][n], slopes_[1][n], slopes_[2][n]);
      w[n] = high ? centre_[n] + slope : centre_[n] - slope;
    }
    return {larger(w[0], least_density_), w[1], w[2], w[3], larger(w[4], least_pressure_)};
  }

 private:
  /// A face keeps this much of the cell's density and pressure, which bounds its speed of sound.
  static constexpr double least_share = 0.1;

  Primitive centre_;
  Primitive slopes_[3];
  double least_density_;
  double least_pressure_;
};

/// Through the low face of a cell.
struct Flux {
  Gas gas;

  KOKKOS_FUNCTION Conserved operator()(Point p, int axis, In<Conserved> state) const {
    return gas.flux(Profile(gas, state, p, -unit(axis)).at_face(axis, true),
                    Profile(gas, state, p, {}).at_face(axis, false), axis);
  }
};

/// Each cell works out all six of its fluxes, so nothing but the state passes through memory.
struct Step {
  static constexpr HeavyKernel on_gpu{.registers = 168, .writes_past_cache = true};
  Gas gas;

  KOKKOS_FUNCTION void operator()(Point p, In<Conserved> state, Out<Conserved> next) const {
    const Profile own(gas, state, p, {});

    Conserved gain{};
    SELVAGE_UNROLL_ON_CORES
    for (int axis = 0; axis < 3; ++axis) {
      const Conserved in = gas.flux(Profile(gas, state, p, -unit(axis)).at_face(axis, true),
                                    own.at_face(axis, false), axis);
      const Conserved out = gas.flux(own.at_face(axis, true),
                                     Profile(gas, state, p, unit(axis)).at_face(axis, false), axis);
      const double weight = pick(axis, reach(p, 0), reach(p, 1), reach(p, 2));
      SELVAGE_UNROLL
      for (int n = 0; n < 5; ++n) gain[n] += weight * (in[n] - out[n]);
    }
    next[p] = state[p] + gain;
  }
};

}  // namespace selvage::components::gas
