#include "ice/profiles.hpp"

namespace selvage::components::fluids {
namespace {

/// A value in a cell, with its central differences and the range of its six neighbours.
struct Neighbourhood {
  template <class ValueAt>
  SELVAGE_FUNCTION Neighbourhood(const Int3& p, const ValueAt& value_at) : own(value_at(p)) {
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double below = value_at(shifted(p, axis, -1));
      const double above = value_at(shifted(p, axis, 1));
      slope[axis] = 0.5 * (above - below);
      highest = axis == 0 ? math::max(below, above) : math::max(highest, math::max(below, above));
      lowest = axis == 0 ? math::min(below, above) : math::min(lowest, math::min(below, above));
    }
  }

  /// From the centre to one of four vertices. The other four lie opposite.
  SELVAGE_FUNCTION double to_vertex(int n) const {
    return 0.5 * (slope[0] + (n % 2 == 0 ? slope[1] : -slope[1]) + (n < 2 ? slope[2] : -slope[2]));
  }

  /// Scales the slopes so that vertices which lie so far above and below stay within the range.
  SELVAGE_FUNCTION void limit(double rise, double fall) {
    const double headroom = math::max(highest - own, 0);
    const double depth = math::max(own - lowest, 0);
    const bool top_decides = headroom * fall < depth * rise;
    const double factor = math::min(
        (top_decides ? headroom : depth) * math::reciprocal((top_decides ? rise : fall) + 1e-100),
        1);
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) slope[axis] *= factor;
  }
  SELVAGE_FUNCTION void limit() {
    const double reach = 0.5 * (std::abs(slope[0]) + std::abs(slope[1]) + std::abs(slope[2]));
    limit(reach, reach);
  }

  double own;
  double slope[3] = {};
  double highest = 0;
  double lowest = 0;
};

/// The mass's limited profile, to which those of what it carries are tied: VanderHeyden and
/// Kashiwa's compatible fluxes (J. Comput. Phys. 146 (1998), 1-28).
class Carrier {
 public:
  SELVAGE_FUNCTION Carrier(const Neighbourhood& mass, bool is_compatible)
      : density_(mass.own),
        slope_{mass.slope[0], mass.slope[1], mass.slope[2]},
        is_compatible_(is_compatible) {
    const double inverse = is_compatible ? math::reciprocal(density_) : 0;
    SELVAGE_UNROLL
    for (int n = 0; n < 4; ++n) {
      // Rounding must not empty a vertex beside a trace.
      const double excess = math::max(math::min(mass.to_vertex(n) * inverse, 1 - 1e-15), 1e-15 - 1);
      const double both = math::reciprocal((1 + excess) * (1 - excess));
      near_[n] = (1 - excess) * both;
      far_[n] = (1 + excess) * both;
    }
  }

  /// Sets the slopes of the density times a value per mass, and returns that product.
  template <class ValueAt>
  SELVAGE_FUNCTION double carry(const Int3& p, const In<State>& state, const ValueAt& per_mass,
                                double (&slope)[3]) const {
    Neighbourhood value(p, [&](const Int3& cell) {
      const double density = state.component(cell, at::density);
      return per_mass(cell) * (is_compatible_ ? 1 : density);
    });
    double rise = 0;
    double fall = 0;
    SELVAGE_UNROLL
    for (int n = 0; n < 4; ++n) {
      const double offset = value.to_vertex(n);
      rise = math::max(rise, math::max(offset * near_[n], -offset * far_[n]));
      fall = math::max(fall, math::max(-offset * near_[n], offset * far_[n]));
    }
    value.limit(rise, fall);
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      slope[axis] = is_compatible_ ? value.own * slope_[axis] + density_ * value.slope[axis]
                                   : value.slope[axis];
    return density_ * per_mass(p);
  }

 private:
  double density_;
  Vec3 slope_;
  double near_[4] = {};  // The density over that of a vertex,
  double far_[4] = {};   // and of the opposite one.
  bool is_compatible_;
};

