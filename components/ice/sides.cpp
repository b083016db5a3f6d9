#include "ice/sides.hpp"

#include "ice/lodi.hpp"

namespace selvage::components::fluids {
namespace {

using Kind = Condition::Kind;
using Stage = Sides::Stage;

/// An extra cell's value, from that of the cell within and its own so far.
struct Rule {
  double inner = 0;
  double own = 1;
  double offset = 0;

  bool keeps() const { return inner == 0 && own == 1 && offset == 0; }
};
constexpr Rule copy_rule{1, 0, 0};

/// A formula's value is put in place beforehand. `is_normal` is for a vector's component along the
/// normal.
Rule rule_of(const Condition& condition, double spacing, int component = 0,
             bool is_normal = false) {
  switch (condition.kind) {
    case Kind::dirichlet:
      return condition.value.is_constant() ? Rule{0, 0, condition.value({}, 0, component)} : Rule{};
    case Kind::neumann:
      return {1, 0, -spacing * condition.value({}, 0, component)};
    case Kind::symmetry:
      return {is_normal ? -1.0 : 1.0, 0, 0};
    case Kind::free_slip:
      return {is_normal ? 0.0 : 1.0, 0, 0};
    default:
      return {};
  }
}

struct ExtendState {
  static constexpr HeavyKernel on_gpu{};
  static constexpr bool in_lanes = true;
  Int3 inwards;
  bool is_conserved;
  Rule rules[6] = {};

  template <class P>
  KOKKOS_FUNCTION void operator()(P p, InOut<State> state) const {
    using V = ValueAt<P>;
    const V within = state.component(p + inwards, at::density);
    const V before = state.component(p, at::density);
    const V density = rules[0].inner * within + rules[0].own * before + rules[0].offset;
    // These quotients are exactly 1 where the density is copied, and then so is the rest.
    const V of_inner = is_conserved ? density / within : V(1);
    const V of_own = is_conserved ? density / before : V(1);
    const V of_offset = is_conserved ? density : V(1);
    state.component(p, at::density) = density;
    SELVAGE_UNROLL
    for (int n = 1; n < 6; ++n) {
      state.component(p, n) = rules[n].inner * (of_inner * state.component(p + inwards, n)) +
                              rules[n].own * (of_own * state.component(p, n)) +
                              rules[n].offset * of_offset;
    }
  }
};

struct VolumeFromDensity {
  static constexpr HeavyKernel on_gpu{};
  bool is_conserved;
  KOKKOS_FUNCTION void operator()(Point p, In<double> fraction, InOut<State> state) const {
    state[p][at::volume] = fraction[p] / (is_conserved ? 1 : state[p][at::density]);
  }
};

struct ExtendScalar {
  static constexpr HeavyKernel on_gpu{};
  Int3 inwards;
  Rule rule;
  KOKKOS_FUNCTION void operator()(Point p, InOut<double> field) const {
    field[p] = rule.inner * field[p + inwards] + rule.own * field[p] + rule.offset;
  }
};

/// The weight of the surrounding fluid: from the origin of a given pressure, or over one cell.
struct AddWeight {
  static constexpr HeavyKernel on_gpu{};
  Int3 inwards;
  Vec3 gravity;
  Vec3 origin;
  bool is_given;

  KOKKOS_FUNCTION void operator()(Point p, In<State> fluid, InOut<double> pressure) const {
    const double density = 1 / fluid.component(p, at::volume);
    const Vec3 from = is_given ? origin : p.at(p + inwards).position();
    pressure[p] +=
        dot(gravity, p.position() - from) *
        (is_given ? density : 0.5 * (density + 1 / fluid.component(p + inwards, at::volume)));
  }
};

/// A formula on the wall, at this share of the step.
struct WallValue {
  WallValue(const Formula& given, int component, const Grid& grid, double share)
      : formula(given.component(component)),
        lower(grid.lower()),
        upper(grid.upper()),
        when(share) {}

  SELVAGE_FUNCTION double operator()(const Point& p) const {
    Vec3 on_wall = p.position();
    for (int axis = 0; axis < 3; ++axis)
      on_wall[axis] = std::fmin(std::fmax(on_wall[axis], lower[axis]), upper[axis]);
    return formula(on_wall, p.time() + when * p.dt());
  }

  Formula formula;
  Vec3 lower;
  Vec3 upper;
  double when;
};

struct PrescribeScalar {
  WallValue value;
  KOKKOS_FUNCTION void operator()(Point p, InOut<double> field) const { field[p] = value(p); }
};

struct PrescribeState {
  WallValue value;
  int place;
  bool is_conserved;

