// The variables of the flow, and the parts of the component that declare tasks on them.
#pragma once

#include <selvage/solver.hpp>

#include "side_walls.hpp"
#include "stages.hpp"

namespace selvage::components::flow {

template <int A>
const auto& along(const FaceFields& fields) {
  return std::get<A>(std::tie(fields.x, fields.y, fields.z));
}

template <class Declare>
void for_each_axis(const Declare& declare) {
  declare(std::integral_constant<int, 0>{}, "u");
  declare(std::integral_constant<int, 1>{}, "v");
  declare(std::integral_constant<int, 2>{}, "w");
}

/// The fields after a stage. Those of the last stage have no suffix.
struct State {
  State(const Sides& sides, const Tasks& tasks, const std::string& suffix, double of_step)
      : fraction(of_step),
        velocity{{"u" + suffix, face_velocity_walls(sides, 0).at_stage(fraction)},
                 {"v" + suffix, face_velocity_walls(sides, 1).at_stage(fraction)},
                 {"w" + suffix, face_velocity_walls(sides, 2).at_stage(fraction)}},
        scalar("scalar" + suffix, scalar_walls(sides, tasks).at_stage(fraction)),
        eddy("eddy_viscosity" + suffix, walls::neumann(0).fixed()),
        divergence("divergence" + suffix, ExtraCells{0}) {}

  double fraction;  ///< Of the step, at which they hold.
  FaceFields velocity;
  CellField<double> scalar;
  CellField<double> eddy;
  CellField<double> divergence;
};

struct Stage {
  std::string number;
  Blend blend;
  State from;
  State to;
  double weight;  ///< Of its rates in the whole step.

  /// The first stage starts from the step before.
  template <class Field>
  auto input(const Field& field, Halo halo = {}) const {
    return number == "1" ? reads(old(field), halo) : reads(field, halo);
  }
  double from_fraction() const { return number == "1" ? 0 : from.fraction; }
};

struct Model {
  Model(const Settings& given, const Tasks& tasks)
      : settings(given),
        sides(given, tasks),
        state(sides, tasks, "", 1),
        centred_velocity("velocity", centred_velocity_walls(sides)),
        stage_pressure("stage_pressure", pressure_walls(sides)) {}

  const Settings& settings;
  Sides sides;
  State state;
  CellField<Vec3> centred_velocity;
  CellField<double> stage_pressure;
  CellField<double> pressure{"pressure", given_pressure_walls(sides)};
  Min<> stable_step{"stable_step"};
};

inline Equation poisson_equation(const CellField<double>& unknown, const Grid& grid) {
  Vec3 conductivity{};
  for (int axis = 0; axis < 3; ++axis) conductivity[axis] = grid.is_flat(axis) ? 0 : 1;
  return {unknown, conductivity};
}

/// For a result that needs no walls, and is not offered for saving.
inline FaceFields hidden_faces(const std::string& name) {
  return {
      {".u_" + name, ExtraCells{0}}, {".v_" + name, ExtraCells{0}}, {".w_" + name, ExtraCells{0}}};
}

// levels.cpp
/// Gives each coarse face under a finer level the mean of its fine faces.
void agree_between_levels(Tasks& tasks, const FaceFields& fields);
/// On a refined grid, adds what one stage lets through each face to the step's flux of the scalar.
void declare_scalar_flux(Tasks& tasks, const TransportScalar& transport, const Stage& stage);
void check_levels(const Tasks& tasks, const Model& model);
void declare_refinement(Refinement& refinement, const Model& model);

// start.cpp
void declare_start(Tasks& tasks, const Model& model);
bool starts_from_centred_velocity(const Tasks& tasks, const Model& model);

// step_size.cpp
void declare_stable_step(Tasks& tasks, const Model& model);
void declare_step_control(Tasks& tasks, const Model& model);

// measures.cpp
void declare_centred_velocity(Tasks& tasks, const Model& model);
void declare_measures(Tasks& tasks, const Model& model);
void declare_obstacle_force(Tasks& tasks, const Model& model);

}  // namespace selvage::components::flow
