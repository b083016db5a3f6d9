// The eddy viscosity: Smagorinsky's, with a constant or with the dynamic coefficient of Moin,
// Squires, Cabot and Lee (Phys. Fluids A 3 (1991), 2746-2757).
#include "arches/flow.hpp"
#include "arches/models/gas_models.hpp"

namespace selvage::components::fire {
namespace {

/// The axes of a symmetric tensor's component: the diagonal, and then xy, xz and yz.
constexpr int row_of(int n) { return n < 3 ? n : n / 5; }
constexpr int column_of(int n) { return n < 3 ? n : 2 - 3 / n; }

template <class V>
struct Symmetric {
  V parts[6];

  SELVAGE_FUNCTION V contracted(const Symmetric& other) const {
    V sum = 0;
    SELVAGE_UNROLL
    for (int n = 0; n < 6; ++n) sum += (n < 3 ? 1 : 2) * parts[n] * other.parts[n];
    return sum;
  }
  SELVAGE_FUNCTION V magnitude() const { return math::sqrt(2 * contracted(*this)); }
};

/// From a velocity's components on the low faces of a cell, and in its centre.
template <class P, class OnFace, class Centred>
SELVAGE_FUNCTION Symmetric<ValueAt<P>> strain_of(const P& p, const Vec3& inverse_spacing,
                                                 const OnFace& on_face, const Centred& centred) {
  const auto slope = [&](int component, int axis) {
    return (centred(p + unit(axis), component) - centred(p - unit(axis), component)) *
           inverse_spacing[axis];
  };
  Symmetric<ValueAt<P>> strain{};
  SELVAGE_UNROLL
  for (int n = 0; n < 3; ++n) {
    strain.parts[n] = (on_face(p + unit(n), n) - on_face(p + Int3{}, n)) * inverse_spacing[n];
    strain.parts[3 + n] =
        0.25 * (slope(row_of(3 + n), column_of(3 + n)) + slope(column_of(3 + n), row_of(3 + n)));
  }
  return strain;
}

template <class P>
SELVAGE_FUNCTION Symmetric<ValueAt<P>> strain_of(const P& p, const Vec3& inverse_spacing,
                                                 const In<Vec3>& faces, const In<Vec3>& centred) {
  return strain_of(
      p, inverse_spacing, [&](const auto& cell, int n) { return faces.component(cell, n); },
      [&](const auto& cell, int n) { return centred.component(cell, n); });
}

struct Smagorinsky {
  static constexpr HeavyKernel on_gpu{};
  Vec3 inverse_spacing;
  double length;

  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> faces, In<Vec3> centred, In<double> density,
                                  Out<double> rate, Out<double> eddy) const {
    const double magnitude = strain_of(p, inverse_spacing, faces, centred).magnitude();
    rate[p] = magnitude;
    eddy[p] = length * length * density[p] * magnitude;
  }
};

/// The density times the strain rate and the strain, and then the density.
using Stress = Vec<double, 7>;
/// The mass fluxes through the low faces, and then the density.
using Filtered = Vec<double, 4>;

struct FindStress {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  Vec3 inverse_spacing;

  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> faces, In<Vec3> centred, In<double> density,
                                  Out<double> rate, Out<Stress> stress) const {
    const Symmetric<double> strain = strain_of(p, inverse_spacing, faces, centred);
    const double magnitude = strain.magnitude();
    rate[p] = magnitude;
    SELVAGE_UNROLL
    for (int n = 0; n < 6; ++n) stress[p][n] = density[p] * magnitude * strain.parts[n];
    stress[p][6] = density[p];
  }
};

struct FilterFlow {
  static constexpr HeavyKernel on_gpu{.registers = 128};
  double reference_density;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<Vec3> velocity,
                                  In<double> density, Out<Filtered> filtered) const {
    const auto filter = [&](int axis) {
      const Openings faces = Openings{openings[p]}.of_faces({openings[p - unit(axis)]});
      double sum = 0;
      SELVAGE_UNROLL
      for (int n = 0; n < 27; ++n) {
        const double flux = mass_flux(density, velocity, p + nth_neighbour(n), axis);
        sum += filter_weight(nth_neighbour(n)) * (faces.has(n) ? flux : 0);
      }
      filtered[p][axis] = Openings{openings[p]}.is_at_side(axis, -1) ? 0 : sum;
    };
    filter(0);
    filter(1);
    filter(2);
    double mean = 0;
    SELVAGE_UNROLL
    for (int n = 0; n < 27; ++n)
      mean += filter_weight(nth_neighbour(n)) * density[p + nth_neighbour(n)];
    filtered[p][3] = mean < 1e-15 ? reference_density : mean;
  }
};

/// Lilly's products of Germano's two tensors: M_ij L_ij and M_ij M_ij.
struct Contract {
  static constexpr HeavyKernel on_gpu{.registers = 128};
  static constexpr bool in_lanes = true;
  static constexpr double width_ratio_squared = 6;
  Vec3 inverse_spacing;
  double width_squared;

