#pragma once

#include <selvage/boundary.hpp>

#include <map>
#include <set>

#include "core/settings/face_shape.hpp"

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

  /// The condition of a whole side. It refuses one for a part of the side.
  std::optional<BoundaryCondition> on_side(const std::string& label, Face face, int material);

  /// The conditions of a side, each with the part that the later ones leave to it.
  std::vector<BoundaryCondition> by_part(const std::string& label, Face face, int material,
                                         const Points& cells);

  /// The <Face> elements of a side, each with the part that the later ones leave to it.
  std::vector<std::pair<Input, SidePart>> faces_of(Face face) const;

  bool has_shapes() const;
  const std::set<std::string>& labels_asked_for() const { return labels_asked_for_; }
  /// Those of them that were asked for without `zones`.
  bool is_optional(const std::string& label) const { return !zoned_labels_.contains(label); }

  /// Refuses the input for having no condition on a side.
  [[noreturn]] void refuse_missing(const std::string& label, Face face);
  /// Call when the component has asked for all that it wants.
  void notice_unused() const;

 private:
  static constexpr int all_materials = -1;

  struct Entry {
    Input element;
    FaceShape shape;
    std::map<std::pair<std::string, int>, BoundaryCondition> conditions;  // by label and material

    /// One for that material beats one for all.
    const BoundaryCondition* find(const std::string& label, int material) const;
  };

  void read_face(const Input& face, const Input& grid, const Level& level);
  void replace_side(const Input& later, Face face);
  bool has_side(Face face) const;
  void notice_other_materials(const Entry& entry) const;

  Input place_;
  std::optional<Input> default_material_;
  std::vector<Entry> entries_;
  std::set<std::string> labels_asked_for_;
  std::set<std::string> zoned_labels_;
  int materials_ = 1;                               // that the component has asked for
  std::set<std::pair<std::string, Face>> refused_;  // which then have no zones
};

}  // namespace selvage
