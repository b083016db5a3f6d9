// Where to refine, and what passes between the levels.
#include "ice/profiles.hpp"

namespace selvage::components::fluids {
namespace {

/// The length of the gradient, or of a vector's three derivatives along their own axes.
template <class T>
struct Steepness {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  Vec3 inverse_spacing;
  KOKKOS_FUNCTION void operator()(Point p, In<T> field, Out<double> steepness) const {
    double squares = 0;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int n = std::is_same_v<T, Vec3> ? axis : 0;
      const double slope =
          0.5 * inverse_spacing[axis] *
          (field.component(shifted(p, axis, 1), n) - field.component(shifted(p, axis, -1), n));
      squares += slope * slope;
    }
    steepness[p] = std::sqrt(squares);
  }
};

struct FlagAbove {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  double threshold;
  KOKKOS_FUNCTION void operator()(Point p, In<double> steepness, InOut<std::int32_t> flag) const {
    flag[p] |= steepness[p] > threshold ? 1 : 0;
  }
};

struct IsFlagged {
  KOKKOS_FUNCTION bool operator()(Point p, In<std::int32_t> flag) const { return flag[p] != 0; }
};

/// Beside a trace, quotients of interpolated amounts could be anything. These bounds on them are a
/// convex set.
struct StaysNear {
  bool is_linear;
  double specific_heat;

  KOKKOS_FUNCTION bool operator()(const State& coarse, const State& fine) const {
    const double ratio = fine[at::density] / coarse[at::density];
    bool is_near = is_linear && ratio > 0;
    for (const int n : {at::temperature, at::volume})
      is_near = is_near && fine[n] > 0.25 * ratio * coarse[n] && fine[n] < 4 * ratio * coarse[n];
    double slip = 0;
    SELVAGE_UNROLL
    for (int n = at::velocity; n < at::temperature; ++n)
      slip += (fine[n] - ratio * coarse[n]) * (fine[n] - ratio * coarse[n]);
    return is_near && slip < specific_heat * ratio * coarse[at::temperature] * fine[at::density];
  }
};

/// Ghost cells have no slopes, since those of a coarse cell would not be limited for them.
struct UniformGhosts {
  KOKKOS_FUNCTION void operator()(Point p, InCoarse<State> coarse, Out<State> centre,
                                  Out<State> along_x, Out<State> along_y, Out<State> along_z,
                                  Out<double> x_drift, Out<double> y_drift,
                                  Out<double> z_drift) const {
    State state = coarse.interpolated(p);
    for (int n = 1; n < 6; ++n) state[n] *= state[at::density];
    centre[p] = state;
    along_x[p] = along_y[p] = along_z[p] = State{};
    x_drift[p] = y_drift[p] = z_drift[p] = 0;
  }
};

struct UniformScalarGhosts {
  KOKKOS_FUNCTION void operator()(Point p, InCoarse<State> state, InCoarse<double> scalar,
                                  Out<Profile> profile) const {
    profile[p] = Profile{state.interpolated(p, at::density) * scalar.interpolated(p)};
  }
};

struct UniformFractionGhosts {
  KOKKOS_FUNCTION void operator()(Point p, InCoarse<double> fraction, Out<Profile> profile) const {
    profile[p] = Profile{fraction.interpolated(p)};
  }
};

template <class View>
SELVAGE_FUNCTION View of_axis(int axis, const View& x, const View& y, const View& z) {
  if (axis == 0) return x;
  return axis == 1 ? y : z;
}

struct StateFlux {
  Vec3 inverse_spacing;
  KOKKOS_FUNCTION State operator()(Point p, int axis, In<State> centre, In<State> along_x,
                                   In<State> along_y, In<State> along_z, In<double> x_drift,
                                   In<double> y_drift, In<double> z_drift, In<double> u,
                                   In<double> v, In<double> w) const {
    const double rate = p.dt() * inverse_spacing[axis];
    State flux{};
    add_slab(flux, 1 / rate, centre, of_axis(axis, along_x, along_y, along_z),
             of_axis(axis, x_drift, y_drift, z_drift), p, axis, of_axis(axis, u, v, w)[p] * rate);
    return flux;
  }
};

struct ScalarFlux {
  Vec3 inverse_spacing;
  KOKKOS_FUNCTION double operator()(Point p, int axis, In<Profile> profile, In<double> u,
                                    In<double> v, In<double> w) const {
    const double velocity = of_axis(axis, u, v, w)[p];
    return velocity * slab_of(profile, p, axis, velocity * (p.dt() * inverse_spacing[axis]));
  }
};

CellField<std::int32_t> flags() { return {"refineFlag", ExtraCells{0}}; }

void transfer_fluid(Refinement& refinement, const Settings& settings, const Material& fluid) {
  const StateProfile profile(fluid);

  const Faces<> flow = face_velocities(fluid);
  refinement.interpolate_where(conserved(fluid),
                               StaysNear{settings.interpolates_linearly, fluid.specific_heat});
  const auto interpolate = [&](const auto&... parts) {
    refinement.interpolate(UniformGhosts{}, reads(coarser(fluid.exchanged())), parts...);
  };
  std::apply(interpolate, profile.computed());
  for (const std::string& name : fraction_profiles(settings))
    refinement.interpolate(UniformFractionGhosts{}, reads(coarser(fluid.fraction())),
                           computes(fluid.field<Profile>(name)));
  if (!settings.corrects_fluxes) {
    refinement.average(conserved(fluid));
    return;
  }
  const auto conserve = [&](const auto&... parts) {
    refinement.conserve(conserved(fluid), StateFlux{inverse_spacing(refinement.tasks().grid())},
                        parts..., reads_faces<0>(flow), reads_faces<1>(flow), reads_faces<2>(flow));
  };
  std::apply(conserve, profile.read());
}

void transfer_scalar(Refinement& refinement, const Settings& settings, const Scalar& scalar) {
  const Material& fluid = settings.mixture.materials[scalar.material];
  const Faces<> flow = face_velocities(fluid);
  refinement.interpolate(UniformScalarGhosts{}, reads(coarser(fluid.exchanged())),
                         reads(coarser(scalar.modified)), computes(profile_of(scalar, fluid)));
  if (!settings.corrects_fluxes) {
    refinement.average(amount_of(scalar, fluid));
    return;
  }
  refinement.conserve(amount_of(scalar, fluid),
                      ScalarFlux{inverse_spacing(refinement.tasks().grid())},
                      reads(profile_of(scalar, fluid), halo::faces(1)), reads_faces<0>(flow),
                      reads_faces<1>(flow), reads_faces<2>(flow));
}

}  // namespace

