// The parts of a step.
#pragma once

#include "arches/stage.hpp"
#include "flow/cell_size.hpp"

namespace selvage::components::fire {

using Velocity = flow::StaggeredIn<flow::LowFaces>;

/// The mean of a density on the low face of a cell.
SELVAGE_FUNCTION double on_face(const In<double>& density, const Int3& cell, int axis) {
  return 0.5 * (density[cell] + density[cell - unit(axis)]);
}
SELVAGE_FUNCTION double mass_flux(const In<double>& density, const In<Vec3>& velocity,
                                  const Int3& cell, int axis) {
  return on_face(density, cell, axis) * velocity.component(cell, axis);
}
/// Of mass from a cell, for each volume.
SELVAGE_FUNCTION double outflow(const In<double>& density, const In<Vec3>& velocity,
                                const Int3& cell, const Vec3& inverse_spacing) {
  double sum = 0;
  SELVAGE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    sum += (mass_flux(density, velocity, cell + unit(axis), axis) -
            mass_flux(density, velocity, cell, axis)) *
           inverse_spacing[axis];
  }
  return sum;
}

/// What reaches the faces of a cell.
inline constexpr Halo to_high_faces{{}, {1, 1, 1}, false};
inline constexpr Halo to_low_faces{{1, 1, 1}, {}, false};
/// What reaches the low faces of the 27 cells around a cell.
inline constexpr Halo around_faces{{2, 2, 2}, {1, 1, 1}, true};

/// The weight of a neighbour in the test filter.
constexpr double filter_weight(Int3 offset) {
  return (offset[0] == 0 ? 0.5 : 0.25) * (offset[1] == 0 ? 0.5 : 0.25) *
         (offset[2] == 0 ? 0.5 : 0.25);
}
/// One of the 27 cells around a cell.
constexpr Int3 nth_neighbour(int n) { return {n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1}; }

/// The sum of the newest versions of some sources, as an `Optional`.
class SourceSum {
 public:
  SourceSum(Stage& stage, const std::vector<WeightedSource>& sources);
  auto read() const { return only_if(is_present_, sum_.read()); }

 private:
  bool is_present_;
  Version<> sum_;
};

/// The velocity whose `mass_flux` is the true one. See face_density.hpp.
inline std::string carrier_label(const Setup& setup) {
  return setup.density_limiter ? ".carrier" : label::velocity;
}

/// What a Runge-Kutta stage starts from.
struct StageStart {
  explicit StageStart(const Stage& stage)
      : density(stage.newest(label::density)),
        velocity(stage.newest<Vec3>(label::velocity)),
        carrier(stage.newest<Vec3>(carrier_label(stage.setup))),
        eddy_viscosity(stage.newest(label::eddy_viscosity)) {}

  Version<> density;
  Version<Vec3> velocity;
  Version<Vec3> carrier;
  Version<> eddy_viscosity;
};

// properties.cpp
void look_up_properties(Stage& stage);
/// The fields that only an output may want, and the check that the state lies within the table.
void finish_properties(Stage& stage);
void set_from_table(Stage& stage, const std::string& column, const CellField<double>& field);
/// The most by which a cell's enthalpy lies beyond the heat losses of the table.
inline Max<> enthalpy_beyond_table() { return Max<>("enthalpy_beyond_table"); }
std::unique_ptr<Model> heat_loss(const Input& block, Setup& setup);

// wall_temperatures.cpp
/// Gives the newest temperature that of each intrusion.
void heat_intrusions(Stage& stage);
void set_radiation_temperature(Stage& stage);
/// Sets the extra cells of a field to the values of the input's conditions for a label.
void set_extra_cells(Stage& stage, const std::string& label, const CellField<double>& field);

// scalars.cpp
/// Computes a field from a profile, with 0 in the intrusions.
void start_field(Stage& stage, const Profile& profile, const CellField<double>& field);
void start_scalar(Stage& stage, const Scalar& scalar);
/// An Euler step, after which the gas has this `density`.
void transport(Stage& stage, const Scalar& scalar, const StageStart& start,
               const Version<>& density);
void blend_with_start(Stage& stage, const Scalar& scalar, const Version<>& density);

// momentum.cpp
/// The velocity without the pressure's gradient.
inline CellField<Vec3> predicted_velocity(const Stage& stage) {
  return {".predicted velocity " + std::to_string(stage.is_initial ? 0 : stage.number + 1),
          ExtraCells{1}};
}
CellField<Vec3> predict_velocity(Stage& stage, const StageStart& start);
void show_convection_scheme(Stage& stage);

// intrusion_inlets.cpp
/// The label of the source by which they bring a scalar. It exists if some inlet gives that a
/// value.
inline std::string inflow_of(const std::string& label) { return ".inflow of " + label; }
void add_intrusion_inlets(Setup& setup);
void add_inlet_momentum(Stage& stage, const StageStart& start, const CellField<Vec3>& predicted);

// side_velocities.cpp
/// On the faces of the sides.
void predict_on_sides(Stage& stage, const CellField<Vec3>& predicted);
/// Beyond them, from those.
void extend_velocity(Stage& stage, const CellField<Vec3>& velocity);
void find_centred_velocity(Stage& stage);

// projection.cpp
CellField<double> last_pressure(const Stage& stage);
void start_velocity(Stage& stage);
void project(Stage& stage, const CellField<Vec3>& predicted);

// turbulence.cpp
void find_eddy_viscosity(Stage& stage);

// measures.cpp
inline Min<> stable_step() { return Min<>("stable_step"); }
void propose_step(Stage& stage);
void declare_measures(Stage& stage);

// balances.cpp
void count_inflow(Stage& stage, const Scalar& scalar, const StageStart& start);
void count_mass(Stage& stage, const StageStart& gas, double weight);
void declare_balances(Stage& stage);

}  // namespace selvage::components::fire
