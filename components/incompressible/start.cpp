// The velocity and the scalar of step 0.
#include <selvage/initial_values.hpp>

#include "model.hpp"
#include "stages.hpp"
#include "vortex.hpp"

namespace selvage::components::flow {
namespace {

struct StartAtRest {
  KOKKOS_FUNCTION void operator()(Point p, Out<Vec3> velocity) const { velocity[p] = Vec3{}; }
};

struct AverageToFaces {
  int axis;

  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> centred, Write speed) const {
    speed[p] = 0.5 * (centred.component(p, axis) + centred.component(p - unit(axis), axis));
  }
};

struct ImposeVelocity {
  Formula given;

  KOKKOS_FUNCTION void operator()(Point p, InOut<double> speed) const {
    speed[p] = given(p.position(), p.time());
  }
};

struct PotentialSource {
  Vec3 inverse_spacing;

  KOKKOS_FUNCTION void operator()(Point p, Read u, Read v, Read w, Write source) const {
    source[p] = -Staggered{{u, v, w}, inverse_spacing}.divergence(p);
  }
};

struct AddCorrection {
  KOKKOS_FUNCTION void operator()(Point p, Read correction, InOut<double> speed) const {
    speed[p] += correction[p];
  }
};

std::optional<Input> initial_on_faces(const Tasks& tasks, const Model& model) {
  std::optional<Input> found;
  for_each_axis([&](auto axis, const std::string& /*name*/) {
    const auto& field = along<decltype(axis)::value>(model.state.velocity);
    if (!found) found = find_initial(model.settings.block, tasks, field);
  });
  return found;
}

void declare_start_velocity(Tasks& tasks, const Model& model, const Vortex& vortex) {
  const bool is_centred = starts_from_centred_velocity(tasks, model);
  if (is_centred) tasks.kernel("start velocity", StartAtRest{}, computes(model.centred_velocity));
  for_each_axis([&](auto axis, const std::string& name) {
    constexpr int a = decltype(axis)::value;
    const auto& speed = along<a>(model.state.velocity);
    if (is_centred) {
      tasks.kernel("start " + name, AverageToFaces{a}, reads(model.centred_velocity, across(a)),
                   computes(speed));
    } else {
      tasks.kernel("start " + name, StartVelocity<a>{vortex}, computes(speed));
    }
    for (const Zone& zone : model.sides.zones()) {
      if (zone.axis() != a || zone.is_outflow()) continue;
      const Formula given = zone.is_inflow() ? zone.velocity.component(a) : Formula(0);
      tasks.kernel("start " + name + " on " + std::string(name_of(zone.face)),
                   ImposeVelocity{given}, zone.on_faces(), modifies(speed));
    }
  });
}

void declare_start_projection(Tasks& tasks, const Model& model) {
  const Vec3 inverse = tasks.grid().inverse_spacing();
  const FaceFields& velocity = model.state.velocity;
  const CellField<double> potential(".start_potential", pressure_walls(model.sides));
  const CellField<double> source(".start_source", ExtraCells{0});
  tasks.kernel("guess potential", SetToZero{}, computes(potential));
  tasks.kernel("potential source", PotentialSource{inverse}, reads(velocity.x, across(0)),
               reads(velocity.y, across(1)), reads(velocity.z, across(2)), computes(source));
  // With the input's tolerance, a restart could not change that.
  const Convergence convergence{.tolerance = 1e-12, .most_iterations = 1000};
  const Solver solver(tasks, "start", poisson_equation(potential, tasks.grid()), convergence);
  solver.solve(source);
  const FaceFields correction = hidden_faces("start_correction");
  solver.flux(correction);
  for_each_axis([&](auto axis, const std::string& name) {
    constexpr int a = decltype(axis)::value;
    tasks.kernel("project " + name, AddCorrection{}, reads(along<a>(correction)),
                 modifies(along<a>(velocity)));
  });
}

}  // namespace

bool starts_from_centred_velocity(const Tasks& tasks, const Model& model) {
  return find_initial(model.settings.block, tasks, model.centred_velocity).has_value();
}

void declare_start(Tasks& tasks, const Model& model) {
  const Vortex vortex = Vortex(model.settings, tasks.grid()).fitted_to(tasks.grid());
  const bool is_centred = starts_from_centred_velocity(tasks, model);
  const std::optional<Input> on_faces = initial_on_faces(tasks, model);
  if (on_faces && is_centred) {
    on_faces->fail("another <Initial> sets the whole velocity", "Remove one of the two");
  }
  declare_start_velocity(tasks, model, vortex);
  agree_between_levels(tasks, model.state.velocity);
  const bool is_refined = tasks.levels().size() > 1;
  // Values for the faces themselves stay as they are given, until the first stage projects them.
  if (!on_faces && (is_centred || is_refined || model.sides.has(&Zone::is_inflow))) {
    declare_start_projection(tasks, model);
  }
  if (model.settings.has_scalar_waves) {
    tasks.kernel("start scalar", StartScalar{vortex}, computes(model.state.scalar));
  } else {
    tasks.kernel("start scalar", SetToZero{}, computes(model.state.scalar));
  }
  tasks.kernel("guess pressure", SetToZero{}, computes(model.stage_pressure));
}

}  // namespace selvage::components::flow