void find_flags(Tasks& tasks, const Settings& settings) {
  const Vec3 inverse = inverse_spacing(tasks.grid());
  tasks.kernel("no flags yet", Fill<std::int32_t>{}, computes(flags()));
  const auto test = [&]<class T>(const CellField<T>& field, const CellField<double>& steepness,
                                 double threshold) {
    tasks.kernel("steepness", Steepness<T>{inverse}, reads(field, halo::faces(1)),
                 computes(steepness));
    if (threshold < HUGE_VAL)
      tasks.kernel("flag steep cells", FlagAbove{threshold}, reads(steepness), modifies(flags()));
  };
  const auto threshold_of = [&](const std::string& name, int material) {
    double least = HUGE_VAL;
    for (const Threshold& each : settings.thresholds) {
      if (each.name == name && each.material == material) least = std::min(least, each.value);
    }
    return least;
  };
  test(pressure(), shared("mag_grad_press_CC"), threshold_of("press_CC", 0));
  for (const Material& fluid : settings.fluids()) {
    for (const std::string name : {"rho_CC", "temp_CC", "vol_frac_CC"})
      test(fluid.field(name), fluid.field("mag_grad_" + name), threshold_of(name, fluid.number));
    test(fluid.field<Vec3>("vel_CC"), fluid.field("mag_div_vel_CC"),
         threshold_of("vel_CC", fluid.number));
  }
  for (const Scalar& scalar : settings.mixture.scalars)
    test(scalar.value, settings.mixture.materials[scalar.material].field("mag_grad_" + scalar.name),
         scalar.threshold);
}

void declare_transfers(Refinement& refinement, const Settings& settings) {
  const auto flags_cells = [](const Scalar& scalar) { return scalar.threshold < HUGE_VAL; };
  if (refinement.tasks().levels().back().is_regridded && settings.thresholds.empty() &&
      std::ranges::none_of(settings.mixture.scalars, flags_cells)) {
    settings.root.child("AMR").notice(
        "nothing says where to refine. Add a <Variable> to <Refinement_Criteria_Thresholds>");
  }
  refinement.flag(IsFlagged{}, reads(flags()));
  refinement.average(pressure());
  for (const Material& fluid : settings.fluids()) transfer_fluid(refinement, settings, fluid);
  for (const Scalar& scalar : settings.mixture.scalars)
    transfer_scalar(refinement, settings, scalar);
  for (const auto& model : settings.models) model->refine(refinement);
}

}  // namespace selvage::components::fluids
