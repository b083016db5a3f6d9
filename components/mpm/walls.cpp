#include "mpm/walls.hpp"

#include <selvage/boxes.hpp>

namespace selvage::components::solids {
namespace {

struct Hold {
  Vec3 held;
  KOKKOS_FUNCTION void operator()(Point node, InOut<Vec3> velocity) const {
    velocity[node] = Vec3{held[0], held[1], held[2]};
  }
};

/// Extra nodes take the value of the wall beside them.
template <class T>
struct HoldByFormula {
  Formula held;
  Vec3 lower;
  Vec3 upper;

  KOKKOS_FUNCTION void operator()(Point node, InOut<T> field) const {
    Vec3 on_wall = node.position();
    for (int axis = 0; axis < 3; ++axis)
      on_wall[axis] = std::fmin(std::fmax(on_wall[axis], lower[axis]), upper[axis]);
    if constexpr (std::is_same_v<T, double>) {
      field[node] = held(on_wall, node.time() + node.dt());
    } else {
      for (int n = 0; n < 3; ++n) field[node][n] = held(on_wall, node.time() + node.dt(), n);
    }
  }
};

/// With `inwards` zero it takes out the normal component, and otherwise it mirrors that node.
struct Mirror {
  int axis;
  Int3 inwards;
  KOKKOS_FUNCTION void operator()(Point node, InOut<Vec3> vector) const {
    const double sign = inwards == Int3{} ? 0 : -1;
    SELVAGE_UNROLL
    for (int n = 0; n < 3; ++n)
      vector[node][n] = vector[node + inwards][n] * (n == axis ? sign : 1);
  }
};

struct Extend {
  Int3 inwards;
  double drop;
  KOKKOS_FUNCTION void operator()(Point node, InOut<double> field) const {
    field[node] = field[node + inwards] - drop;
  }
};

/// The nodes on all walls of the domain that look this way, those with the extra nodes in their
/// planes, and the extra nodes beyond them.
auto nodes_towards(Face face, const std::vector<Box>& domain, int extra) {
  const int axis = axis_of(face);
  std::vector<Box> beyond;
  std::vector<Box> inside;
  for (const Box& cells : domain) {
    const int layer = is_high(face) ? cells.hi[axis] : cells.lo[axis] - 1;
    beyond.push_back(cells.sliced(axis, layer, layer + 1));
    inside.push_back(cells.grown({}, Int3::filled(1)));
  }
  std::vector<Box> own;
  std::vector<Box> wider;
  std::vector<Box> outer;
  for (const Box& cells : without(beyond, domain)) {
    const int plane = is_high(face) ? cells.lo[axis] : cells.hi[axis];
    own.push_back(cells.grown({}, Int3::filled(1)).sliced(axis, plane, plane + 1));
    wider.push_back(own.back().grown((Int3::filled(1) - unit(axis)) * extra));
    if (extra > 0) outer.push_back(wider.back().shifted(outward(face)));
  }
  std::vector<Box> planes = own;
  std::ranges::copy(without(wider, inside), std::back_inserter(planes));
  return std::tuple(own, planes, without(outer, inside));
}

/// The nodes of such a side are left free.
bool is_for_fluids(const BoundaryCondition& condition) {
  return condition.kind == "zeroNeumann" || condition.kind == "LODI" ||
         condition.kind == "FreeSlipWall";
}

std::optional<Formula> velocity_of(const BoundaryCondition& condition, bool meets_fluids) {
  const Input& entry = condition.entry;
  if (meets_fluids && is_for_fluids(condition)) return std::nullopt;
  if (entry.choice("@var", {"Dirichlet", "Neumann"}) == "Neumann") {
    if (!meets_fluids) entry.notice("as in Uintah, a Neumann condition leaves this side free");
    return std::nullopt;
  }
  if (!entry.find_child("@value") && !entry.find_child("value")) {
    entry.notice("as in Uintah, a condition without a value leaves this side free");
    return std::nullopt;
  }
  const Formula velocity = condition.formula(3);
  if (velocity.components() != 3)
    entry.fail("a velocity needs three components", "Write it as [1, 0, 0]");
  return velocity;
}

}  // namespace

Where NodeWalls::Side::held_nodes() const {
  std::vector<Box> boxes = nodes;
  boxes.insert(boxes.end(), extra_nodes.begin(), extra_nodes.end());
  return on(region::within(boxes));
}

bool NodeWalls::Side::passes_heat() const {
  return temperature && (temperature->kind != "Neumann" || temperature->value<double>() != 0);
}

NodeWalls::Side NodeWalls::part_of(const Tasks& tasks, Side side,
                                   const BoundaryCondition& condition) {
  side.is_mirror = false;
  if (!condition.part) return side;
  const std::vector<Box> part = tasks.side_part(side.face, condition.part, Centring::node).boxes;
  std::vector<Box> beyond = without(side.nodes, part);
  for (Box& box : beyond) box = box.shifted(outward(side.face));
  side.extra_nodes = without(side.extra_nodes, beyond);
  side.nodes = part;
  if (condition.is_of_side || side.extra_nodes.empty()) return side;
  side.extra_nodes = part;
  for (Box& box : side.extra_nodes) box = box.shifted(outward(side.face));
  return side;
}

NodeWalls::NodeWalls(const Tasks& tasks, const Settings& settings, int material) {
  for (const Face face : all_faces) {
    Side& side = sides_.emplace_back();
    side.face = face;
    std::tie(side.nodes, side.plane, side.extra_nodes) =
        nodes_towards(face, tasks.levels().front().boxes, settings.extra_layers());
    if (const auto condition = tasks.side_condition("Symmetric", face, material))
      side.is_mirror = condition->entry.choice("@var", {"symmetry"}) == "symmetry";
  }
  for (const Face face : all_faces) {
    const auto add = [&](const BoundaryCondition& condition) -> Side& {
      return sides_.emplace_back(part_of(tasks, sides_[index_of(face)], condition));
    };
    for (const BoundaryCondition& given : tasks.side_conditions("Velocity", face, material))
      add(given).velocity = velocity_of(given, settings.meets_fluids());
    for (BoundaryCondition given : tasks.side_conditions("Temperature", face, material)) {
      if (settings.meets_fluids() && is_for_fluids(given)) continue;
      given.kind = given.entry.choice("@var", {"Dirichlet", "Neumann"});
      add(given).temperature = given;
    }
    if (!settings.meets_fluids()) continue;
    for (BoundaryCondition given : tasks.side_conditions("Pressure", face)) {
      if (is_for_fluids(given)) continue;
      given.kind = given.entry.choice("@var", {"Dirichlet", "Neumann"});
      add(given).pressure = given;
    }
  }
}

void NodeWalls::hold(Tasks& tasks, const NodeField<Vec3>& velocity) const {
  for (const Side& side : sides_) {
    if (!side.velocity) continue;
    const Formula& value = *side.velocity;
    if (value.is_constant()) {
      const Vec3 held{value({}, 0, 0), value({}, 0, 1), value({}, 0, 2)};
      tasks.kernel("hold", Hold{held}, side.held_nodes(), modifies(velocity));
    } else {
      tasks.kernel("hold", HoldByFormula<Vec3>{value, tasks.grid().lower(), tasks.grid().upper()},
                   side.held_nodes(), modifies(velocity));
    }
  }
}

void NodeWalls::mirror(Tasks& tasks, const NodeField<Vec3>& vector) const {
  for (const Side& side : sides_) {
    if (!side.is_mirror) continue;
    const int axis = axis_of(side.face);
    tasks.kernel("mirror", Mirror{axis, {}}, on(region::within(side.plane)), modifies(vector));
    if (side.extra_nodes.empty()) continue;
    tasks.kernel("mirror", Mirror{axis, outward(side.face) * -2},
                 on(region::within(side.extra_nodes)),
                 modifies(vector, halo::toward(opposite(side.face), 2)));
  }
}

void NodeWalls::flatten(Tasks& tasks, const NodeField<Vec3>& vector) const {
  for (const Side& side : sides_) {
    if (!side.is_mirror) continue;
    tasks.kernel("mirror", Mirror{axis_of(side.face), {}}, on(region::within(side.plane)),
                 modifies(vector));
  }
}

void NodeWalls::Side::set(Tasks& tasks, const BoundaryCondition& condition,
                          const NodeField<double>& field) const {
  const Grid& grid = tasks.grid();
  if (condition.kind == "Dirichlet") {
    tasks.kernel("wall value",
                 HoldByFormula<double>{condition.formula(), grid.lower(), grid.upper()},
                 held_nodes(), modifies(field));
    return;
  }
  const Extend extend{-outward(face), condition.value<double>() * grid.spacing[axis_of(face)]};
  for (const std::vector<Box>* layer : {&nodes, &extra_nodes}) {
    if (layer->empty()) continue;
    tasks.kernel("wall value", extend, on(region::within(*layer)),
                 modifies(field, halo::toward(opposite(face), 1)));
  }
}

void NodeWalls::set_temperature(Tasks& tasks, const NodeField<double>& temperature) const {
  for (const Side& side : sides_) {
    if (side.temperature) side.set(tasks, *side.temperature, temperature);
  }
}

void NodeWalls::set_pressure(Tasks& tasks, const NodeField<double>& pressure) const {
  for (const Side& side : sides_) {
    if (side.pressure) side.set(tasks, *side.pressure, pressure);
  }
  for (const Side& side : sides_) {
    if (!side.is_mirror || side.extra_nodes.empty()) continue;
    tasks.kernel("mirror", Extend{outward(side.face) * -2, 0}, on(region::within(side.extra_nodes)),
                 modifies(pressure, halo::toward(opposite(side.face), 2)));
  }
}

bool NodeWalls::passes_heat() const { return std::ranges::any_of(sides_, &Side::passes_heat); }

void NodeWalls::ignore_heat(std::string_view reason) const {
  for (const Side& side : sides_) {
    if (side.temperature && side.passes_heat())
      side.temperature->entry.notice("this condition has no effect: " + std::string(reason));
  }
}

}  // namespace selvage::components::solids
