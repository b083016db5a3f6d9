// The pressure, whose gradient makes the velocity meet continuity.
#include "arches/carried_density.hpp"
#include "arches/face_density.hpp"
#include "arches/rays/levels.hpp"

namespace selvage::components::fire {
namespace {

struct StartVelocity {
  const std::array<Profile, 3>* profiles;
  void operator()(Point p, Out<Vec3> velocity) const {
    for (int axis = 0; axis < 3; ++axis) velocity[p][axis] = (*profiles)[axis](p);
  }
};

struct OpenFace {
  int axis;
  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> type, Out<double> k) const {
    constexpr int solid = static_cast<int>(CellType::intrusion);
    k[p] = type[p] == solid || type[p - unit(axis)] == solid ? 0 : 1;
  }
};

struct NoteStep {
  KOKKOS_FUNCTION void operator()(Point p, double& step) const { step = p.dt(); }
};

/// A backward difference over `span` of the step: of two densities, or of three.
struct DensityRate {
  static constexpr HeavyKernel on_gpu{};
  double span;

  KOKKOS_FUNCTION void operator()(Point p, In<double> density, In<double> first,
                                  Optional<In<double>> earlier, double earlier_step,
                                  Out<double> rate) const {
    const double dt = span * p.dt();
    const double slope = (density[p] - first[p]) / dt;
    const double bend =
        earlier && earlier_step > 0
            ? (slope - (first[p] - earlier[p]) / earlier_step) * dt / (dt + earlier_step)
            : 0;
    rate[p] = slope + bend;
  }
};

struct FilterRate {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<double> rate, Out<double> filtered) const {
    double sum = 0;
    SELVAGE_UNROLL
    for (int n = 0; n < 27; ++n)
      sum += filter_weight(nth_neighbour(n)) * rate[p + nth_neighbour(n)];
    filtered[p] = sum;
  }
};

struct PressureSource {
  static constexpr HeavyKernel on_gpu{};
  Vec3 inverse_spacing;
  double
      share;  ///< Of the step, in which the pressure acts. With 0 the result is the excess itself.

  KOKKOS_FUNCTION void operator()(Point p, In<double> density, In<Vec3> velocity,
                                  Optional<In<Vec3>> drift, In<double> density_rate,
                                  Optional<In<double>> mass_source, Out<double> source) const {
    const double excess = density_rate[p] - mass_source.value_or(p, 0.0) +
                          outflow(density, velocity, p, inverse_spacing) +
                          (drift ? outflow(density, *drift, p, inverse_spacing) : 0);
    source[p] = density[p] > 0 ? excess * (share > 0 ? -1 / (share * p.dt()) : 1) : 0;
  }
};

struct Gradient {
  Vec3 inverse_spacing;
  double share;

  SELVAGE_FUNCTION double corrected(const Point& p, int axis, const In<Vec3>& predicted,
                                    const In<double>& pressure, const In<double>& density) const {
    return predicted.component(p, axis) - share * p.dt() * inverse_spacing[axis] *
                                              (pressure[p] - pressure[p - unit(axis)]) /
                                              on_face(density, p, axis);
  }
};

struct Project {
  static constexpr HeavyKernel on_gpu{};
  Gradient gradient;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<Vec3> predicted,
                                  In<double> pressure, In<double> density,
                                  Out<Vec3> velocity) const {
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double corrected = gradient.corrected(p, axis, predicted, pressure, density);
      velocity[p][axis] = Openings{openings[p]}.has_open_face(axis, -1) ? corrected : 0;
    }
  }
};

struct ProjectOnHighSide {
  static constexpr HeavyKernel on_gpu{};
  Gradient gradient;
  int axis;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<Vec3> predicted,
                                  In<double> pressure, In<double> density,
                                  InOut<Vec3> velocity) const {
    const bool is_open = Openings{openings[p - unit(axis)]}.has_open_face(axis, 1);
    velocity[p][axis] = is_open ? gradient.corrected(p, axis, predicted, pressure, density) : 0;
  }
};

Max<> step_taken() { return Max<>(".step taken"); }

FaceFields open_faces() {
  return {{".open x faces", ExtraCells{0}},
          {".open y faces", ExtraCells{0}},
          {".open z faces", ExtraCells{0}}};
}

/// Each stage has its own, which is a good guess for it in the next step.
CellField<double> pressure_of(const Stage& stage, int number) {
  return {".pressure " + std::to_string(number + 1), stage.domain.walls(".pressure")};
}

