// All that moves, adds or removes whole particles, and its part in the run's balances.
#include <numbers>

#include "arches/balances.hpp"
#include "arches/coal/classes.hpp"
#include "arches/walls/deposition.hpp"

namespace selvage::components::fire::coal {
namespace {

using Fields = PerMaterial<In<double>>;

/// How one equation takes part.
struct Cargo {
  Limiter limiter;
  bool is_upwind = true;
  double convection = 0;  ///< These three are how often it takes each.
  double births = 0;
  double deposits = 0;
  double nominal = 0;  ///< Scaled.
  int inflow = -1;     ///< These two are places in lists, or -1.
  int diffusion = -1;
  double mass = 0;  ///< These two are of a transported value of 1.
  double energy = 0;
};

struct Carrier {
  Cargo cargo[most_equations];
  Vec3 inverse_spacing{};
  Int3 velocities{-1, -1, -1};  ///< Their equations, if they have any.
  Vec3 velocity_scales{};
  double least_weight = 0;

  /// At a side it is the ratio of the conditions.
  SELVAGE_FUNCTION double speed(const Fields& scaled, const In<Vec3>& velocity, Openings open,
                                const Int3& p, int axis, int sign) const {
    if (!open.has_open_face(axis, sign)) return 0;
    const Int3 other = p + sign * unit(axis);
    const int own = velocities[axis];
    if (own < 0 || !open.is_at_side(axis, sign))
      return 0.5 * (velocity.component(p, axis) + velocity.component(other, axis));
    const double weight = scaled(p, 0) + scaled(other, 0);
    const double momentum = scaled(p, own) + scaled(other, own);
    return 0.5 * weight > least_weight ? velocity_scales[axis] * momentum / weight : 0;
  }

  /// What a particle that appears or vanishes has of an equation.
  SELVAGE_FUNCTION double share(int equation, double value, double weight) const {
    if (equation == 0) return 1;
    return weight > least_weight ? value / weight : cargo[equation].nominal;
  }
};

/// The flow of a class through the six faces of a cell.
struct Passage {
  double speeds[6] = {};
  double from_own = 0;  ///< These are the factors of upwind convection.
  double from_next[6] = {};

  SELVAGE_FUNCTION Passage(const Carrier& carrier, const Fields& scaled, const In<Vec3>& velocity,
                           Openings open, const Int3& p) {
    SELVAGE_UNROLL
    for (int face = 0; face < 6; ++face) {
      const int sign = 2 * (face % 2) - 1;
      speeds[face] = carrier.speed(scaled, velocity, open, p, face / 2, sign);
      const double inflow = -sign * speeds[face] * carrier.inverse_spacing[face / 2];
      from_next[face] = open.is_at_side(face / 2, sign) ? 0.5 * inflow : math::max(inflow, 0);
      from_own += inflow - from_next[face];
    }
  }

  SELVAGE_FUNCTION double upwind(const In<double>& field, const Int3& p) const {
    double rate = from_own * field[p];
    SELVAGE_UNROLL
    for (int face = 0; face < 6; ++face)
      rate += from_next[face] * field[p + (2 * (face % 2) - 1) * unit(face / 2)];
    return rate;
  }

  SELVAGE_FUNCTION double limited(const In<double>& field, const Int3& p, Openings open,
                                  const Limiter& limiter, const Vec3& inverse_spacing) const {
    double rate = 0;
    SELVAGE_UNROLL
    for (int face = 0; face < 6; ++face) {
      const int sign = 2 * (face % 2) - 1;
      // Particles take the boundary's value on every kind of side, as `upwind` and `speed` do.
      const double value = open.is_at_side(face / 2, sign)
                               ? 0.5 * (field[p] + field[p + sign * unit(face / 2)])
                               : limiter.on_face(field, p, open, face / 2, sign, speeds[face]);
      rate -= sign * speeds[face] * inverse_spacing[face / 2] * value;
    }
    return rate;
  }
};

struct Carry {
  static constexpr HeavyKernel on_gpu{};
  Carrier carrier;
  double kept_weight;
  double weight_scale;
  bool as_in_uintah;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, Fields scaled,
                                  In<Vec3> velocity, Fields inflows, Fields diffusion,
                                  Optional<In<double>> sticking, Optional<In<double>> density,
                                  Optional<In<double>> diameter, PerMaterial<Out<double>> carried,
                                  Out<double> births, Out<double> deposits,
                                  Out<double> next_weight) const {
    const Openings open{openings[p]};
    const Passage passage(carrier, scaled, velocity, open, p);
    const double weight = scaled(p, 0);
    double lost = 0;
    if (sticking && sticking[p] > 0) {
      const double d = diameter[p];
      lost = -sticking[p] / (std::numbers::pi / 6 * d * d * d * density[p] * weight_scale);
    }
    double born = 0;
    for (int k = 0; k < scaled.size(); ++k) {
      const Cargo& cargo = carrier.cargo[k];
      const In<double> field = scaled[k];
      double rate = cargo.convection *
                    (cargo.is_upwind
                         ? passage.upwind(field, p)
                         : passage.limited(field, p, open, cargo.limiter, carrier.inverse_spacing));
      if (cargo.inflow >= 0) rate += inflows(p, cargo.inflow);
      if (cargo.diffusion >= 0) rate += diffusion(p, cargo.diffusion);
      if (k == 0 && open.is_open()) {
        born = math::max((kept_weight - weight) / p.dt() - rate - lost, 0);
        const double next = weight + p.dt() * (rate + cargo.births * born + cargo.deposits * lost);
        next_weight[p] = as_in_uintah ? math::max(weight + p.dt() * rate, 1e-15) : next;
      }
      const double change = cargo.births * born + cargo.deposits * lost;
      carried(p, k) = change == 0 ? rate : rate + change * carrier.share(k, field[p], weight);
    }
    if (!open.is_open()) next_weight[p] = 0;
    births[p] = born;
    deposits[p] = lost;
  }
};

/// Nothing diffuses through the sides.
struct DiffuseParticles {
  static constexpr HeavyKernel on_gpu{};
  Vec3 inverse_spacing;
  double diffusivity;
  double prandtl;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> density,
                                  In<double> eddy, In<double> field, Out<double> rate) const {
    const Openings open{openings[p]};
    double sum = 0;
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      const int sign = 2 * (face % 2) - 1;
      if (!open.has_open_face(axis, sign) || open.is_at_side(axis, sign)) continue;
      const Int3 other = p + sign * unit(axis);
      const double mixing = (eddy[p] + eddy[other]) / ((density[p] + density[other]) * prandtl);
      sum +=
          (diffusivity + mixing) * flow::square(inverse_spacing[axis]) * (field[other] - field[p]);
    }
    rate[p] = sum;
  }
};

