// The velocity on the sides and beyond them.
#include "arches/flow.hpp"

namespace selvage::components::fire {
namespace {

/// Runs on the cells that hold a side's faces: within a low side, and beyond a high one.
struct PredictOnSide {
  static constexpr HeavyKernel on_gpu{};
  int axis;
  int sign;
  bool closes_corners;
  flow::Blend blend;

  KOKKOS_FUNCTION void operator()(Point p, InTable<0> rules, In<std::int32_t> zone,
                                  In<std::int64_t> openings, Optional<In<Vec3>> first,
                                  Optional<In<Vec3>> latest, InOut<Vec3> predicted) const {
    const Int3 inner = sign > 0 ? p - unit(axis) : Int3(p);
    const ZoneRule rule = rule_of(rules, zone[inner + sign * unit(axis)]);
    const Openings open{openings[inner]};
    if (!open.is_open() || !rule.is_outlet()) {
      predicted[p][axis] = open.is_open() ? rule.velocity[axis] : 0;
      return;
    }
    if (!first) return;
    const double within = predicted[p - sign * unit(axis)][axis];
    if (rule.is_ambient) {
      // Gas that comes from rest has lost pressure by Bernoulli's law, half a cell from the centre.
      const double speed = (*latest).component(p, axis);
      const double slowed = speed + sign * p.dt() * speed * speed / p.spacing()[axis];
      predicted[p][axis] = sign * speed > 0 ? within : blend((*first).component(p, axis), slowed);
      return;
    }
    bool is_corner = false;
    for (int other = 0; other < 3; ++other)
      is_corner =
          is_corner || (other != axis && (open.is_at_side(other, -1) || open.is_at_side(other, 1)));
    // An outlet carries on an outflow, and a pressure side an inflow. Else the pressure alone
    // drives it.
    const double expected =
        (rule.type == CellType::outlet ? sign : -sign) * (*first).component(p, axis);
    const bool goes_on = expected > 1e-10 && !(closes_corners && is_corner);
    predicted[p][axis] = goes_on ? within : 0;
  }
};

/// Whether the gas keeps its velocity along a side. What comes from rest has none.
constexpr bool slips_along(const ZoneRule& rule, double outflow) {
  return rule.is_outlet() && (!rule.is_ambient || outflow >= 0);
}

struct Extend {
  static constexpr HeavyKernel on_gpu{};
  int axis;
  int sign;

  /// Along the side, on the low face of this cell across `along`.
  SELVAGE_FUNCTION double given(const ZoneRule& rule, const Point& p, int along) const {
    if (rule.type != CellType::swirl) return rule.velocity[along];
    const int other = 3 - axis - along;
    const Vec3 arm = p.position() - rule.centre;
    const double across = arm[other] - 0.5 * p.spacing()[other];
    const double radius = std::sqrt(across * across + arm[along] * arm[along]);
    const double turn = along == (axis + 1) % 3 ? sign : -sign;
    return radius > 0 ? turn * rule.swirl * rule.velocity[axis] * across / radius : 0;
  }

  KOKKOS_FUNCTION void operator()(Point p, InTable<0> rules, In<std::int32_t> zone,
                                  In<std::int32_t> type, InOut<Vec3> velocity) const {
    const ZoneRule rule = rule_of(rules, zone[p]);
    const Int3 inner = p - sign * unit(axis);
    const bool slips = slips_along(rule, sign * velocity[sign > 0 ? Int3(p) : inner][axis]);
    for (int along = 0; along < 3; ++along) {
      // At a concave edge, or beyond a high side, this face is one of the domain's.
      const bool is_outermost = along == axis && sign < 0;
      const auto before = static_cast<CellType>(type[is_outermost ? Int3(p) : p - unit(along)]);
      if (before == CellType::flow || before == CellType::intrusion) continue;
      const double within = velocity[inner][along];
      velocity[p][along] = along == axis || slips ? within : 2 * given(rule, p, along) - within;
    }
  }
};

struct Centre {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> faces, Out<Vec3> centred) const {
    const Velocity velocity{{faces}, {}};
    centred[p] = Vec3{velocity.centred<0>(p), velocity.centred<1>(p), velocity.centred<2>(p)};
  }
};

struct CentreBeyond {
  static constexpr HeavyKernel on_gpu{};
  int axis;
  int sign;

  KOKKOS_FUNCTION void operator()(Point p, InTable<0> rules, In<std::int32_t> zone, In<Vec3> faces,
                                  InOut<Vec3> centred) const {
    const ZoneRule rule = rule_of(rules, zone[p]);
    const bool slips =
        slips_along(rule, sign * faces.component(sign > 0 ? Int3(p) : p + unit(axis), axis));
    for (int along = 0; along < 3; ++along) {
      const Int3 upper = along == axis && sign > 0 ? Int3(p) : p + unit(along);
      double high = faces.component(upper, along);
      if (along != axis && zone[upper] < 0) {
        const double within = faces.component(upper - sign * unit(axis), along);
        high = slips ? within : 2 * rule.velocity[along] - within;
      }
      centred[p][along] = 0.5 * (faces.component(p, along) + high);
    }
  }
};

int sign_of(Face face) { return is_high(face) ? 1 : -1; }

/// One cell along the side, and into the domain.
Halo along_side(Face face) {
  Halo reach = halo::all(1);
  (is_high(face) ? reach.above : reach.below)[axis_of(face)] = 0;
  return reach;
}

}  // namespace

void predict_on_sides(Stage& stage, const CellField<Vec3>& predicted) {
  if (!stage.is_initial)
    stage.tasks.kernel("side", Fill<Vec3>{}, on(region::extra()), computes(predicted));
  const Version<Vec3> first{stage.lasting<Vec3>(label::velocity), !stage.is_initial};
  for (const Face face : stage.domain.faces()) {
    const int axis = axis_of(face);
    const Halo below{unit(axis), {}, false};
    stage.tasks.kernel(
        "side",
        PredictOnSide{axis, sign_of(face), stage.setup.closes_corners, stage.scheme().blend},
        is_high(face) ? stage.domain.beyond(face) : on(region::side(face)),
        reads(stage.domain.rules()), reads(zone_numbers(), below), reads(openings(), below),
        only_if(!stage.is_initial, first.read()),
        only_if(!stage.is_initial, stage.read<Vec3>(label::velocity)),
        modifies(predicted, halo::toward(opposite(face), 1)));
  }
}

void extend_velocity(Stage& stage, const CellField<Vec3>& velocity) {
  for (const Face face : stage.domain.faces()) {
    stage.tasks.kernel("side", Extend{axis_of(face), sign_of(face)}, stage.domain.beyond(face),
                       reads(stage.domain.rules()), reads(zone_numbers()),
                       reads(cell_types(), along_side(face)),
                       modifies(velocity, halo::toward(opposite(face), 1)));
  }
}

void find_centred_velocity(Stage& stage) {
  const CellField<Vec3> centred = stage.renew<Vec3>(label::centred_velocity, region::all());
  stage.tasks.kernel("centre", Centre{}, stage.read<Vec3>(label::velocity, to_high_faces),
                     computes(centred));
  stage.tasks.kernel("side", Fill<Vec3>{}, on(region::extra()), computes(centred));
  for (const Face face : stage.domain.faces()) {
    stage.tasks.kernel("side", CentreBeyond{axis_of(face), sign_of(face)},
                       stage.domain.beyond(face), reads(stage.domain.rules()),
                       reads(zone_numbers(), along_side(face)),
                       stage.read<Vec3>(label::velocity, along_side(face)), modifies(centred));
  }
}

}  // namespace selvage::components::fire
