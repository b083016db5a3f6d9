// What the input says about the method and the materials.
#pragma once

#include <selvage/components/ice.hpp>
#include <selvage/solver.hpp>

#include "ice/equations_of_state.hpp"

namespace selvage::components::fluids {

inline constexpr int most_materials = 16;

/// A <geom_object> of a fluid.
struct Object {
  Shape shape;
  Int3 resolution;
  Vec3 velocity;
  double temperature;
  double density;
  std::optional<double> fraction;
};

/// Changes a cell's first state, given its position.
using CustomStart = std::function<void(const Grid& grid, Vec3 position, State& state)>;

/// A box of higher viscosity.
struct Sponge {
  Vec3 lower;
  Vec3 upper;
  double viscosity;
};

struct Sutherland {
  double factor;
  double temperature;
};

/// What a material has besides what models see.
struct Properties {
  EquationOfState law;
  double gamma = 1;
  double viscosity = 0;
  double conductivity = 0;
  double least_density = 1e-12;
  bool does_work = false;
  double heating = 0;  ///< Per mass and time.
  std::optional<Sutherland> sutherland = std::nullopt;
  std::vector<Sponge> sponges = {};
  std::vector<Object> objects = {};

  bool is_viscous() const { return viscosity > 0 || sutherland || !sponges.empty(); }
};

/// A solid that `mpmice` adds to the mixture.
struct SolidInCells {
  std::string name;
  double density;
  double specific_heat;
  EquationOfState law;
  std::vector<std::string> histories;
};

/// The rates at which pairs of materials exchange momentum or heat.
struct Exchange {
  std::vector<double> rates;  ///< A square matrix, by rows.
  bool follows_masses = false;
};

struct Implicit {
  Convergence convergence;
  double tolerance;
  int most_passes;
  int passes_before_redo;
};

struct Lodi {
  int material;
  double far_pressure;
  double sigma;
  double scale;
  bool has_targets;  ///< For an inflow: the next two.
  Vec3 far_velocity;
  double far_density;
};

struct Threshold {
  std::string name;
  int material;
  double value;
};

struct Settings {
  Settings(const Input& input, const Models& registry, ShapeReader& shapes,
           const std::vector<SolidInCells>& given_solids);

  int count() const { return static_cast<int>(mixture.materials.size()); }
  std::span<const Material> fluids() const { return std::span(mixture.materials).subspan(solids); }
  const Properties& of(const Material& material) const { return properties[material.number]; }
  /// One fluid then fills every cell.
  bool is_alone() const { return count() == 1 && !mixture.has_gains; }
  RedoRule redo_rule() const { return {.factor = solids > 0 ? 0.5 : 0.75}; }
  /// One field of each material.
  template <class Function>
  auto each(const Function& field_of) const {
    std::vector<std::invoke_result_t<Function, const Material&>> fields;
    fields.reserve(count());
    for (const Material& material : mixture.materials)
      fields.push_back(std::invoke(field_of, material));
    return fields;
  }

  Input root;
  Mixture mixture;
  std::vector<Properties> properties;  ///< By material.
  std::vector<std::unique_ptr<Model>> models;
  int solids;
  bool has_rigid_solids = false;
  bool checks_solid_temperatures = true;

  double cfl = 0;
  bool is_second_order = false;
  bool has_compatible_fluxes = true;
  bool clamps_volume = false;
  int most_equilibration_passes = 100;
  bool sums_outflows = false;  ///< For the step size: Uintah's conservative scheme.
  double sound_knob = 1;
  double diffusion_knob = 1;
  std::optional<Implicit> implicit;
  std::optional<double> smagorinsky;
  std::optional<Lodi> lodi;
  std::vector<CustomStart> custom_starts;

  Vec3 gravity{};
  Vec3 fixed_gradient{};
  bool is_hydrostatic = false;  ///< The pressure at the start and at the sides follows gravity.
  int surrounding = -1;         ///< The fluid whose weight gives that.
  double heating_starts = 0;
  double heating_ends = 0;
  Exchange momentum_exchange;
  Exchange heat_exchange;

  bool corrects_fluxes = true;
  bool interpolates_linearly = true;
  std::vector<Threshold> thresholds;
};

/// The parts of that constructor.
void read_materials(Settings& settings, const std::vector<SolidInCells>& solids);
std::vector<CustomStart> read_custom_starts(const Input& block);

}  // namespace selvage::components::fluids
