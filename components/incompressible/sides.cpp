#include "sides.hpp"

#include <algorithm>
#include <cmath>

namespace selvage::components::flow {
namespace {

void refuse_pressure(const Input& root) {
  const std::optional<Input> block = root.child("Grid").find_child("BoundaryConditions");
  if (!block) return;
  for (const Input& face : block->children("Face")) {
    for (const Input& condition : face.children("BCType")) {
      if (condition.get<std::string>("@label") != "pressure") continue;
      condition.fail("a condition for the pressure is not supported",
                     "Remove it: each side is a wall, or periodic");
    }
  }
}

Vec3 wall_velocity(const BoundaryCondition& condition, Face face) {
  if (condition.value<std::vector<double>>() == std::vector{0.0}) return {};
  const auto velocity = condition.value<Vec3>();
  if (velocity[axis_of(face)] != 0) {
    condition.entry.fail("flow through side " + std::string(name_of(face)) + " is not supported",
                         "Give a velocity along the wall");
  }
  return velocity;
}

}  // namespace

Sides::Sides(const Input& root, const Tasks& tasks) : walls_(3, walls::dirichlet(0).fixed()) {
  refuse_pressure(root);
  for (const Face face : all_faces) {
    if (const auto condition = tasks.side_condition("velocity", face)) set(face, *condition);
  }
}

void Sides::set(Face face, const BoundaryCondition& condition) {
  if (condition.kind == "Neumann") {
    condition.entry.fail("a Neumann condition for the velocity is not supported",
                         "Use Dirichlet for a wall, or symmetry for free slip");
  }
  if (condition.entry.choice("@var", {"Dirichlet", "symmetry"}) == "symmetry") {
    for (Walls& each : walls_) each = each.with(face, walls::symmetry());
    return;
  }
  const Vec3 velocity = wall_velocity(condition, face);
  for (int axis = 0; axis < 3; ++axis) {
    walls_[axis] = walls_[axis].with(face, walls::dirichlet(velocity[axis]));
    fastest_[axis] = std::max(fastest_[axis], std::abs(velocity[axis]));
  }
}

}  // namespace selvage::components::flow
