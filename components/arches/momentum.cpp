// The velocity that convection, stresses, buoyancy and sources give, before the pressure acts.
#include "arches/flow.hpp"

namespace selvage::components::fire {
namespace {

/// What passes the two sides of a face's control volume along one axis, for each volume.
struct Passage {
  double low_mass;
  double high_mass;
  double low_viscosity;  ///< These two over the square of the spacing.
  double high_viscosity;
  double own_mass;    ///< At the face itself.
  double transposed;  ///< The gain by the transposed gradient's part of the stress.

  /// Whether the Reynolds number of a cell is above a limit.
  SELVAGE_FUNCTION bool low_is_fast(double limit) const {
    return std::abs(low_mass) > limit * low_viscosity;
  }
  SELVAGE_FUNCTION bool high_is_fast(double limit) const {
    return std::abs(high_mass) > limit * high_viscosity;
  }
};

struct Gas {
  In<double> density;
  In<Vec3> velocity;
  In<Vec3> carrier;
  In<double> eddy;
  double viscosity;
  Vec3 inverse_spacing;

  /// For the momentum along A, through the sides across B. No stress passes a wall here.
  template <int A, int B>
  SELVAGE_FUNCTION Passage passage(const Int3& p, Openings faces) const {
    constexpr Int3 a = unit(A);
    constexpr Int3 b = unit(B);
    const auto flux = [&](const Int3& cell) { return mass_flux(density, carrier, cell, B); };
    const auto beside = [&](const Int3& cell) { return eddy[cell] + eddy[cell - a]; };
    const auto turning = [&](const Int3& cell) {
      return (velocity.component(cell, B) - velocity.component(cell - a, B)) * inverse_spacing[A];
    };
    const double low_flux = 0.5 * (flux(p) + flux(p - a));
    const double high_flux = 0.5 * (flux(p + b) + flux(p + b - a));
    const double low_stress =
        viscosity + (A == B ? eddy[p - a] : 0.25 * (beside(p) + beside(p - b)));
    const double high_stress = viscosity + (A == B ? eddy[p] : 0.25 * (beside(p) + beside(p + b)));
    const double step = inverse_spacing[B];
    const double low_step = faces.is_open(-1 * b) ? step : 0;
    const double high_step = faces.is_open(b) ? step : 0;
    return {low_flux * low_step,
            high_flux * high_step,
            low_stress * low_step * step,
            high_stress * high_step * step,
            (A == B ? flux(p) : 0.5 * (low_flux + high_flux)) * step,
            (high_stress * turning(p + b) - low_stress * turning(p)) * step};
  }
};

template <bool IsCentral>
struct Predict {
  static constexpr HeavyKernel on_gpu{.registers = 128};
  Vec3 inverse_spacing;
  Vec3 gravity;
  double reference_density;
  double viscosity;
  flow::Blend blend;
  Momentum::Scheme scheme;
  double reynolds_limit;

  /// The weights of the differences to the two neighbours.
  SELVAGE_FUNCTION Vec<double, 2> convection(const Passage& way, bool is_beside_wall) const {
    const Vec<double, 2> central{0.5 * way.low_mass, -0.5 * way.high_mass};
    if constexpr (IsCentral) return central;
    const bool low_is_fast = way.low_is_fast(reynolds_limit);
    const bool high_is_fast = way.high_is_fast(reynolds_limit);
    const bool by_side = scheme == Momentum::Scheme::hybrid;
    const bool both =
        (low_is_fast || high_is_fast) && (scheme == Momentum::Scheme::upwind || is_beside_wall);
    const double low = math::max(by_side ? way.low_mass : way.own_mass, 0);
    const double high = math::max(by_side ? -way.high_mass : -way.own_mass, 0);
    const bool low_is_upwind = by_side ? low_is_fast : both;
    const bool high_is_upwind = by_side ? high_is_fast : both;
    return {low_is_upwind ? low : central[0], high_is_upwind ? high : central[1]};
  }