void correct(Stage& stage, const CellField<Vec3>& predicted, const CellField<double>& pressure) {
  Tasks& tasks = stage.tasks;
  const Gradient gradient{inverse_spacing(tasks.grid()), stage.scheme().blend.share};
  const CellField<Vec3> velocity = stage.renew<Vec3>(label::velocity, region::all());
  tasks.kernel("project", Project{gradient}, reads(openings()), reads(predicted),
               reads(pressure, to_low_faces), stage.read(label::density, to_low_faces),
               computes(velocity));
  tasks.kernel("side", Fill<Vec3>{}, on(region::extra()), computes(velocity));
  for (const Face face : stage.domain.faces()) {
    if (!is_high(face)) continue;
    const Halo inner = halo::toward(opposite(face), 1);
    tasks.kernel("side", ProjectOnHighSide{gradient, axis_of(face)}, stage.domain.beyond(face),
                 reads(openings(), inner), reads(predicted), reads(pressure, inner),
                 stage.read(label::density, inner), modifies(velocity));
  }
  extend_velocity(stage, velocity);
}

CellField<double> find_density_rate(Stage& stage) {
  const Setup& setup = stage.setup;
  if (setup.relaxation) return relaxation_rate(stage);
  const CellField<double> density = stage.lasting(label::density);
  CellField<double> rate(".density rate " + std::to_string(stage.number),
                         walls::constant(0).fixed());
  stage.tasks.kernel("density rate", DensityRate{stage.scheme().to}, stage.read(label::density),
                     reads(old(density)), only_if(setup.has_three_densities, reads(older(density))),
                     reads(old(step_taken())), computes(rate));
  if (!setup.filters_density_rate || stage.domain.faces().empty()) return rate;
  CellField<double> filtered = stage.temporary("filtered density rate");
  stage.tasks.kernel("density rate", FilterRate{}, reads(rate, halo::all(1)), computes(filtered));
  return filtered;
}

}  // namespace

CellField<double> last_pressure(const Stage& stage) {
  return pressure_of(stage, static_cast<int>(stage.setup.stages.size()) - 1);
}

void start_velocity(Stage& stage) {
  Tasks& tasks = stage.tasks;
  const CellField<Vec3> given = predicted_velocity(stage);
  tasks.host_kernel("start velocity", StartVelocity{&stage.setup.momentum.start}, on(region::all()),
                    computes(given));
  predict_on_sides(stage, given);
  for (int number = 0; number < std::ssize(stage.setup.stages); ++number)
    tasks.kernel("clear", Fill<double>{}, computes(pressure_of(stage, number)));
  correct(stage, given, pressure_of(stage, 0));
  find_carrier(stage, std::nullopt);
  tasks.kernel("clear", Fill<double>{}, computes(stage.renew("continuityResidual")));
  tasks.kernel("note the step", NoteStep{}, on_first_cell(tasks), computes(step_taken()));
  if (stage.setup.intrusions.empty()) return;
  const auto [x, y, z] = open_faces();
  tasks.kernel("open faces", OpenFace{0}, reads(cell_types(), flow::across(0)), computes(x));
  tasks.kernel("open faces", OpenFace{1}, reads(cell_types(), flow::across(1)), computes(y));
  tasks.kernel("open faces", OpenFace{2}, reads(cell_types(), flow::across(2)), computes(z));
  average_coefficients(tasks, open_faces());
}

void project(Stage& stage, const CellField<Vec3>& predicted) {
  Tasks& tasks = stage.tasks;
  const Setup& setup = stage.setup;
  const CellField<double> source = stage.temporary("pressure source");
  const CellField<double> rate = find_density_rate(stage);
  const SourceSum mass_sources(stage, setup.mass_sources);
  const std::optional<CellField<Vec3>> drift = find_drift(stage);
  const auto find_excess = [&](double share, const CellField<Vec3>& velocity,
                               const CellField<double>& result) {
    tasks.kernel("continuity", PressureSource{inverse_spacing(tasks.grid()), share},
                 stage.read(label::density, halo::faces(1)), reads(velocity, to_high_faces),
                 only_if(drift.has_value(), reads(drift.value_or(velocity), to_high_faces)),
                 reads(rate), mass_sources.read(), computes(result));
  };
  find_excess(stage.scheme().blend.share, predicted, source);
  Equation equation{pressure_of(stage, stage.number)};
  if (!setup.intrusions.empty()) equation.k = open_faces();
  const std::string name =
      stage.is_last() ? "pressure" : "pressure" + std::to_string(stage.number + 1);
  clear_coarse_levels(tasks, equation.u, source);
  Solver(tasks, name, equation, setup.convergence).solve(source);
  correct(stage, predicted, equation.u);
  find_carrier(stage, drift);
  if (!stage.is_last()) return;
  find_excess(0, stage.newest<Vec3>(label::velocity).field, stage.renew("continuityResidual"));
  tasks.kernel("note the step", NoteStep{}, on_first_cell(tasks), computes(step_taken()));
}

}  // namespace selvage::components::fire
