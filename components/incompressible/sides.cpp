#include "sides.hpp"

#include <algorithm>
#include <cmath>

namespace selvage::components::flow {
namespace {

bool sets_velocity(const Input& face) {
  bool found = false;
  for (const Input& condition : face.children("BCType")) {
    const auto label = condition.get<std::string>("@label");
    if (label == "pressure") {
      condition.fail("a condition for the pressure is not supported",
                     "Remove it: each side is a wall, or periodic");
    }
    if (label == "velocity" && !face.find_child("@side")) {
      condition.fail("a velocity on part of a side is not supported", "Give it to the whole side");
    }
    found |= label == "velocity";
  }
  return found;
}

/// `boundary_zones` refuses a side without a condition, which here is a wall at rest.
std::vector<std::string> sides_with_velocity(const Input& root) {
  std::vector<std::string> names;
  const std::optional<Input> block = root.child("Grid").find_child("BoundaryConditions");
  if (!block) return names;
  for (const Input& face : block->children("Face")) {
    if (sets_velocity(face))
      names.push_back(face.choice("@side", {"x-", "x+", "y-", "y+", "z-", "z+"}));
  }
  return names;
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
  const std::vector<std::string> given = sides_with_velocity(root);
  for (const Face face : all_faces) {
    if (std::find(given.begin(), given.end(), name_of(face)) == given.end()) continue;
    for (const BoundaryZone& zone : tasks.boundary_zones("velocity", face, Centring::cell)) {
      set(face, zone.condition);
    }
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