  template <class P>
  KOKKOS_FUNCTION void operator()(P p, In<Stress> stress, In<Vec3> centred, In<Filtered> filtered,
                                  Out<Vec<double, 2>> products) const {
    using V = ValueAt<P>;
    V momentum[3] = {};
    Symmetric<V> leonard{};
    Symmetric<V> model{};
    for (int n = 0; n < 27; ++n) {
      const auto cell = p + nth_neighbour(n);
      const double weight = filter_weight(nth_neighbour(n));
      const V mass = weight * stress.component(cell, 6);
      const V speed[3] = {centred.component(cell, 0), centred.component(cell, 1),
                          centred.component(cell, 2)};
      const V flux[3] = {mass * speed[0], mass * speed[1], mass * speed[2]};
      SELVAGE_UNROLL
      for (int part = 0; part < 6; ++part) {
        if (part < 3) momentum[part] += flux[part];
        leonard.parts[part] += flux[row_of(part)] * speed[column_of(part)];
        model.parts[part] += weight * stress.component(cell, part);
      }
    }
    const auto on_face = [&](const auto& cell, int axis) {
      return 2 * filtered.component(cell, axis) /
             (filtered.component(cell, 3) + filtered.component(cell - unit(axis), 3));
    };
    const Symmetric<V> strain =
        strain_of(p, inverse_spacing, on_face, [&](const auto& cell, int axis) {
          return 0.5 * (on_face(cell, axis) + on_face(cell + unit(axis), axis));
        });
    const V density = filtered.component(p, 3);
    const V scale = width_ratio_squared * density * strain.magnitude();
    const V volume = 1 / density;
    SELVAGE_UNROLL
    for (int part = 0; part < 6; ++part) {
      leonard.parts[part] -= momentum[row_of(part)] * momentum[column_of(part)] * volume;
      model.parts[part] = 2 * width_squared * (model.parts[part] - scale * strain.parts[part]);
    }
    const auto is_gas = stress.component(p, 6) > 0;
    products.component(p, 0) = math::select(is_gas, model.contracted(leonard), 0);
    products.component(p, 1) = math::select(is_gas, model.contracted(model), 0);
  }
};

struct DynamicViscosity {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  double width_squared;

  KOKKOS_FUNCTION void operator()(Point p, In<Vec<double, 2>> products, In<double> rate,
                                  In<double> density, Out<double> eddy) const {
    double above = 0;
    double below = 0;
    SELVAGE_UNROLL
    for (int n = 0; n < 27; ++n) {
      above += filter_weight(nth_neighbour(n)) * products.component(p + nth_neighbour(n), 0);
      below += filter_weight(nth_neighbour(n)) * products.component(p + nth_neighbour(n), 1);
    }
    // Uintah's bounds.
    const double coefficient = below < 1e-10 || above < 1e-7 ? 0 : math::min(above / below, 10);
    eddy[p] = coefficient * width_squared * rate[p] * density[p];
  }
};

void find_dynamic_viscosity(Stage& stage, double width) {
  Tasks& tasks = stage.tasks;
  const Vec3 inverse = inverse_spacing(tasks.grid());
  const double reference = stage.setup.mixing.reference_density;
  const std::string number = std::to_string(stage.number);
  const Walls empty = walls::constant(0).fixed();
  const CellField<Stress> stress(".stress " + number, empty);
  const CellField<Filtered> filtered(".filtered flow " + number, ExtraCells{1});
  const CellField<Vec<double, 2>> products(".products " + number, empty);
  const CellField<double> rate = stage.renew(label::strain_rate);
  const Halo around = halo::all(1);
  tasks.kernel("stress", FindStress{inverse}, stage.read<Vec3>(label::velocity, to_high_faces),
               stage.read<Vec3>(label::centred_velocity, halo::faces(1)),
               stage.read(label::density), computes(rate), computes(stress));
  tasks.kernel("filter flow", FilterFlow{reference}, reads(openings(), to_low_faces),
               stage.read<Vec3>(label::velocity, around), stage.read(label::density, around_faces),
               computes(filtered));
  tasks.kernel("side", Fill<Filtered>{{0, 0, 0, reference > 0 ? reference : 1}},
               on(region::extra()), computes(filtered));
  tasks.kernel("contract", Contract{inverse, width * width}, reads(stress, around),
               stage.read<Vec3>(label::centred_velocity, around), reads(filtered, around),
               computes(products));
  tasks.kernel("eddy viscosity", DynamicViscosity{width * width}, reads(products, around),
               reads(rate), stage.read(label::density),
               computes(stage.renew(label::eddy_viscosity)));
}

}  // namespace

void find_eddy_viscosity(Stage& stage) {
  const Turbulence& turbulence = stage.setup.turbulence;
  const Grid& grid = stage.tasks.grid();
  const double width = std::cbrt(cell_volume(grid));
  if (turbulence.kind == Turbulence::Kind::wale || turbulence.kind == Turbulence::Kind::sigma ||
      turbulence.kind == Turbulence::Kind::deardorff) {
    find_listed_viscosity(stage, width);
    return;
  }
  if (turbulence.kind == Turbulence::Kind::dynamic) {
    find_dynamic_viscosity(stage, width);
    return;
  }
  const double length =
      turbulence.coefficient * std::max(turbulence.least_width, turbulence.cells_wide * width);
  stage.tasks.kernel("eddy viscosity", Smagorinsky{inverse_spacing(grid), length},
                     stage.read<Vec3>(label::velocity, to_high_faces),
                     stage.read<Vec3>(label::centred_velocity, halo::faces(1)),
                     stage.read(label::density), computes(stage.renew(label::strain_rate)),
                     computes(stage.renew(label::eddy_viscosity)));
}

}  // namespace selvage::components::fire
