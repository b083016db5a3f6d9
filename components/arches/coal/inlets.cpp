// Inlets that give the particles' mass flow in place of their velocity.
#include <numbers>

#include "arches/coal/classes.hpp"

namespace selvage::components::fire::coal {
namespace {

double given_value(const Stage& stage, const Zone& zone, const std::string& label) {
  const BoundaryCondition given = stage.domain.condition(zone, label);
  if (!is_mistyped(given.kind, "Dirichlet")) {
    given.entry.fail("a PartMassFlowInlet needs a value of '" + label + "'",
                     "Give it a Dirichlet condition");
  }
  return given.value<double>();
}

/// The mass of the particles in a unit of volume at the inlet.
double inlet_loading(const Stage& stage, const Classes& classes, const Zone& zone,
                     const Input& entry) {
  const Coal coal(entry);
  const std::string size = role(entry, "size");
  double loading = 0;
  for (int n = 0; n < classes.count; ++n) {
    const double weight = given_value(stage, zone, transported(weights, n));
    if (weight <= classes.least_weight) continue;
    const double diameter = classes.index(size) < 0
                                ? coal.diameters[n]
                                : given_value(stage, zone, transported(size, n)) / weight *
                                      scaling_constant(entry, size, n);
    loading += weight * classes.equations[0].scales[n] * coal.density * std::numbers::pi / 6 *
               std::pow(diameter, 3);
  }
  return loading;
}

Vec3 inlet_velocity(const Stage& stage, const Classes& classes, const Zone& zone,
                    const Input& entry) {
  const int axis = axis_of(zone.face);
  const double inwards = -outward(zone.face)[axis];
  Vec3 direction = zone.rule.velocity;
  if (!(direction[axis] * inwards > 0)) {
    direction = {};
    direction[axis] = inwards;
  }
  direction = entry.get("massflow_unitVector", direction);
  if (!(direction[axis] * inwards > 0))
    entry.child("massflow_unitVector").fail("it does not point into the domain", "Turn it");
  if (zone.rule.type == CellType::wall)
    entry.fail("particles cannot enter through a wall", "Make this <Face> an inlet");
  const auto flow = entry.non_negative<double>("value");
  const double loading = inlet_loading(stage, classes, zone, entry);
  if (flow == 0) return {};
  if (loading <= 0)
    entry.fail("this inlet has no particles", "Give a class a weight on this <Face>");
  return direction * (flow / (zone.area * loading) * inwards / direction[axis]);
}

void impose_inlet(Stage& stage, const Classes& classes, int number, const Input& entry) {
  const Zone& zone = stage.domain.zones()[number];
  stage.tasks.side_conditions(std::string("/").append(label_of(entry)), zone.face);
  const Vec3 velocity = inlet_velocity(stage, classes, zone, entry);
  int axis = 0;
  for (const char* name : {"uvel", "vvel", "wvel"}) {
    const ClassEquation& equation = classes.with_role(entry, name);
    for (int n = 0; n < classes.count; ++n) {
      const std::string label = transported(equation.label, n);
      for (const Input& other : zone.element.children("BCType")) {
        if (label_of(other) == label)
          other.fail("the PartMassFlowInlet of this <Face> sets '" + label + "'", "Remove one");
      }
      const double weight = given_value(stage, zone, transported(weights, n));
      stage.domain.impose(label, number,
                          walls::dirichlet(weight * velocity[axis] / equation.scales[n]));
    }
    ++axis;
  }
}

/// An inlet that has no condition for any field of a class brings none of it.
void impose_empty_classes(Stage& stage, const Classes& classes, int number) {
  const Zone& zone = stage.domain.zones()[number];
  if (zone.rule.type == CellType::wall || zone.rule.is_outlet()) return;
  for (int n = 0; n < classes.count; ++n) {
    const auto is_given = [&](const ClassEquation& equation) {
      return stage.domain.find_condition(zone, transported(equation.label, n)).has_value();
    };
    if (std::ranges::any_of(classes.equations, is_given)) continue;
    for (const ClassEquation& equation : classes.equations)
      stage.domain.impose(transported(equation.label, n), number, walls::dirichlet(0));
  }
}

/// Older inputs have these, which would else pass for slips of typing.
void excuse_conditions(const Stage& stage, const Classes& classes) {
  std::vector<std::string> unused{"vel"};
  const std::optional<std::string> size = find_role(classes.block, "size");
  if (size && classes.index(*size) < 0) unused.push_back(*size);
  for (const std::string& label : unused) {
    std::optional<Input> first;
    for (const Face face : stage.domain.faces()) {
      for (int n = 0; n < classes.count; ++n) {
        for (const BoundaryCondition& given :
             stage.tasks.side_conditions(transported(label, n), face))
          first = first.value_or(given.entry);
      }
    }
    if (first) first->notice("conditions for '" + label + "' have no effect: it has no equation");
  }
}

}  // namespace

void impose_inlets(Stage& stage, const Classes& classes) {
  excuse_conditions(stage, classes);
  const std::vector<Zone>& zones = stage.domain.zones();
  for (int number = 0; number < std::ssize(zones); ++number) {
    impose_empty_classes(stage, classes, number);
    for (const Input& entry : zones[number].element.children("BCType")) {
      if (is_mistyped(entry.get<std::string>("@var"), "PartMassFlowInlet"))
        impose_inlet(stage, classes, number, entry);
    }
  }
}

}  // namespace selvage::components::fire::coal
