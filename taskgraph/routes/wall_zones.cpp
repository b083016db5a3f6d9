#include "taskgraph/routes/wall_zones.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/settings/expression.hpp"

namespace selvage {
namespace {

bool fits_components(const std::vector<double>& value, int components) {
  return value.size() == 1 || std::ssize(value) == components;
}

/// A number or formula may be a child or an attribute.
Input child_or_attribute(const Input& entry, const std::string& name) {
  return entry.child(entry.find_child('@' + name) ? '@' + name : name);
}

/// `components` is 1 for the condition of a single member.
Walls::Wall read_wall(const BoundaryCondition& condition, const Variable& field, int components) {
  const Input& entry = condition.entry;
  const std::string kind = entry.choice("@var", {"Dirichlet", "Neumann", "symmetry", "Robin"});
  if (kind == "symmetry") {
    for (const char* tag : {"value", "@value"}) entry.ignore(tag, "symmetry has none");
    return {Walls::Kind::symmetry, {0.0}};
  }
  Walls::Wall wall{kind == "Dirichlet" ? Walls::Kind::dirichlet : Walls::Kind::neumann, {0.0}};
  if (kind == "Robin") {
    wall.kind = Walls::Kind::robin;
    wall.a = child_or_attribute(entry, "a").value<double>();
    wall.b = child_or_attribute(entry, "b").value<double>();
    if (const auto remedy = fault_of_wall(wall, field))
      entry.fail(fmt::format("this Robin condition does not suit '{}'", field.name), *remedy);
  }
  if (holds_formula(child_or_attribute(entry, "value")))
    return Walls(wall, condition.formula(components))[Face::x_minus];
  wall.value = components == 1 ? std::vector{condition.value<double>()}
                               : condition.value<std::vector<double>>();
  if (!fits_components(wall.value, components)) {
    entry.fail(fmt::format("this value has {} components", wall.value.size()),
               fmt::format("'{}' needs 1 or {}", field.name, components));
  }
  return wall;
}

/// Each member of an array may divide a side differently, so the zones are the intersections of
/// theirs. Any other field counts as one member.
class SideZones {
 public:
  SideZones(const Variable& field, const Walls& walls, Face face)
      : field_(field), walls_(walls), face_(face) {
    std::vector<int> all(field.members ? field.components : 1);
    std::iota(all.begin(), all.end(), 0);
    zones_.push_back({field.points->side(face), std::vector(all.size(), walls[face])});
    if (!field.member_walls) declare(walls, all);
    for (int member = 0; field.member_walls && member < field.components; ++member)
      declare(walls_of(member), {member});
  }

  /// A member's own condition takes the place of the array's.
  void read(BoundaryConditions& conditions) {
    std::map<std::string, std::vector<int>> by_label;
    for (int member = 0; member < std::ssize(zones_.front().walls); ++member)
      by_label[walls_of(member).label().value_or(field_.plain_name())].push_back(member);
    by_label.erase("");
    for (const auto& [label, members] : by_label) {
      read(conditions, label, members, field_.components);
      if (!field_.members) continue;
      for (const int member : members)
        read(conditions, label + '_' + field_.members->names()[member], {member}, 1);
    }
  }

  std::vector<WallZone> zones() && { return std::move(zones_); }

 private:
  const Walls& walls_of(int member) const {
    return field_.member_walls ? (*field_.member_walls)[member] : walls_;
  }

  void declare(const Walls& walls, const std::vector<int>& members) {
    set(0, members, walls[face_]);
    for (const Walls::Part& part : walls.parts()) {
      if (part.face != face_) continue;
      set(split_off(covered_by(part.contains, face_, *field_.points)), members, part.wall);
    }
  }

  void read(BoundaryConditions& conditions, const std::string& label,
            const std::vector<int>& members, int values) {
    for (const auto& [points, condition] : conditions.zones(label, face_, *field_.points)) {
      if (!condition) continue;
      Walls::Wall wall = read_wall(*condition, field_, values);
      wall.vector = walls_[face_].vector;
      set(condition->is_of_side ? 0 : split_off(points), members, wall);
    }
  }

  void set(std::size_t first_zone, const std::vector<int>& members, const Walls::Wall& wall) {
    for (std::size_t n = first_zone; n < zones_.size(); ++n) {
      for (const int member : members) zones_[n].walls[member] = wall;
    }
  }

  /// Moves the points into new zones, and returns the number of the first of those.
  std::size_t split_off(const BoxSet& points) {
    const std::size_t before = zones_.size();
    for (std::size_t n = 0; n < before; ++n) {
      BoxSet part = zones_[n].points & points;
      if (part.empty()) continue;
      (zones_[n].points -= part).coalesce();
      WallZone added{std::move(part.coalesce()), zones_[n].walls};
      zones_.push_back(std::move(added));
    }
    return before;
  }

  const Variable& field_;
  const Walls& walls_;
  Face face_;
  std::vector<WallZone> zones_;
};

}  // namespace

void settle_walls(Variable& variable, const Walls& walls, BoundaryConditions* conditions) {
  std::vector<const detail::WallValues*>& functions = variable.wall_functions;
  for (const Face face : all_faces) {
    SideZones side(variable, walls, face);
    if (conditions != nullptr) side.read(*conditions);
    variable.wall_zones[index_of(face)] = std::move(side).zones();
    if (variable.points->side(face).empty()) continue;
    for (const WallZone& zone : variable.wall_zones[index_of(face)]) {
      for (const Walls::Wall& wall : zone.walls) {
        if (wall.function && std::ranges::count(functions, wall.function.get()) == 0)
          functions.push_back(wall.function.get());
      }
    }
  }
}

std::optional<std::string> fault_of_wall(const Walls::Wall& wall, const detail::Variable& field) {
  if (!fits_components(wall.value, field.components))
    return "Give each wall one value, or one for each component";
  const auto [start, size] = wall.vector.value_or(Walls::Vector{0, 0});
  if (start < 0 || size < 0 || size > 3 || start + size > field.components)
    return "Let the vector lie within its components, and have at most three";
  if (wall.kind != Walls::Kind::robin) return std::nullopt;
  if (field.scalar != detail::Scalar::float64 && field.scalar != detail::Scalar::float32)
    return "Use Robin only for a field of real numbers";
  if (wall.a >= 0 && wall.b >= 0 && wall.a + wall.b > 0 && std::isfinite(wall.a + wall.b))
    return std::nullopt;
  return "In a u + b du/dn = value, n points outwards: make a and b 0 or more, and not both 0";
}

}  // namespace selvage