  /// The gain of momentum along A through the sides across B.
  template <int A, int B>
  SELVAGE_FUNCTION double gain(const Gas& gas, const Int3& p, Openings faces,
                               bool is_beside_wall) const {
    constexpr Int3 b = unit(B);
    const Passage way = gas.passage<A, B>(p, faces);
    const Vec<double, 2> carried = convection(way, is_beside_wall);
    const auto along = [&](const Int3& cell) { return gas.velocity.component(cell, A); };
    return (way.low_viscosity + carried[0]) * (along(p - b) - along(p)) +
           (way.high_viscosity + carried[1]) * (along(p + b) - along(p)) -
           along(p) * (way.high_mass - way.low_mass) + way.transposed;
  }

  template <int A>
  SELVAGE_FUNCTION double momentum(const Gas& gas, const Point& p, Openings faces) const {
    constexpr Int3 b = unit((A + 1) % 3);
    constexpr Int3 c = unit((A + 2) % 3);
    const bool is_beside_wall =
        !(faces.is_open(b) && faces.is_open(-1 * b) && faces.is_open(c) && faces.is_open(-1 * c));
    const double density = on_face(gas.density, p, A);
    const double rate =
        gain<A, 0>(gas, p, faces, is_beside_wall) + gain<A, 1>(gas, p, faces, is_beside_wall) +
        gain<A, 2>(gas, p, faces, is_beside_wall) + (density - reference_density) * gravity[A];
    return density * gas.velocity.component(p, A) + p.dt() * rate;
  }

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> density,
                                  In<Vec3> velocity, In<Vec3> carrier, In<double> eddy,
                                  In<double> first_density, In<Vec3> first_velocity,
                                  In<double> new_density, Out<Vec3> predicted) const {
    const Gas gas{density, velocity, carrier, eddy, viscosity, inverse_spacing};
    const auto predict = [&](auto axis) {
      constexpr int a = decltype(axis)::value;
      const Openings faces = Openings{openings[p]}.of_faces({openings[p - unit(a)]});
      const double blended =
          blend(mass_flux(first_density, first_velocity, p, a), momentum<a>(gas, p, faces));
      predicted[p][a] = faces.is_open() ? blended / on_face(new_density, p, a) : 0;
    };
    predict(std::integral_constant<int, 0>{});
    predict(std::integral_constant<int, 1>{});
    predict(std::integral_constant<int, 2>{});
  }
};

/// The share of the six sides of a face's control volume on which `hybrid` is central.
template <int A>
struct ShowScheme {
  static constexpr HeavyKernel on_gpu{};
  Vec3 inverse_spacing;
  double viscosity;
  double limit;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> density,
                                  In<Vec3> velocity, In<Vec3> carrier, In<double> eddy,
                                  Out<double> share) const {
    const Gas gas{density, velocity, carrier, eddy, viscosity, inverse_spacing};
    const Openings faces = Openings{openings[p]}.of_faces(Openings{openings[p - unit(A)]});
    const auto slow = [&](const Passage& way) {
      return (way.low_is_fast(limit) ? 0 : 1) + (way.high_is_fast(limit) ? 0 : 1);
    };
    const int count = slow(gas.passage<A, 0>(p, faces)) + slow(gas.passage<A, 1>(p, faces)) +
                      slow(gas.passage<A, 2>(p, faces));
    share[p] = faces.is_open() ? count / 6.0 : 0;
  }
};

template <int A>
void show_scheme(Stage& stage) {
  const Setup& setup = stage.setup;
  const CellField<double> share = stage.renew(std::string("conv_scheme_") + "xyz"[A]);
  if (setup.momentum.scheme != Momentum::Scheme::hybrid) {
    stage.tasks.kernel("show", Fill<double>{}, computes(share));
    return;
  }
  const Halo around = halo::all(1);
  stage.tasks.kernel("show",
                     ShowScheme<A>{inverse_spacing(stage.tasks.grid()), setup.viscosity,
                                   setup.momentum.reynolds_limit},
                     reads(openings(), to_low_faces), stage.read(label::density, around_faces),
                     stage.read<Vec3>(label::velocity, around),
                     stage.read<Vec3>(carrier_label(setup), around),
                     stage.read(label::eddy_viscosity, around), computes(share));
}

/// The friction of walls, with Smagorinsky's viscosity from the strain a little way off.
struct RubOnWalls {
  static constexpr HeavyKernel on_gpu{};
  Vec3 inverse_spacing;
  double viscosity;
  double length_squared;
  int standoff;
  double share;