SELVAGE_FUNCTION Neighbourhood limited_mass(const Int3& p, const In<State>& state) {
  Neighbourhood mass(p, [&](const Int3& cell) { return state.component(cell, at::density); });
  mass.limit();
  return mass;
}

SELVAGE_FUNCTION double drifted(double value, const double (&slope)[3],
                                const Courants<Point>& flow) {
  return value + (slope[0] * flow.drift(0) + slope[1] * flow.drift(1) + slope[2] * flow.drift(2));
}

SELVAGE_FUNCTION void store(const Out<Profile>& profile, const Int3& p, double value,
                            const double (&slope)[3], const Courants<Point>& flow) {
  profile[p][0] = drifted(value, slope, flow);
  SELVAGE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    profile[p][1 + axis] = slope[axis];
    profile[p][4 + axis] = flow.drift(axis);
  }
}

template <bool IsCompatible>
struct ReconstructState {
  static constexpr HeavyKernel on_gpu{.registers = 128};
  Vec3 inverse_spacing;

  KOKKOS_FUNCTION void operator()(Point p, In<State> state, In<double> u, In<double> v,
                                  In<double> w, Out<State> centre, Out<State> along_x,
                                  Out<State> along_y, Out<State> along_z, Out<double> x_drift,
                                  Out<double> y_drift, Out<double> z_drift) const {
    const Courants flow(p, inverse_spacing, u, v, w);
    const auto put = [&](int n, double value, const double(&slope)[3]) {
      centre[p][n] = drifted(value, slope, flow);
      along_x[p][n] = slope[0];
      along_y[p][n] = slope[1];
      along_z[p][n] = slope[2];
    };
    const Neighbourhood mass = limited_mass(p, state);
    put(at::density, mass.own, mass.slope);
    const Carrier carrier(mass, IsCompatible);
    const auto carry = [&](int n) {
      double slope[3];
      const double value = carrier.carry(
          p, state, [&](const Int3& cell) { return state.component(cell, n); }, slope);
      put(n, value, slope);
    };
    // As a loop, these would keep the one over the cells from being vectorised.
    carry(at::velocity);
    carry(at::velocity + 1);
    carry(at::velocity + 2);
    carry(at::temperature);
    carry(at::volume);
    x_drift[p] = flow.drift(0);
    y_drift[p] = flow.drift(1);
    z_drift[p] = flow.drift(2);
  }
};

template <bool IsCompatible>
struct ReconstructScalar {
  static constexpr HeavyKernel on_gpu{.registers = 96};
  Vec3 inverse_spacing;

  KOKKOS_FUNCTION void operator()(Point p, In<State> state, In<double> scalar, In<double> u,
                                  In<double> v, In<double> w, Out<Profile> profile) const {
    double slope[3];
    const double value =
        Carrier(limited_mass(p, state), IsCompatible)
            .carry(p, state, [&](const Int3& cell) { return scalar[cell]; }, slope);
    store(profile, p, value, slope, Courants(p, inverse_spacing, u, v, w));
  }
};

struct ReconstructFraction {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  Vec3 inverse_spacing;

  KOKKOS_FUNCTION void operator()(Point p, In<double> fraction, In<double> u, In<double> v,
                                  In<double> w, Out<Profile> profile) const {
    Neighbourhood share(p, [&](const Int3& cell) { return fraction[cell]; });
    share.limit();
    store(profile, p, share.own, share.slope, Courants(p, inverse_spacing, u, v, w));
  }
};

/// These two are for the extra cells, and for all at first order.
struct UniformState {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  KOKKOS_FUNCTION void operator()(Point p, In<State> state, Out<State> centre, Out<State> along_x,
                                  Out<State> along_y, Out<State> along_z, Out<double> x_drift,
                                  Out<double> y_drift, Out<double> z_drift) const {
    SELVAGE_UNROLL
    for (int n = 0; n < 6; ++n) {
      centre[p][n] =
          state.component(p, n) * (n == at::density ? 1 : state.component(p, at::density));
      along_x[p][n] = along_y[p][n] = along_z[p][n] = 0;
    }
    x_drift[p] = y_drift[p] = z_drift[p] = 0;
  }
};