struct CountCarried {
  static constexpr HeavyKernel on_gpu{};
  Carrier carrier;
  double weight;  ///< Of the stage, times the volume of a cell.

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, Fields scaled,
                                  In<Vec3> velocity, Fields inflows, In<double> births,
                                  In<double> deposits, Vec3& mass, Vec3& energy) const {
    const Openings open{openings[p]};
    const bool is_at_side = (open.bits >> Openings::side_bit(0, -1)) != 0;
    if (!is_at_side && inflows.size() == 0 && births[p] == 0 && deposits[p] == 0) return;
    for (int k = 0; k < scaled.size(); ++k) {
      const Cargo& cargo = carrier.cargo[k];
      if (cargo.mass == 0 && cargo.energy == 0) continue;
      const double share = carrier.share(k, scaled(p, k), scaled(p, 0));
      const Vec3 moved =
          cargo.convection * through_sides(p, open, scaled, velocity, k) +
          Vec3{cargo.inflow < 0 ? 0 : inflows(p, cargo.inflow),
               -cargo.deposits * deposits[p] * share, cargo.births * births[p] * share};
      mass += weight * p.dt() * cargo.mass * moved;
      energy += weight * p.dt() * cargo.energy * moved;
    }
  }

  SELVAGE_FUNCTION Vec3 through_sides(const Int3& p, Openings open, const Fields& scaled,
                                      const In<Vec3>& velocity, int equation) const {
    Vec3 moved{};
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      const int sign = 2 * (face % 2) - 1;
      if (!open.is_at_side(axis, sign)) continue;
      const double inflow = -sign * carrier.speed(scaled, velocity, open, p, axis, sign) *
                            carrier.inverse_spacing[axis];
      const double value = 0.5 * (scaled(p, equation) + scaled(p + sign * unit(axis), equation));
      moved[0] += math::max(inflow, 0) * value;
      moved[1] += math::max(-inflow, 0) * value;
    }
    return moved;
  }
};

struct CountParticles {
  static constexpr HeavyKernel on_gpu{};
  Carrier carrier;
  double volume;

  KOKKOS_FUNCTION void operator()(Point p, Fields scaled, double& mass, double& energy) const {
    mass = energy = 0;
    for (int k = 0; k < scaled.size(); ++k) {
      mass += volume * carrier.cargo[k].mass * scaled(p, k);
      energy += volume * carrier.cargo[k].energy * scaled(p, k);
    }
  }
};

int index_of_role(const Classes& classes, const std::string& name) {
  return classes.index(find_role(classes.block, name).value_or(""));
}

/// Only coal has a mass that the gas can get.
bool is_in_balances(const Classes& classes, const Setup& setup) {
  return setup.block.find_child("ParticleProperties") && index_of_role(classes, "raw_coal") > 0;
}

void weigh(Carrier& carrier, const Classes& classes, int n) {
  carrier.cargo[0].mass = Coal(classes.block).ash_mass(n) * classes.equations[0].scales[n];
  for (const char* name : {"raw_coal", "char"}) {
    if (const int k = index_of_role(classes, name); k > 0)
      carrier.cargo[k].mass = classes.unit(classes.equations[k], n);
  }
  if (const int k = index_of_role(classes, "enthalpy"); k > 0)
    carrier.cargo[k].energy = classes.unit(classes.equations[k], n);
}