  SELVAGE_FUNCTION double friction(const Int3& p, int axis, Openings faces,
                                   const In<std::int64_t>& openings, double density,
                                   const Optional<In<double>>& strain) const {
    double total = 0;
    for (int n = 0; n < 6; ++n) {
      const int across = n / 2;
      const Int3 step = (2 * (n % 2) - 1) * unit(across);
      if (across == axis || faces.is_open(step)) continue;
      Int3 cell = p;
      for (int away = 0; strain && away < standoff; ++away) {
        if (!Openings{openings[cell]}.of_faces({openings[cell - unit(axis)]}).is_open(-1 * step))
          break;
        cell = cell - step;
      }
      const double rate = strain ? 0.5 * (strain[cell] + strain[cell - unit(axis)]) : 0;
      total +=
          2 * (viscosity + length_squared * density * rate) * flow::square(inverse_spacing[across]);
    }
    return total;
  }

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> density,
                                  In<Vec3> velocity, Optional<In<double>> strain,
                                  In<double> new_density, InOut<Vec3> predicted) const {
    constexpr std::int64_t all_open = (1 << 27) - 1;
    const Openings open{openings[p]};
    if (!open.is_open() || (open.bits & all_open) == all_open) return;
    for (int axis = 0; axis < 3; ++axis) {
      const Openings faces = open.of_faces({openings[p - unit(axis)]});
      if (!faces.is_open()) continue;
      predicted[p][axis] -= share * p.dt() *
                            friction(p, axis, faces, openings, density[p], strain) *
                            velocity.component(p, axis) / on_face(new_density, p, axis);
    }
  }
};

struct AddForce {
  static constexpr HeavyKernel on_gpu{};
  double share;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<Vec3> force,
                                  In<double> new_density, InOut<Vec3> predicted) const {
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double mean = 0.5 * (force.component(p, axis) + force.component(p - unit(axis), axis));
      const double change = share * p.dt() * mean / on_face(new_density, p, axis);
      predicted[p][axis] += Openings{openings[p]}.has_open_face(axis, -1) ? change : 0;
    }
  }
};

}  // namespace

CellField<Vec3> predict_velocity(Stage& stage, const StageStart& start) {
  Tasks& tasks = stage.tasks;
  const Setup& setup = stage.setup;
  const Momentum& momentum = setup.momentum;
  const Vec3 inverse = inverse_spacing(tasks.grid());
  const flow::Blend blend = stage.scheme().blend;
  CellField<Vec3> predicted = predicted_velocity(stage);
  const auto new_density = stage.read(label::density, to_low_faces);
  const auto predict = [&]<bool IsCentral>() {
    tasks.kernel(
        "predict",
        Predict<IsCentral>{inverse, setup.gravity, setup.mixing.reference_density, setup.viscosity,
                           blend, momentum.scheme, momentum.reynolds_limit},
        reads(openings(), to_low_faces), start.density.read(around_faces),
        start.velocity.read(halo::all(1)), start.carrier.read(halo::all(1)),
        start.eddy_viscosity.read(halo::all(1)),
        reads(old(stage.lasting(label::density)), to_low_faces),
        reads(old(stage.lasting<Vec3>(label::velocity))), new_density, computes(predicted));
  };
  momentum.scheme == Momentum::Scheme::central ? predict.operator()<true>()
                                               : predict.operator()<false>();
  if (stage.domain.has_walls()) {
    const double length = momentum.wall_coefficient * std::cbrt(cell_volume(tasks.grid()));
    const Halo around = halo::all(momentum.standoff);
    tasks.kernel(
        "rub on walls",
        RubOnWalls{inverse, setup.viscosity, length * length, momentum.standoff, blend.share},
        reads(openings(), around), start.density.read(), start.velocity.read(),
        only_if(length > 0, stage.read(label::strain_rate, around)), new_density,
        modifies(predicted));
  }
  for (const std::string& source : momentum.sources) {
    tasks.kernel("add force", AddForce{blend.share}, reads(openings()),
                 stage.read<Vec3>(source, to_low_faces), new_density, modifies(predicted));
  }
  add_inlet_momentum(stage, start, predicted);
  predict_on_sides(stage, predicted);
  return predicted;
}

void show_convection_scheme(Stage& stage) {
  show_scheme<0>(stage);
  show_scheme<1>(stage);
  show_scheme<2>(stage);
}

}  // namespace selvage::components::fire
