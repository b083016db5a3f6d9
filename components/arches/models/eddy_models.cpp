// The models of <TurbulenceModels>. WALE and sigma are functions of the velocity's gradient that
// vanish in pure shear, and so need no damping at walls.
#include <numbers>

#include "arches/models/gas_models.hpp"

namespace selvage::components::fire {
namespace gas_models {
namespace {

struct Tensor {
  Vec3 rows[3];

  SELVAGE_FUNCTION Vec3 column(int n) const { return {rows[0][n], rows[1][n], rows[2][n]}; }
  SELVAGE_FUNCTION double trace() const { return rows[0][0] + rows[1][1] + rows[2][2]; }
  SELVAGE_FUNCTION double determinant() const { return dot(rows[0], cross(rows[1], rows[2])); }
  SELVAGE_FUNCTION double squared_norm() const {
    return dot(rows[0], rows[0]) + dot(rows[1], rows[1]) + dot(rows[2], rows[2]);
  }
  SELVAGE_FUNCTION Tensor transposed() const { return {{column(0), column(1), column(2)}}; }
  SELVAGE_FUNCTION Tensor symmetric() const {
    return {
        {0.5 * (rows[0] + column(0)), 0.5 * (rows[1] + column(1)), 0.5 * (rows[2] + column(2))}};
  }
  SELVAGE_FUNCTION double strain_rate() const { return std::sqrt(2 * symmetric().squared_norm()); }
  SELVAGE_FUNCTION Tensor traceless() const {
    Tensor rest = *this;
    SELVAGE_UNROLL
    for (int n = 0; n < 3; ++n) rest.rows[n][n] -= trace() / 3;
    return rest;
  }
  SELVAGE_FUNCTION Tensor times(const Tensor& other) const {
    Tensor product{};
    SELVAGE_UNROLL
    for (int n = 0; n < 9; ++n) product.rows[n / 3][n % 3] = dot(rows[n / 3], other.column(n % 3));
    return product;
  }
};

/// Nicoud and Ducros's.
SELVAGE_FUNCTION double wale_rate(const Tensor& gradient) {
  const double strain = gradient.symmetric().squared_norm();
  const double square = gradient.times(gradient).symmetric().traceless().squared_norm();
  const double root = std::sqrt(square);
  const double below = strain * strain * std::sqrt(strain) + square * std::sqrt(root);
  return below > 0 ? square * root / below : 0;
}

/// Nicoud, Baya Toda, Cabrit, Bose and Lee's, from the gradient's singular values.
SELVAGE_FUNCTION double sigma_rate(const Tensor& gradient) {
  const Tensor gram = gradient.transposed().times(gradient);
  const Tensor rest = gram.traceless();
  const double mean = gram.trace() / 3;
  const double radius = std::sqrt(rest.squared_norm() / 6);
  const double cube = radius * radius * radius;
  if (!(cube > 0)) return 0;
  const double angle = std::acos(math::min(math::max(0.5 * rest.determinant() / cube, -1), 1)) / 3;
  const double first = std::sqrt(mean + 2 * radius * math::cos(angle));
  const double second =
      std::sqrt(math::max(mean - 2 * radius * math::cos(std::numbers::pi / 3 + angle), 0));
  if (!(second > 0)) return 0;
  // The cubic's own third root would lose half its digits, and not vanish in a plane flow.
  const double third = math::min(std::abs(gradient.determinant()) / (first * second), second);
  return third * math::max(first - second, 0) * (second - third) / (first * first);
}

SELVAGE_FUNCTION Tensor gradient_of(const Int3& p, const Vec3& inverse, const In<Vec3>& faces,
                                    const In<Vec3>& centred) {
  Tensor gradient{};
  SELVAGE_UNROLL
  for (int n = 0; n < 9; ++n) {
    const int i = n / 3;
    const int j = n % 3;
    const double change =
        i == j ? faces.component(p + unit(i), i) - faces.component(p, i)
               : 0.5 * (centred.component(p + unit(j), i) - centred.component(p - unit(j), i));
    gradient.rows[i][j] = change * inverse[j];
  }
  return gradient;
}

struct FindGradientViscosity {
  static constexpr HeavyKernel on_gpu{};
  Vec3 inverse;
  double length;
  bool is_sigma;

  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> faces, In<Vec3> centred, In<double> density,
                                  Out<double> strain_rate, Out<double> eddy) const {
    const Tensor gradient = gradient_of(p, inverse, faces, centred);
    strain_rate[p] = gradient.strain_rate();
    eddy[p] =
        length * length * density[p] * (is_sigma ? sigma_rate(gradient) : wale_rate(gradient));
  }
};

/// As in NIST's FDS, the subgrid energy is that of what the test filter removes, and WALE takes
/// over beside walls and inlets.
struct FindDeardorffViscosity {
  static constexpr HeavyKernel on_gpu{.registers = 128};
  static constexpr double wale_coefficient = 0.6;
  Vec3 inverse;
  double width;
  double coefficient;

  SELVAGE_FUNCTION static bool is_beside_surface(const Int3& p, const In<std::int32_t>& type) {
    bool is_beside = false;
    SELVAGE_UNROLL
    for (int face = 0; face < 6; ++face) {
      const auto kind = static_cast<CellType>(type[p + (2 * (face % 2) - 1) * unit(face / 2)]);
      is_beside = is_beside || (kind != CellType::flow && !ZoneRule{kind}.is_outlet());
    }
    return is_beside;
  }

