// Advection moves a slab through each face, from the upwind cell's limited linear profile.
//
// A cell's outflows shift the centroids of its slabs by a *drift*, in cells. The profile's value is
// stored for that place, so a face needs only the slope along its own axis.
#pragma once

#include "ice/phases.hpp"

namespace selvage::components::fluids {

/// Of a scalar: its value, its three differences across the cell, and the drift.
using Profile = Vec<double, 7>;

/// The same for a conserved state, in fields of two sizes, which take each other's memory.
struct StateProfile {
  explicit StateProfile(const Material& fluid)
      : centre(fluid.field<State>(".profile")),
        slopes{fluid.field<State>(".x slope"), fluid.field<State>(".y slope"),
               fluid.field<State>(".z slope")},
        drifts{fluid.field(".x drift"), fluid.field(".y drift"), fluid.field(".z drift")} {}

  CellField<State> centre;
  std::array<CellField<State>, 3> slopes;
  std::array<CellField<double>, 3> drifts;

  /// The declarations for those, in their order.
  auto computed() const {
    return std::tuple(computes(centre), computes(slopes[0]), computes(slopes[1]),
                      computes(slopes[2]), computes(drifts[0]), computes(drifts[1]),
                      computes(drifts[2]));
  }
  auto read() const {
    return std::tuple(reads(centre, halo::faces(1)), reads(slopes[0], across(0)),
                      reads(slopes[1], across(1)), reads(slopes[2], across(2)),
                      reads(drifts[0], across(0)), reads(drifts[1], across(1)),
                      reads(drifts[2], across(2)));
  }
};

inline CellField<Profile> profile_of(const Scalar& scalar, const Material& fluid) {
  return fluid.field<Profile>("." + scalar.name + " profile");
}
/// The scalar times the density.
inline CellField<double> amount_of(const Scalar& scalar, const Material& fluid) {
  return fluid.own(CellField<double>("." + scalar.name + " amount", ExtraCells{0}));
}

constexpr Int3 shifted(const Int3& index, int axis, int by) {
  return {index[0] + (axis == 0 ? by : 0), index[1] + (axis == 1 ? by : 0),
          index[2] + (axis == 2 ? by : 0)};
}

/// One component of the cell that the flow through a face comes from. A core loads both, in lanes.
template <class T, class P, class V>
SELVAGE_FUNCTION V upwind(const In<T>& field, int component, const P& face, int axis,
                          const V& courant) {
#if SELVAGE_ON_GPU
  return field.component(shifted(face, axis, courant > 0 ? -1 : 0), component);
#else
  return math::select(courant > 0, field.component(face - unit(axis), component),
                      field.component(face, component));
#endif
}

/// Where the slab's centroid lies in the upwind cell, for a signed Courant number.
template <class V>
SELVAGE_FUNCTION V slab_offset(const V& courant) {
  return 0.5 * (math::select(courant > 0, 1.0, -1.0) - courant);
}

template <class P, class V>
SELVAGE_FUNCTION V slab_of(const In<Profile>& profile, const P& face, int axis, const V& courant) {
  return upwind(profile, 0, face, axis, courant) +
         upwind(profile, 1 + axis, face, axis, courant) *
             (slab_offset(courant) - upwind(profile, 4 + axis, face, axis, courant));
}

/// Adds what passes a face, times `sign`, in the units of one cell's content.
template <class Totals, class P, class V>
SELVAGE_FUNCTION void add_slab(Totals& total, double sign, const In<State>& centre,
                               const In<State>& slope, const In<double>& drift, const P& face,
                               int axis, const V& courant) {
  const V offset = slab_offset(courant) - upwind(drift, 0, face, axis, courant);
  SELVAGE_UNROLL
  for (int n = 0; n < 6; ++n)
    total[n] += sign * (courant * (upwind(centre, n, face, axis, courant) +
                                   upwind(slope, n, face, axis, courant) * offset));
}

/// The Courant numbers of a cell's faces.
template <class P>
struct Courants {
  using V = ValueAt<P>;

  SELVAGE_FUNCTION Courants(const P& p, const Vec3& inverse_spacing, const In<double>& u,
                            const In<double>& v, const In<double>& w)
      : low{u[p], v[p], w[p]}, high{u[p + unit(0)], v[p + unit(1)], w[p + unit(2)]} {
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] *= p.dt() * inverse_spacing[axis];
      high[axis] *= p.dt() * inverse_spacing[axis];
    }
  }

  SELVAGE_FUNCTION V drift(int axis) const {
    return 0.5 * (math::max(-low[axis], 0) - math::max(high[axis], 0));
  }
  SELVAGE_FUNCTION V outflow() const {
    V total = 0;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      total += math::max(-low[axis], 0) + math::max(high[axis], 0);
    return total;
  }
  /// What a scalar's content gains.
  SELVAGE_FUNCTION V inflow_of(const In<Profile>& profile, const P& p) const {
    V total = 0;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      total += low[axis] * slab_of(profile, p, axis, low[axis]) -
               high[axis] * slab_of(profile, p + unit(axis), axis, high[axis]);
    return total;
  }

  V low[3];
  V high[3];
};

/// Computes the profile of a material's fraction, for its present face velocities.
CellField<Profile> reconstruct_fraction(Tasks& tasks, const Settings& settings,
                                        const Material& material, const std::string& name);
/// The names that a step gives those.
inline std::vector<std::string> fraction_profiles(const Settings& settings) {
  if (settings.is_alone()) return {};
  if (settings.implicit) return {".excess profile", ".remaining excess profile"};
  return {".excess profile"};
}
/// These two are for a fluid after the exchange.
void reconstruct_state(Tasks& tasks, const Settings& settings, const Material& fluid);
void reconstruct_scalar(Tasks& tasks, const Settings& settings, const Scalar& scalar);

}  // namespace selvage::components::fluids
