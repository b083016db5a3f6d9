#include "taskgraph/analysis/wall_zones.hpp"

#include <fmt/format.h>

namespace selvage {
namespace {

/// `components` is 1 for the condition of a single member, and `name` says what it is for.
Walls::Wall read_wall(const BoundaryCondition& condition, const std::string& name, int components,
                      const Walls::Wall& declared) {
  const std::string kind = condition.entry.choice("@var", {"Dirichlet", "Neumann", "symmetry"});
  if (kind == "symmetry") {
    for (const char* tag : {"value", "@value"}) condition.entry.ignore(tag, "symmetry has none");
    return {Walls::Kind::symmetry, {0.0}, declared.vector};
  }
  const auto value = components == 1 ? std::vector{condition.value<double>()}
                                     : condition.value<std::vector<double>>();
  if (!fits_components(value, components)) {
    condition.entry.fail(fmt::format("this value has {} components", value.size()),
                         fmt::format("'{}' needs 1 or {}", name, components));
  }
  return {kind == "Dirichlet" ? Walls::Kind::dirichlet : Walls::Kind::neumann, value};
}

void set_member_wall(Walls::Wall& all, int member, const Walls::Wall& own) {
  all.kinds[member] = own.kind;
  all.value[member] = own.value[own.value.size() == 1 ? 0 : member];
}

/// The input may divide a side differently for each member, so an array's zones are the
/// intersections of theirs.
class ArrayWalls {
 public:
  ArrayWalls(const Variable& variable, const Walls& walls, Face face)
      : variable_(variable), walls_(walls), face_(face) {
    Walls::Wall all = walls[face];
    all.kinds.resize(variable.components);
    all.value.resize(variable.components);
    for (int member = 0; member < variable.components; ++member)
      set_member_wall(all, member, walls_of(member)[face]);
    zones_.push_back({variable.points->side(face), std::move(all)});
  }

  /// A member's own condition takes the place of the array's.
  void read(BoundaryConditions& conditions, const std::vector<std::string>& names) {
    std::map<std::string, std::vector<int>> by_label;
    for (int member = 0; member < variable_.components; ++member)
      by_label[walls_of(member).label().value_or(variable_.plain_name())].push_back(member);
    by_label.erase("");
    for (const auto& [label, members] : by_label) {
      apply(conditions, label, members, variable_.components);
      for (const int member : members) apply(conditions, label + '_' + names[member], {member}, 1);
    }
  }

  std::vector<WallZone> zones() && { return std::move(zones_); }

 private:
  const Walls& walls_of(int member) const {
    return variable_.member_walls ? (*variable_.member_walls)[member] : walls_;
  }

  void apply(BoundaryConditions& conditions, const std::string& label,
             const std::vector<int>& members, int values) {
    bool is_whole_side = true;
    for (const auto& [points, condition] : conditions.zones(label, face_, *variable_.points)) {
      const std::size_t first = is_whole_side ? 0 : split_off(points);
      is_whole_side = false;
      if (!condition) continue;
      const Walls::Wall own = read_wall(*condition, label, values, walls_[face_]);
      for (std::size_t n = first; n < zones_.size(); ++n) {
        for (const int member : members) set_member_wall(zones_[n].wall, member, own);
      }
    }
  }

  /// Moves the points into new zones, and returns the number of the first of those.
  std::size_t split_off(const BoxSet& points) {
    const std::size_t before = zones_.size();
    for (std::size_t n = 0; n < before; ++n) {
      // A shape may reach beyond the points of the side, where the first zone applies too.
      BoxSet part = n == 0 ? points : zones_[n].points & points;
      for (std::size_t other = 1; n == 0 && other < before; ++other) part -= zones_[other].points;
      if (part.empty()) continue;
      zones_[n].points -= part;
      WallZone added{std::move(part), zones_[n].wall};
      zones_.push_back(std::move(added));
    }
    return before;
  }

  const Variable& variable_;
  const Walls& walls_;
  Face face_;
  std::vector<WallZone> zones_;
};

}  // namespace

std::vector<WallZone> wall_zones_of(const Variable& variable, const Walls& walls, Face face,
                                    BoundaryConditions* conditions) {
  if (variable.members) {
    ArrayWalls array(variable, walls, face);
    if (conditions != nullptr) array.read(*conditions, variable.members->names());
    return std::move(array).zones();
  }
  const std::string label = walls.label().value_or(variable.plain_name());
  if (label.empty() || conditions == nullptr) return {{{}, walls[face]}};
  std::vector<WallZone> zones;
  for (const auto& [points, condition] : conditions->zones(label, face, *variable.points)) {
    zones.push_back(
        {points, condition ? read_wall(*condition, variable.name, variable.components, walls[face])
                           : walls[face]});
  }
  return zones;
}

}  // namespace selvage