  /// The velocity has no gradient through an open side.
  SELVAGE_FUNCTION static double subgrid_energy(const Int3& p, Openings open,
                                                const In<Vec3>& centred) {
    const Vec3 own = centred[p];
    Vec3 removed{};
    SELVAGE_UNROLL
    for (int n = 0; n < 27; ++n) {
      Int3 offset = nth_neighbour(n);
      SELVAGE_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        offset[axis] = open.is_at_side(axis, offset[axis]) ? 0 : offset[axis];
      removed = removed + filter_weight(nth_neighbour(n)) * (own - centred[p + offset]);
    }
    return 0.5 * dot(removed, removed);
  }

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<std::int32_t> type,
                                  In<Vec3> faces, In<Vec3> centred, In<double> density,
                                  Out<double> strain_rate, Out<double> eddy) const {
    const Tensor gradient = gradient_of(p, inverse, faces, centred);
    strain_rate[p] = gradient.strain_rate();
    const double kinematic =
        is_beside_surface(p, type)
            ? flow::square(wale_coefficient * width) * wale_rate(gradient)
            : coefficient * width * std::sqrt(subgrid_energy(p, {openings[p]}, centred));
    eddy[p] = density[p] * kinematic;
  }
};

/// They tell Uintah's models the labels of the flow, which are fixed here.
void check_roles(const Input& list) {
  const std::map<std::string, std::string> own{
      {"uvelocity", "uVelocitySPBC"}, {"vvelocity", "vVelocitySPBC"},
      {"wvelocity", "wVelocitySPBC"}, {"ccuvelocity", "CCUVelocity"},
      {"ccvvelocity", "CCVVelocity"}, {"ccwvelocity", "CCWVelocity"},
      {"density", label::density},    {"total_viscosity", "viscosityCTS"},
      {"pressure", "pressurePS"},     {"temperature", label::temperature}};
  for (const Input& variable : list.children("var")) {
    const auto given = variable.get<std::string>("@label");
    const auto found = own.find(variable.get<std::string>("@role"));
    if (found == own.end()) {
      variable.notice("no model takes a field by this role");
    } else if (found->second != (given == "densityCP" ? label::density : given)) {
      variable.fail("the field with this role cannot be '" + given + "'",
                    "Use '" + found->second + "'");
    }
  }
}

}  // namespace
}  // namespace gas_models

void read_turbulence_models(const Input& arches, Setup& setup) {
  using Kind = Turbulence::Kind;
  if (const std::optional<Input> roles = arches.find_child("VarID"))
    gas_models::check_roles(*roles);
  const std::optional<Input> list = arches.find_child("TurbulenceModels");
  if (!list) return;
  Turbulence& turbulence = setup.turbulence;
  for (const Input& block : list->children("model")) {
    if (turbulence.kind != Kind::none)
      block.fail("there is another model of turbulence already", "Remove one");
    block.find<std::string>("@label");
    block.refuse("use_my_name_viscosity", "another label for the viscosity");
    const std::string type =
        supported(block, "@type",
                  {"wale", "sigma", "deardorff", "constant_smagorinsky", "dynamic_smagorinsky"});
    if (type == "dynamic_smagorinsky") {
      supported_type(block, "filter", {"three_points"});
      turbulence.kind = Kind::dynamic;
    } else if (type == "deardorff") {
      turbulence.kind = Kind::deardorff;
      turbulence.coefficient = block.non_negative<double>("Cs", 0.1);
    } else if (type == "constant_smagorinsky") {
      turbulence.kind = Kind::smagorinsky;
      turbulence.coefficient = block.non_negative<double>("Cs");
    } else {
      turbulence.kind = type == "wale" ? Kind::wale : Kind::sigma;
      turbulence.coefficient = block.non_negative<double>("Cs", type == "wale" ? 0.5 : 1.5);
    }
  }
}

void find_listed_viscosity(Stage& stage, double width) {
  const Turbulence& turbulence = stage.setup.turbulence;
  if (turbulence.kind == Turbulence::Kind::deardorff) {
    stage.tasks.kernel("eddy viscosity",
                       gas_models::FindDeardorffViscosity{inverse_spacing(stage.tasks.grid()),
                                                          width, turbulence.coefficient},
                       reads(openings()), reads(cell_types(), halo::faces(1)),
                       stage.read<Vec3>(label::velocity, to_high_faces),
                       stage.read<Vec3>(label::centred_velocity, halo::all(1)),
                       stage.read(label::density), computes(stage.renew(label::strain_rate)),
                       computes(stage.renew(label::eddy_viscosity)));
    return;
  }
  const gas_models::FindGradientViscosity kernel{inverse_spacing(stage.tasks.grid()),
                                                 turbulence.coefficient * width,
                                                 turbulence.kind == Turbulence::Kind::sigma};
  stage.tasks.kernel("eddy viscosity", kernel, stage.read<Vec3>(label::velocity, to_high_faces),
                     stage.read<Vec3>(label::centred_velocity, halo::faces(1)),
                     stage.read(label::density), computes(stage.renew(label::strain_rate)),
                     computes(stage.renew(label::eddy_viscosity)));
}

}  // namespace selvage::components::fire
