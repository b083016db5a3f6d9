// What the input asks for.
#pragma once

#include <selvage/shapes.hpp>
#include <selvage/solver.hpp>

#include "arches/limiters.hpp"
#include "arches/model.hpp"
#include "arches/table.hpp"
#include "flow/staggered.hpp"

namespace selvage::components::fire {

struct WeightedSource {
  std::string label;
  double weight = 1;
};
/// So many may one equation have.
inline constexpr int most_sources = 12;

/// A value at the start, by cell.
using Profile = std::function<double(const Point&)>;

/// An <Eqn>: a scalar that the gas carries, for each unit of mass.
struct Scalar {
  Input block;
  std::string label;
  /// 0 before the table is read, 1 after it, and 2 after the stages are blended.
  int when = 1;
  bool is_convected = false;
  bool diffuses = false;
  Limiter limiter = {};
  Clipping clipping = {};
  double prandtl = 0;
  double diffusivity = 0;
  std::optional<std::string> diffusivity_label = {};
  std::vector<WeightedSource> sources = {};
  Profile start = {};
  std::optional<std::string> start_column = {};  ///< Of the table, in place of that.
  std::optional<double> ambient = {};  ///< Beyond an OpenBC: the start, if that is uniform.
};

struct Intrusion {
  Input block;
  Shape shape;
  bool is_inverted = false;
  double temperature = 0;

  bool contains(Vec3 position) const { return shape.contains(position) != is_inverted; }
};

struct Turbulence {
  enum class Kind : std::uint8_t { none, smagorinsky, dynamic, wale, sigma, deardorff };
  Kind kind = Kind::none;
  double coefficient = 0;  ///< The constant of a model. The next two are Smagorinsky's.
  double least_width = 0;
  double cells_wide = 1;
  bool in_every_stage = true;
};

struct Momentum {
  enum class Scheme : std::uint8_t { central, upwind, wall_upwind, hybrid };
  Scheme scheme = Scheme::upwind;
  double reynolds_limit = 2;    ///< Of a cell, above which the last three are upwind.
  double wall_coefficient = 0;  ///< Smagorinsky's, for the stress on walls.
  int standoff = 1;             ///< How many cells from the wall that takes the strain.
  std::vector<std::string> sources;
  std::array<Profile, 3> start;  ///< On the low faces of a cell.
};

/// What a field has beyond the sides.
enum class Beyond : std::uint8_t {
  zero_gradient,
  conditions,  ///< Ghosts, by the input's conditions for its label.
  extra_cells  ///< One layer, which tasks compute.
};

class Setup {
 public:
  explicit Setup(const Input& arches);

  /// For a model's constructor: it computes a field with this label.
  void provide(const std::string& label, Beyond beyond = Beyond::zero_gradient);
  /// Likewise: it reads one, which something must provide or the table must hold. `asker` gets the
  /// error otherwise. Returns the label.
  std::string use(const std::string& label, const Input& asker);
  /// The same for the label that a tag names.
  std::string use(const Input& element, const std::string& tag,
                  const std::optional<std::string>& fallback = std::nullopt);

  bool provides(const std::string& label) const { return provided_.contains(label); }
  Beyond beyond(const std::string& label) const;
  /// The scalar with this label, if there is one.
  Scalar* scalar(const std::string& label);

  Input block;
  ShapeReader shapes;
  Vec3 gravity{};
  double viscosity = 0;
  std::vector<flow::RungeKuttaStage> stages;
  Mixing mixing;
  std::vector<std::string> columns;  ///< Those of the table that models read, but the density.
  std::vector<Intrusion> intrusions;
  std::vector<Scalar> scalars;
  std::optional<std::string> enthalpy;  ///< The label of the scalar that it is.
  Turbulence turbulence;
  Momentum momentum;

  std::vector<WeightedSource> mass_sources;
  Convergence convergence;
  std::optional<Int3> reference_cell;  ///< Where the saved pressure is 0.
  bool has_three_densities = false;    ///< In the density's rate.
  bool filters_density_rate = false;
  /// With it the scheme is conservative, and a step closes this share of the gap to the table's
  /// density.
  std::optional<double> relaxation;
  std::optional<Limiter> density_limiter;  ///< Without one, a face has the mean density.
  bool redoes_negative_density = false;
  bool closes_corners = false;  ///< Outlets predict no flow along the domain's edges.
  double longest_step = 1;
  std::optional<double> most_energy;

  std::vector<std::unique_ptr<Source>> sources;
  std::vector<std::unique_ptr<Model>> models;

 private:
  void read_solver(const Input& solver);
  void schedule_sources();
  void check_labels();

  std::map<std::string, Beyond> provided_;
  std::vector<std::pair<std::string, Input>> used_;
};

// input/
Scalar read_scalar(const Input& block, Setup& setup);
std::vector<WeightedSource> read_sources(const Input& block, Setup& setup);
/// From an <initialization> of one of the kinds that all scalars have.
Profile read_profile(const Input& block, const std::string& kind, Setup& setup);
const std::vector<std::string>& profile_kinds();
/// The same from a block that may have such an <initialization>. Without one it is 0.
Profile read_start(const Input& block, Setup& setup);
/// The value between <step_start> and <step_end>, and else 0.
Profile read_step(const Input& block, double value);
Momentum read_momentum(const Input& block, Setup& setup);

}  // namespace selvage::components::fire
