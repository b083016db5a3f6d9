// What a face beside a rough cell takes in place of the second-order flux, in part or in whole: the
// first-order flux of the Lax-Friedrichs splitting.
#pragma once

#include "gas.hpp"

namespace selvage::components::gas {

/// The mean state of a cell that is rough, or lies beside one that is.
class RoughCell {
 public:
  KOKKOS_FORCEINLINE_FUNCTION RoughCell(const Gas& gas, const Primitive& w, const Vec3& reach)
      : w_{w[0], w[1], w[2], w[3], w[4]},
        sound_(gas.sound(w)),
        courant_(courant(w, sound_, reach)) {}

  KOKKOS_FORCEINLINE_FUNCTION double sound() const { return sound_; }

  /// These two add up to its part in the splitting of the flux F, where a is its fastest wave:
  /// (F + a U) / 2 through the high face, and (F - a U) / 2 through the low one.
  KOKKOS_FORCEINLINE_FUNCTION double carried(const Gas& gas, int n, int axis, bool high) const {
    const double speed = pick(axis, w_[1], w_[2], w_[3]);
    const double rate = high ? larger(speed, 0) + 0.5 * sound_ : smaller(speed, 0) - 0.5 * sound_;
    return rate * gas.conserved(w_)[n];
  }
  KOKKOS_FORCEINLINE_FUNCTION double pushed(int n, int axis) const {
    const double half = 0.5 * w_[4];
    if (n == 4) return half * pick(axis, w_[1], w_[2], w_[3]);
    return n == 1 + axis ? half : 0;
  }

  /// Above 0 if it can afford this flux through one face.
  ///
  /// At a Courant number s, the cell's next state is a sum with positive weights of one term for
  /// each face: `carried - s (flux - pushed)` at a high face, and minus that at a low one. So it is
  /// positive if all those are. The first-order flux makes them so for any s up to 1.
  KOKKOS_FORCEINLINE_FUNCTION double safety(const Gas& gas, const Conserved& flux, int axis,
                                            bool high) const {
    Conserved term{};
    SELVAGE_UNROLL
    for (int n = 0; n < 5; ++n) {
      const double rest = carried(gas, n, axis, high) - courant_ * (flux[n] - pushed(n, axis));
      term[n] = high ? rest : -rest;
    }
    return positivity(term);
  }

 private:
  Primitive w_;
  double sound_;
  double courant_;
};

/// HLLC does not damp a wave that stands along a shock's front, which then grows into a carbuncle.
/// So a face that crosses a shock takes a share of the first-order flux, the more the stronger it
/// is: `compression` is the speed at which the gas closes in along the face. It takes all of that
/// flux if either cell might otherwise not stay positive.
KOKKOS_FORCEINLINE_FUNCTION void safeguard_flux(const Gas& gas, Conserved& flux,
                                                const RoughCell& low, const RoughCell& high,
                                                double compression, int axis) {
  const double mach = compression * math::reciprocal(larger(low.sound(), high.sound()));
  const double share = smaller(larger(3 * mach - 1.5, 0), 1);
  Conserved first_order{};
  SELVAGE_UNROLL
  for (int n = 0; n < 5; ++n) {
    first_order[n] = (low.carried(gas, n, axis, true) + low.pushed(n, axis)) +
                     (high.carried(gas, n, axis, false) + high.pushed(n, axis));
    flux[n] += share * (first_order[n] - flux[n]);
  }
  const bool is_safe =
      smaller(low.safety(gas, flux, axis, true), high.safety(gas, flux, axis, false)) > 0;
  SELVAGE_UNROLL
  for (int n = 0; n < 5; ++n) {
    const double blended = flux[n];
    const double fallback = first_order[n];
    flux[n] = is_safe ? blended : fallback;
  }
}

}  // namespace selvage::components::gas