struct UniformScalar {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  KOKKOS_FUNCTION void operator()(Point p, In<double> value, Optional<In<State>> carrier,
                                  Out<Profile> profile) const {
    profile[p][0] = value[p] * (carrier ? (*carrier).component(p, at::density) : 1);
    SELVAGE_UNROLL
    for (int n = 1; n < 7; ++n) profile[p][n] = 0;
  }
};

Where where_uniform(bool is_second_order) {
  return on(is_second_order ? region::extra() : region::all());
}

}  // namespace

CellField<Profile> reconstruct_fraction(Tasks& tasks, const Settings& settings,
                                        const Material& material, const std::string& name) {
  CellField<Profile> profile = material.field<Profile>(name);
  const Faces<> flow = face_velocities(material);
  const bool is_linear = settings.is_second_order && !settings.is_alone();
  tasks.kernel("uniform profile", UniformScalar{}, where_uniform(is_linear),
               reads(material.fraction()), only_if(false, reads(material.start())),
               computes(profile));
  if (!is_linear) return profile;
  tasks.kernel("reconstruct fraction", ReconstructFraction{inverse_spacing(tasks.grid())},
               reads(material.fraction(), halo::faces(1)), reads_faces<0>(flow),
               reads_faces<1>(flow), reads_faces<2>(flow), computes(profile));
  return profile;
}

void reconstruct_state(Tasks& tasks, const Settings& settings, const Material& fluid) {
  const StateProfile profile(fluid);
  const Faces<> flow = face_velocities(fluid);
  const auto declare = [&](const char* name, const auto& kernel, const Where& where,
                           const auto&... sources) {
    std::apply(
        [&](const auto&... results) { tasks.kernel(name, kernel, where, sources..., results...); },
        profile.computed());
  };
  declare("uniform profile", UniformState{}, where_uniform(settings.is_second_order),
          reads(fluid.exchanged()));
  if (!settings.is_second_order) return;
  const auto reconstruct = [&](const auto& kernel) {
    declare("reconstruct", kernel, {}, reads(fluid.exchanged(), halo::faces(1)),
            reads_faces<0>(flow), reads_faces<1>(flow), reads_faces<2>(flow));
  };
  const Vec3 inverse = inverse_spacing(tasks.grid());
  settings.has_compatible_fluxes ? reconstruct(ReconstructState<true>{inverse})
                                 : reconstruct(ReconstructState<false>{inverse});
}

void reconstruct_scalar(Tasks& tasks, const Settings& settings, const Scalar& scalar) {
  const Material& fluid = settings.mixture.materials[scalar.material];
  const Faces<> flow = face_velocities(fluid);
  tasks.kernel("uniform profile", UniformScalar{}, where_uniform(settings.is_second_order),
               reads(scalar.modified), only_if(true, reads(fluid.exchanged())),
               computes(profile_of(scalar, fluid)));
  if (!settings.is_second_order) return;
  const auto reconstruct = [&](const auto& kernel) {
    tasks.kernel("reconstruct scalar", kernel, reads(fluid.exchanged(), halo::faces(1)),
                 reads(scalar.modified, halo::faces(1)), reads_faces<0>(flow), reads_faces<1>(flow),
                 reads_faces<2>(flow), computes(profile_of(scalar, fluid)));
  };
  const Vec3 inverse = inverse_spacing(tasks.grid());
  settings.has_compatible_fluxes ? reconstruct(ReconstructScalar<true>{inverse})
                                 : reconstruct(ReconstructScalar<false>{inverse});
}

}  // namespace selvage::components::fluids