Carrier carrier_of(const Stage& stage, const Classes& classes, int n) {
  Carrier carrier;
  carrier.inverse_spacing = inverse_spacing(stage.tasks.grid());
  carrier.least_weight = classes.least_weight;
  for (int k = 0; k < std::ssize(classes.equations); ++k) {
    const ClassEquation& equation = classes.equations[k];
    const Limiter& limiter = equation.limiter;
    const double births = equation.births ? 1 : 0;
    const double both = births + (equation.deposits ? 1 : 0);
    carrier.cargo[k] = {limiter,
                        limiter.steepest == 0,
                        equation.is_convected ? 1.0 : 0.0,
                        births,
                        classes.as_in_uintah ? both : std::min(both, 1.0),
                        equation.nominal[n] / equation.scales[n]};
  }
  int axis = 0;
  for (const char* name : {"uvel", "vvel", "wvel"}) {
    const int k = carrier.velocities[axis] = index_of_role(classes, name);
    carrier.velocity_scales[axis++] = k < 0 ? 1 : classes.equations[k].scales[n];
  }
  if (is_in_balances(classes, stage.setup)) weigh(carrier, classes, n);
  return carrier;
}

std::vector<std::string> transported_labels(const Classes& classes, int n) {
  std::vector<std::string> labels;
  labels.reserve(classes.equations.size());
  for (const ClassEquation& equation : classes.equations)
    labels.push_back(transported(equation.label, n));
  return labels;
}

std::string diffuse(Stage& stage, const ClassEquation& equation, const std::string& label) {
  const Halo faces = halo::faces(1);
  std::string result = ".diffusion of " + label;
  stage.tasks.kernel(
      "diffuse particles",
      DiffuseParticles{inverse_spacing(stage.tasks.grid()), equation.diffusivity, equation.prandtl},
      reads(openings()), stage.read(label::density, faces),
      stage.read(label::eddy_viscosity, faces), stage.read(label, faces),
      computes(stage.renew(result)));
  return result;
}

}  // namespace

void carry(const Classes& classes, const ClassFields& fields) {
  Stage& stage = fields.stage;
  const int n = fields.n;
  Carrier carrier = carrier_of(stage, classes, n);
  const std::vector<std::string> labels = transported_labels(classes, n);
  std::vector<std::string> inflows;
  std::vector<std::string> diffusion;
  std::vector<CellField<double>> carried;
  int reach = 1;
  for (int k = 0; k < std::ssize(labels); ++k) {
    const ClassEquation& equation = classes.equations[k];
    Cargo& cargo = carrier.cargo[k];
    if (!cargo.is_upwind) reach = 2;
    if (stage.setup.provides(inflow_of(labels[k]))) {
      cargo.inflow = static_cast<int>(inflows.size());
      inflows.push_back(inflow_of(labels[k]));
    }
    if (equation.diffuses) {
      cargo.diffusion = static_cast<int>(diffusion.size());
      diffusion.push_back(diffuse(stage, equation, labels[k]));
    }
    carried.push_back(stage.renew(of_class(own::carried(equation.label), n)));
  }
  const auto if_deposits = [&](const char* name) {
    return only_if(classes.has_deposits,
                   fields.value(find_role(classes.block, name).value_or(".none")));
  };
  const auto renew = [&](const std::string& label) {
    return computes(stage.renew(of_class(label, n)));
  };
  const auto velocity = fields.value<Vec3>(own::velocity, halo::faces(1));
  stage.tasks.kernel(
      "carry particles",
      Carry{carrier, classes.kept_weight, classes.equations[0].scales[n], classes.as_in_uintah},
      reads(openings()), stage.read_all(labels, halo::faces(reach)), velocity,
      stage.read_all(inflows), stage.read_all(diffusion),
      only_if(classes.has_deposits, stage.read(label::sticking(n))), if_deposits("density"),
      if_deposits("size"), computes(carried), renew(own::births), renew(own::deposits),
      renew(own::next_weight));
  if (!is_in_balances(classes, stage.setup)) return;
  stage.tasks.kernel("balance",
                     CountCarried{carrier, stage.scheme().weight * cell_volume(stage.tasks.grid())},
                     reads(openings()), stage.read_all(labels, halo::faces(1)), velocity,
                     stage.read_all(inflows), fields.value(own::births),
                     fields.value(own::deposits), computes(Balance(stage, Balance::mass).moved),
                     computes(Balance(stage, Balance::energy).moved));
}

void count_content(Stage& stage, const Classes& classes) {
  if (!is_in_balances(classes, stage.setup)) return;
  for (int n = 0; n < classes.count; ++n) {
    stage.tasks.kernel(
        "balance", CountParticles{carrier_of(stage, classes, n), cell_volume(stage.tasks.grid())},
        stage.read_all(transported_labels(classes, n)),
        computes(Balance(stage, Balance::mass).content),
        computes(Balance(stage, Balance::energy).content));
  }
}

}  // namespace selvage::components::fire::coal
