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

/// One component of the cell that the flow through a face comes from. A core loads both, in
/// vectors.
template <class T>
SELVAGE_FUNCTION double upwind(const In<T>& field, int component, const Int3& face, int axis,
                               double courant) {
#if SELVAGE_ON_GPU
  return field.component(shifted(face, axis, courant > 0 ? -1 : 0), component);
#else
  const double below = field.component(shifted(face, axis, -1), component);
  const double above = field.component(face, component);
  // A plain choice would become one between the addresses.
  const std::uint64_t mask = courant > 0 ? ~std::uint64_t{0} : 0;
  return std::bit_cast<double>((std::bit_cast<std::uint64_t>(below) & mask) |
                               (std::bit_cast<std::uint64_t>(above) & ~mask));
#endif
}

/// Where the slab's centroid lies in the upwind cell, for a signed Courant number.
SELVAGE_FUNCTION double slab_offset(double courant) {
  return 0.5 * ((courant > 0 ? 1 : -1) - courant);
}

SELVAGE_FUNCTION double slab_of(const In<Profile>& profile, const Int3& face, int axis,
                                double courant) {
  return upwind(profile, 0, face, axis, courant) +
         upwind(profile, 1 + axis, face, axis, courant) *
             (slab_offset(courant) - upwind(profile, 4 + axis, face, axis, courant));
}

/// Adds what passes a face, times `sign`, in the units of one cell's content.
SELVAGE_FUNCTION void add_slab(State& total, double sign, const In<State>& centre,
                               const In<State>& slope, const In<double>& drift, const Int3& face,
                               int axis, double courant) {
  const double offset = slab_offset(courant) - upwind(drift, 0, face, axis, courant);
  SELVAGE_UNROLL
  for (int n = 0; n < 6; ++n)
    total[n] += sign * (courant * (upwind(centre, n, face, axis, courant) +
                                   upwind(slope, n, face, axis, courant) * offset));
}

/// The Courant numbers of a cell's faces.
struct Courants {
  SELVAGE_FUNCTION Courants(const Point& p, const Vec3& inverse_spacing, const In<double>& u,
                            const In<double>& v, const In<double>& w)
      : low{u[p], v[p], w[p]}, high{u[shifted(p, 0, 1)], v[shifted(p, 1, 1)], w[shifted(p, 2, 1)]} {
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] *= p.dt() * inverse_spacing[axis];
      high[axis] *= p.dt() * inverse_spacing[axis];
    }
  }

  SELVAGE_FUNCTION double drift(int axis) const {
    return 0.5 * (math::max(-low[axis], 0) - math::max(high[axis], 0));
  }
  SELVAGE_FUNCTION double outflow() const {
    double total = 0;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      total += math::max(-low[axis], 0) + math::max(high[axis], 0);
    return total;
  }
  /// What a scalar's content gains.
  SELVAGE_FUNCTION double inflow_of(const In<Profile>& profile, const Int3& p) const {
    double total = 0;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      total += low[axis] * slab_of(profile, p, axis, low[axis]) -
               high[axis] * slab_of(profile, shifted(p, axis, 1), axis, high[axis]);
    return total;
  }

  Vec3 low;
  Vec3 high;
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
