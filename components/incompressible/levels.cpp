// What the flow needs on a refined grid, besides the solver.
#include "model.hpp"

namespace selvage::components::flow {
namespace {

template <int A>
struct AddScalarFlux {
  TransportScalar transport;
  double weight;
  KOKKOS_FUNCTION void operator()(Point p, Read speed, Read eddy, Read scalar,
                                  InOut<double> sum) const {
    sum[p] += weight * transport.flux<A>(speed, eddy, scalar, p);
  }
};

struct FluxOnFaces {
  KOKKOS_FUNCTION double operator()(Point p, int axis, Read x, Read y, Read z) const {
    if (axis == 0) return x[p];
    return axis == 1 ? y[p] : z[p];
  }
};

struct NeedsFinerCells {
  Vec3 inverse_spacing;
  Thresholds thresholds;

  KOKKOS_FUNCTION bool operator()(Point p, Read u, Read v, Read w, Read scalar) const {
    const Staggered velocity{{u, v, w}, inverse_spacing};
    const double spin = square(curl<0, 1>(velocity, p)) + square(curl<1, 2>(velocity, p)) +
                        square(curl<2, 0>(velocity, p));
    double jump = 0;
    SELVAGE_UNROLL
    for (int side = 0; side < 6; ++side)
      jump = std::fmax(jump, std::fabs(scalar[p + outward(static_cast<Face>(side))] - scalar[p]));
    return spin > square(thresholds.vorticity) || jump > thresholds.scalar_jump;
  }

  template <int A, int B>
  KOKKOS_FUNCTION double curl(const Staggered& velocity, Int3 cell) const {
    return derivative<B, A>(velocity, cell) - derivative<A, B>(velocity, cell);
  }
  template <int Of, int Along>
  KOKKOS_FUNCTION double derivative(const Staggered& velocity, Int3 cell) const {
    return 0.5 * inverse_spacing[Along] *
           (velocity.centred<Of>(cell + unit(Along)) - velocity.centred<Of>(cell - unit(Along)));
  }
};

}  // namespace

void agree_between_levels(Tasks& tasks, const FaceFields& fields) {
  tasks.on_all_levels("average " + fields.x.name(), [&](std::vector<Tasks>& levels) {
    for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
      average_down(*level, fields.x);
      average_down(*level, fields.y);
      average_down(*level, fields.z);
    }
  });
}

void declare_scalar_flux(Tasks& tasks, const TransportScalar& transport, const Stage& stage) {
  if (tasks.levels().size() == 1) return;
  const FaceFields fluxes = hidden_faces("scalar_flux");
  for_each_axis([&](auto axis, const std::string& name) {
    constexpr int a = decltype(axis)::value;
    if (stage.number == "1")
      tasks.kernel("clear the scalar's flux", SetToZero{}, computes(along<a>(fluxes)));
    tasks.kernel(
        "scalar's flux with " + name + stage.number, AddScalarFlux<a>{transport, stage.weight},
        stage.input(along<a>(stage.from.velocity)), stage.input(stage.from.eddy, across(a)),
        stage.input(stage.from.scalar, across(a)), modifies(along<a>(fluxes)));
  });
}

void check_levels(const Tasks& tasks, const Model& model) {
  const Input& block = model.settings.block;
  const Thresholds& thresholds = model.settings.thresholds;
  if (!tasks.levels().back().is_regridded) {
    for (const char* name : {"refine_vorticity", "refine_scalar_jump"})
      block.ignore(name, "nothing regrids");
  } else if (std::isinf(thresholds.vorticity) && std::isinf(thresholds.scalar_jump)) {
    block.fail("nothing says where to refine", "Give <refine_vorticity> or <refine_scalar_jump>");
  }
  // Each level would sample the given velocities differently, so that they no longer balance.
  if (tasks.levels().size() > 1 && model.sides.has(&Zone::is_inflow) &&
      !model.sides.has(&Zone::is_outflow)) {
    block.fail("on a refined grid, an inflow needs an outflow",
               "Give a side a Dirichlet condition for the pressure");
  }
}

void declare_refinement(Refinement& refinement, const Model& model) {
  const auto& [u, v, w] = model.state.velocity;
  const auto [x, y, z] = hidden_faces("scalar_flux");
  refinement.keep_divergence(u, v, w);
  refinement.conserve(model.state.scalar, FluxOnFaces{}, reads(x, across(0)), reads(y, across(1)),
                      reads(z, across(2)));
  const Halo around = halo::all(1);
  refinement.flag(
      NeedsFinerCells{refinement.tasks().grid().inverse_spacing(), model.settings.thresholds},
      reads(u, around), reads(v, around), reads(w, around),
      reads(model.state.scalar, halo::faces(1)));
}

}  // namespace selvage::components::flow
