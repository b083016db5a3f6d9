// The sides of the domain, as the input divides them into inlets, outlets and walls.
#pragma once

#include "arches/setup.hpp"

namespace selvage::components::fire {

/// What a kernel knows of one <Face>.
struct ZoneRule {
  CellType type = CellType::wall;
  Vec3 velocity{};
  double swirl = 0;  ///< The speed around `centre`, over that into the domain.
  Vec3 centre{};
  bool is_ambient = false;  ///< An OpenBC: gas at rest lies beyond.

  constexpr bool is_outlet() const {
    return type == CellType::outlet || type == CellType::pressure;
  }
};

/// Reads one from `Domain::rules`.
SELVAGE_FUNCTION ZoneRule rule_of(const InTable<0>& rules, int zone) {
  const int at = 9 * zone;
  return {static_cast<CellType>(static_cast<int>(rules[at])),
          {rules[at + 1], rules[at + 2], rules[at + 3]},
          rules[at + 4],
          {rules[at + 5], rules[at + 6], rules[at + 7]},
          rules[at + 8] > 0};
}

struct Zone {
  Input element;
  Face face;
  SidePart part;
  std::vector<Box> cells;  ///< Beyond the side.
  Vec3 position{};         ///< Of one of its faces.
  double area = 0;
  ZoneRule rule = {};
};

/// It lasts for one call of `initialize` or `advance`.
class Domain {
 public:
  Domain(const Tasks& tasks, const Setup& setup);

  const std::vector<Zone>& zones() const { return zones_; }
  const LookupTable<0>& rules() const { return rules_; }
  /// The sides that are not periodic.
  const std::vector<Face>& faces() const { return faces_; }
  /// The cells beyond a side. At a concave edge they lie beyond two.
  Where beyond(Face face) const;
  /// The cells along all sides, within the domain or beyond it.
  Where rim(bool is_beyond) const;
  bool has_walls() const;

  std::optional<BoundaryCondition> find_condition(const Zone& zone, const std::string& label) const;
  /// It is an error if there is none.
  BoundaryCondition condition(const Zone& zone, const std::string& label) const;
  /// The value of a Dirichlet, ForcedDirichlet or Tabulated condition, or the gradient of a Neumann
  /// one.
  double value(const Zone& zone, const BoundaryCondition& condition) const;
  /// The walls of a field with `Beyond::conditions`.
  const Walls& walls(const std::string& label) const;
  /// Puts a model's own in the place of the input's condition for a zone. Call it before the field
  /// is used.
  void impose(const std::string& label, int zone, const Walls& walls);
  /// `outlets` there, `walls` on those, and `inlets` on the rest.
  Walls by_kind(const Walls& inlets, const Walls& outlets, const Walls& walls) const;

  /// Computes the fields of openings.hpp.
  void mark_cells(Tasks& tasks) const;

 private:
  Vec3 inputs_on(const Zone& zone) const;
  ZoneRule read_rule(const Zone& zone) const;
  void require_way_out() const;
  Walls walls_on(const Zone& zone, const std::string& label) const;

  const Tasks* tasks_;
  const Setup* setup_;
  std::vector<Zone> zones_;
  std::vector<Face> faces_;
  LookupTable<0> rules_ = constants("zones", {0});
  std::map<std::pair<std::string, int>, Walls> imposed_;
  mutable std::map<std::string, Walls> walls_;
  mutable std::map<std::pair<std::string, Face>, std::vector<BoundaryCondition>> conditions_;
};

}  // namespace selvage::components::fire
