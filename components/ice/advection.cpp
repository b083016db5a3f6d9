// Moves the fluids, and the scalars that they carry, through the faces.
#include "ice/profiles.hpp"

namespace selvage::components::fluids {
namespace {

struct Advect {
  static constexpr HeavyKernel on_gpu{.registers = 96};
  static constexpr bool in_lanes = true;
  Vec3 inverse_spacing;
  TroubleCode code;

  template <class P>
  KOKKOS_FUNCTION void operator()(P p, In<State> state, In<State> centre, In<State> along_x,
                                  In<State> along_y, In<State> along_z, In<double> x_drift,
                                  In<double> y_drift, In<double> z_drift, In<double> u,
                                  In<double> v, In<double> w, Out<State> next,
                                  ValueAt<P>& trouble) const {
    const Courants flow(p, inverse_spacing, u, v, w);
    ValueAt<P> total[6] = {};
    const auto along = [&](int axis, const In<State>& slope, const In<double>& drift) {
      add_slab(total, 1, centre, slope, drift, p, axis, flow.low[axis]);
      add_slab(total, -1, centre, slope, drift, p + unit(axis), axis, flow.high[axis]);
    };
    along(0, along_x, x_drift);
    along(1, along_y, y_drift);
    along(2, along_z, z_drift);
    const auto density = state.component(p, at::density);
    SELVAGE_UNROLL
    for (int n = 0; n < 6; ++n) {
      total[n] += n == at::density ? density : state.component(p, n) * density;
      next.component(p, n) = total[n];
    }
    // The last term is NaN if anything is.
    const auto least =
        math::min(total[at::density], math::min(total[at::temperature], total[at::volume])) +
        0 * (total[0] + total[1] + total[2] + total[3] + total[4]);
    trouble = math::min(code.unless(flow.outflow() <= 1, Trouble::outflow, p),
                        code.unless(least > 0, Trouble::unphysical_end, p));
  }
};

struct AdvectScalar {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  static constexpr bool in_lanes = true;
  Vec3 inverse_spacing;

  template <class P>
  KOKKOS_FUNCTION void operator()(P p, In<State> state, In<double> scalar, In<Profile> profile,
                                  In<double> u, In<double> v, In<double> w,
                                  Out<double> amount) const {
    amount[p] = state.component(p, at::density) * scalar[p] +
                Courants(p, inverse_spacing, u, v, w).inflow_of(profile, p);
  }
};

struct ScaleByDensity {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  bool divides;
  KOKKOS_FUNCTION void operator()(Point p, In<double> from, In<State> state, Out<double> to) const {
    const double density = state.component(p, at::density);
    to[p] = divides ? from[p] / density : from[p] * density;
  }
};

}  // namespace

void advect(Tasks& tasks, const Settings& settings, const Sides& sides) {
  const Vec3 inverse = inverse_spacing(tasks.grid());
  for (const Material& fluid : settings.fluids()) {
    const StateProfile profile(fluid);
    const Faces<> flow = face_velocities(fluid);
    tasks.kernel("side", Rescale{1}, on(region::extra()), reads(fluid.start()),
                 computes(conserved(fluid)));
    reconstruct_state(tasks, settings, fluid);
    const auto declare = [&](const auto&... parts) {
      tasks.kernel("advect", Advect{inverse, TroubleCode(tasks)}, reads(fluid.exchanged()),
                   parts..., reads_faces<0>(flow), reads_faces<1>(flow), reads_faces<2>(flow),
                   computes(conserved(fluid)), computes(first_trouble()));
    };
    std::apply(declare, profile.read());
    sides.apply(tasks, fluid, Sides::Stage::conserved, conserved(fluid));
  }
  for (const Scalar& scalar : settings.mixture.scalars) {
    const Material& fluid = settings.mixture.materials[scalar.material];
    const Faces<> flow = face_velocities(fluid);
    Sides::extend(tasks, scalar, scalar.modified);
    reconstruct_scalar(tasks, settings, scalar);
    tasks.kernel("advect scalar", AdvectScalar{inverse}, reads(fluid.exchanged()),
                 reads(scalar.modified), reads(profile_of(scalar, fluid), halo::faces(1)),
                 reads_faces<0>(flow), reads_faces<1>(flow), reads_faces<2>(flow),
                 computes(amount_of(scalar, fluid)));
    tasks.kernel("per mass", ScaleByDensity{true}, reads(amount_of(scalar, fluid)),
                 reads(conserved(fluid)), computes(scalar.value));
    Sides::extend(tasks, scalar, scalar.value);
  }
}

void start_scalars(Tasks& tasks, const Settings& settings) {
  for (const Scalar& scalar : settings.mixture.scalars) {
    const Material& fluid = settings.mixture.materials[scalar.material];
    Sides::extend(tasks, scalar, scalar.value);
    tasks.kernel("conserve", ScaleByDensity{false}, reads(scalar.value), reads(conserved(fluid)),
                 computes(amount_of(scalar, fluid)));
  }
}

void renew_scalars(Tasks& tasks, const Settings& settings) {
  for (const Scalar& scalar : settings.mixture.scalars) {
    const Material& fluid = settings.mixture.materials[scalar.material];
    tasks.kernel("per mass", ScaleByDensity{true}, reads(old(amount_of(scalar, fluid))),
                 reads(old(conserved(fluid))), computes(scalar.before));
    Sides::extend(tasks, scalar, scalar.before);
  }
}

}  // namespace selvage::components::fluids
