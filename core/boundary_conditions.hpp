#pragma once

#include <selvage/boundary.hpp>

#include <map>
#include <set>

#include "face_shape.hpp"

namespace selvage {

/// The <BoundaryConditions> block. It only stores data: a component says what that means.
class BoundaryConditions {
 public:
  struct Zone {
    BoxSet points;
    std::optional<BoundaryCondition> condition;
  };

  /// `grid` is the <Grid> block.
  BoundaryConditions(const Input& grid, const Level& level);

  /// A side, split by the conditions that it has for `label`. The first zone is what the shapes
  /// leave; it may be empty, and only it may lack a condition.
  std::vector<Zone> zones(const std::string& label, Face face, const Points& points);

  bool has_shapes() const;
  const std::set<std::string>& labels_asked_for() const { return labels_asked_for_; }

  /// Refuses the input for having no condition on a side.
  [[noreturn]] void refuse_missing(const std::string& label, Face face);
  /// Call when the component has asked for all that it wants.
  void notice_unused() const;

 private:
  struct Entry {
    FaceShape shape;
    std::map<std::string, BoundaryCondition> conditions;  // by label
  };

  void read_face(const Input& face, const Level& level);
  bool has_side(Face face) const;

  Input place_;
  std::optional<Input> default_material_;
  std::vector<Entry> entries_;
  std::set<std::string> labels_asked_for_;
  std::set<std::pair<std::string, Face>> refused_;  // which then have no zones
};

}  // namespace selvage