  KOKKOS_FUNCTION void operator()(Point p, InOut<State> field) const {
    State state = field[p];
    const double given = value(p);
    if (is_conserved && place == at::density) state *= given / state[at::density];
    state[place] = is_conserved && place != at::density ? given * state[at::density] : given;
    field[p] = state;
  }
};

bool has_formula(const Condition& condition) {
  return condition.kind == Kind::dirichlet && !condition.value.is_constant();
}

void apply_to_scalar(Tasks& tasks, const Zone& zone, const CellField<double>& field) {
  const Condition& condition = zone.conditions.front();
  const Where cells = on(region::within(zone.with_edges));
  const Rule rule = condition.kind == Kind::none
                        ? copy_rule
                        : rule_of(condition, tasks.grid().spacing[axis_of(zone.face)]);
  if (has_formula(condition))
    tasks.kernel("side formula", PrescribeScalar{{condition.value, 0, tasks.grid(), 1}}, cells,
                 modifies(field));
  if (!rule.keeps())
    tasks.kernel("side", ExtendScalar{-outward(zone.face), rule}, cells,
                 modifies(field, zone.inwards()));
}

/// The condition that a stage applies to a place of the state.
Condition condition_for(const Zone& zone, int place, Stage stage) {
  const int label = std::array{Sides::density,  Sides::velocity,    Sides::velocity,
                               Sides::velocity, Sides::temperature, Sides::volume}
                        .at(place);
  const Condition& given = zone.conditions[label];
  const bool is_mirror = given.kind == Kind::symmetry;
  if (stage == Stage::mirrored)
    return zone.conditions[Sides::velocity].kind == Kind::symmetry ? Condition{Kind::symmetry}
                                                                   : Condition{};
  if (stage == Stage::volume) return label == Sides::volume ? given : Condition{};
  if (stage == Stage::exchanged && label == Sides::density) return is_mirror ? given : Condition{};
  const bool lacks_fraction = stage == Stage::first || stage == Stage::renewed;
  if (given.kind == Kind::from_density && lacks_fraction) return {};
  return given;
}

void require_conditions(const Settings& settings, const Zone& zone,
                        const std::vector<std::string>& labels, std::size_t needed, int material) {
  const auto fail = [&](const std::string& before, const std::string& after, const char* remedy) {
    const bool names_material = settings.count() > 1 && labels.size() > 1;
    const Input grid = settings.root.child("Grid");
    grid.find_child("BoundaryConditions")
        .value_or(grid)
        .fail("face " + std::string(name_of(zone.face)) + before +
                  (names_material ? " for material " + std::to_string(material) : "") + after,
              remedy);
  };
  for (std::size_t n = 0; n < needed; ++n) {
    const Kind kind = zone.conditions[n].kind;
    if (kind == Kind::none) {
      const bool is_shared = settings.count() > 1 && labels.size() == 1;
      fail(" has no boundary condition labelled '" + labels[n] + "'",
           is_shared ? R"( with id="all" or id="0")" : "",
           R"(Add a <BCType>, or one with label="Symmetric" var="symmetry")");
    }
    if (kind == Kind::lodi &&
        (!settings.lodi || (labels.size() > 1 && settings.lodi->material != material)))
      fail(" is LODI", ", but no <LODI> says how", "Add one that names this material");
  }
}

}  // namespace

Sides::Sides(const Tasks& tasks, const Settings& settings)
    : settings_(settings), pressure_zones_(zones_of(tasks, {"Pressure"}, 0)) {
  for (const Zone& zone : pressure_zones_) require_conditions(settings, zone, {"Pressure"}, 1, 0);
  const std::vector<std::string> labels{"Density", "Velocity", "Temperature", "SpecificVol"};
  for (const Material& material : settings.mixture.materials) {
    for (Zone& zone : zones_.emplace_back(zones_of(tasks, labels, material.number))) {
      for (int label = 0; label < volume && material.is_solid; ++label) {
        if (zone.conditions[label].kind == Kind::none) zone.conditions[label].kind = Kind::neumann;
      }
      require_conditions(settings, zone, labels, volume, material.number);
    }
  }
}

void Sides::apply(Tasks& tasks, const Material& material, Stage stage,
                  const CellField<State>& state) const {
  const bool is_conserved = stage == Stage::conserved;
  const bool ends_step = is_conserved || stage == Stage::exchanged;
  const std::optional<IdealGas> gas = settings_.of(material).law.as_ideal_gas();
  const bool has_lapse = gas && !material.is_solid && (ends_step || stage == Stage::renewed);
  if (ends_step) {
    for (const Zone& zone : zones(material))
      extend_lodi_state(tasks, settings_, zone, is_conserved, state);
  }
  for (const Zone& zone : zones(material)) {
    const int axis = axis_of(zone.face);
    const double spacing = tasks.grid().spacing[axis];
    const Where cells = on(region::within(zone.with_edges));
    ExtendState extend{-outward(zone.face), is_conserved};
    for (int place = 0; place < 6; ++place) {
      const Condition condition = condition_for(zone, place, stage);
      const int component = std::array{0, 0, 1, 2, 0, 0}.at(place);
      extend.rules[place] = rule_of(condition, spacing, component, place == at::velocity + axis);
      if (!has_formula(condition)) continue;
      tasks.kernel("side formula",
                   PrescribeState{{condition.value, component, tasks.grid(), ends_step ? 1.0 : 0.0},
                                  place,
                                  is_conserved},
                   cells, modifies(state));
    }
    // This keeps the density of a gas at rest the same on both sides of the wall.
    if (has_lapse && zone.conditions[temperature].kind != Kind::lodi)
      extend.rules[at::temperature].offset +=
          settings_.gravity[axis] * outward(zone.face)[axis] * spacing / gas->gas_constant;
    if (!std::ranges::all_of(extend.rules, &Rule::keeps))
      tasks.kernel("side", extend, cells, modifies(state, zone.inwards()));
    if (condition_for(zone, at::volume, stage).kind == Kind::from_density)
      tasks.kernel("side volume", VolumeFromDensity{is_conserved}, cells,
                   reads(material.fraction()), modifies(state));
  }
}

void Sides::apply_to_pressure(Tasks& tasks, const CellField<double>& field) const {
  for (const Zone& zone : pressure_zones_) extend_lodi_pressure(tasks, settings_, zone, field);
  for (const Zone& zone : pressure_zones_) {
    apply_to_scalar(tasks, zone, field);
    const Kind kind = zone.conditions.front().kind;
    const bool is_given = kind == Kind::dirichlet;
    if (!settings_.is_hydrostatic || kind == Kind::lodi ||
        (!is_given && settings_.gravity[axis_of(zone.face)] == 0))
      continue;
    tasks.kernel(
        "side weight",
        AddWeight{-outward(zone.face), settings_.gravity, hydrostatic_origin(tasks), is_given},
        on(region::within(zone.with_edges)),
        reads(settings_.mixture.materials[settings_.surrounding].start(), zone.inwards()),
        modifies(field));
  }
}

void Sides::extend(Tasks& tasks, const Scalar& scalar, const CellField<double>& field) {
  tasks.kernel("side", Fill<double>{}, on(region::extra()), computes(field));
  for (const Zone& zone : zones_of(tasks, {scalar.name}, scalar.material))
    apply_to_scalar(tasks, zone, field);
}

void Sides::hold(Tasks& tasks, const Material& material, const Faces<>& faces, bool to_zero) const {
  for_each_axis([&](auto axis) {
    const auto& field = std::get<axis>(faces);
    for (const Zone& zone : zones(material)) {
      const Condition& condition = zone.conditions[velocity];
      if (axis_of(zone.face) != axis || condition.kind == Kind::neumann ||
          condition.kind == Kind::lodi)
        continue;
      std::vector<Box> boxes = zone.cells;
      for (Box& box : boxes) box = box.shifted(is_high(zone.face) ? Int3{} : unit(axis));
      const Where where = on(region::within(boxes));
      if (has_formula(condition) && !to_zero) {
        tasks.kernel("side formula", PrescribeScalar{{condition.value, axis, tasks.grid(), 0.5}},
                     where, modifies(field));
      } else {
        tasks.kernel("hold faces", Fill<double>{to_zero ? 0 : condition.value({}, 0, axis)}, where,
                     modifies(field));
      }
    }
  });
}

Walls Sides::correction_walls() const {
  Walls all = walls::neumann(0);
  for (const Zone& zone : pressure_zones_) {
    const Kind kind = zone.conditions.front().kind;
    if (kind != Kind::dirichlet && kind != Kind::lodi) continue;
    all = zone.part ? all.with(zone.face, zone.part, walls::constant(0))
                    : all.with(zone.face, walls::constant(0));
  }
  return all.fixed();
}

}  // namespace selvage::components::fluids
