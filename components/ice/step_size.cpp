// Uintah's two rules for the step size. Each counts a fluid wherever even a trace of it is.
#include "ice/profiles.hpp"

namespace selvage::components::fluids {
namespace {

SELVAGE_FUNCTION double velocity_of(const In<State>& state, const Int3& cell, int axis) {
  return state.component(cell, at::velocity + axis) / state.component(cell, at::density);
}

struct CrossingTime {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  Vec3 inverse_spacing;
  double cfl;
  double knob;

  KOKKOS_FUNCTION void operator()(Point p, In<State> state, In<double> sound, double& step) const {
    const double density = state.component(p, at::density);
    double rate = 1e-100 * density;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      rate = math::max(
          rate, (knob * sound[p] * density + std::abs(state.component(p, at::velocity + axis))) *
                    inverse_spacing[axis]);
    step = cfl * density / rate;
  }
};

struct DiffusionTime {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  double area;
  double conductivity;  ///< Over the specific heat at constant pressure.

  KOKKOS_FUNCTION void operator()(Point p, In<State> state, In<double> viscosity,
                                  double& step) const {
    step = area * state.component(p, at::density) /
           (math::max(viscosity[p], conductivity) * state.component(p, at::volume) + 1e-200);
  }
};

struct Limit {
  static constexpr HeavyKernel on_gpu{};
  double longest;
  KOKKOS_FUNCTION void operator()(Point /*cell*/, double& step) const { step = longest; }
};

/// The time in which all that may leave through the six faces would empty the cell.
struct EmptyingTime {
  static constexpr HeavyKernel on_gpu{};
  Vec3 inverse_spacing;
  double cfl;
  double knob;
  double falling;
  double conductivity;
  double inverse_diagonal;

  KOKKOS_FUNCTION void operator()(Point p, In<State> state, In<double> sound, In<double> viscosity,
                                  double& step) const {
    const double volume = state.component(p, at::volume) / state.component(p, at::density);
    const double spreading =
        falling + math::max(conductivity * volume, viscosity[p]) * inverse_diagonal;
    double rate = 1e-100;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Int3 low = shifted(p, axis, -1);
      const Int3 high = shifted(p, axis, 1);
      const double below = velocity_of(state, low, axis);
      const double own = velocity_of(state, p, axis);
      const double above = velocity_of(state, high, axis);
      const double speed =
          knob * math::max(sound[low], sound[high]) + std::abs(above - below) + spreading;
      rate +=
          (math::max(speed + 0.5 * (own + above), 0) + math::max(speed - 0.5 * (own + below), 0)) *
          inverse_spacing[axis];
    }
    step = cfl / rate;
  }
};

}  // namespace

void propose_step(Tasks& tasks, const Settings& settings) {
  // Both are per step of level 0, and allow for the level that a regrid may add.
  Vec3 inverse{};
  double inverse_area = 0;
  const std::vector<GridLevel> levels = tasks.levels();
  for (int number = tasks.level(); number <= tasks.level() + 1 && number < std::ssize(levels);
       ++number) {
    if (number > tasks.level() && !levels[number].is_regridded) break;
    const Vec3 its = inverse_spacing(levels[number].grid);
    for (int axis = 0; axis < 3; ++axis)
      inverse[axis] = std::max(inverse[axis], its[axis] / levels[number].substeps);
    inverse_area = std::max(inverse_area, dot(its, its) / levels[number].substeps);
  }
  if (settings.mixture.diffusivity > 0) {
    tasks.kernel(
        "step size",
        Limit{0.5 * std::min(settings.cfl, 1.0) / (inverse_area * settings.mixture.diffusivity)},
        on(region::domain(), Centring::cell), computes(stable_step()));
  }
  const Vec3& spacing = tasks.grid().spacing;
  const Vec3& g = settings.gravity;
  const double falling = std::sqrt(dot(spacing, {std::abs(g[0]), std::abs(g[1]), std::abs(g[2])}));
  for (const Material& fluid : settings.fluids()) {
    const Properties& own = settings.of(fluid);
    const double conductivity = own.conductivity / (own.gamma * fluid.specific_heat);
    if (settings.sums_outflows) {
      const EmptyingTime kernel{inverse, settings.cfl, settings.sound_knob,
                                falling, conductivity, 1 / std::sqrt(dot(spacing, spacing))};
      tasks.kernel("step size", kernel, reads(conserved(fluid), halo::faces(1)),
                   reads(sound_speed(fluid), halo::faces(1)), reads(viscosity(fluid)),
                   computes(stable_step()));
      continue;
    }
    tasks.kernel("step size", CrossingTime{inverse, settings.cfl, settings.sound_knob},
                 reads(conserved(fluid)), reads(sound_speed(fluid)), computes(stable_step()));
    if ((!own.is_viscous() && conductivity == 0) || settings.diffusion_knob == 0) continue;
    tasks.kernel(
        "step size",
        DiffusionTime{0.5 * settings.cfl / (inverse_area * settings.diffusion_knob), conductivity},
        reads(conserved(fluid)), reads(viscosity(fluid)), computes(stable_step()));
  }
}

}  // namespace selvage::components::fluids
