// The input's conditions on the sides, as tasks on one material's nodes.
#pragma once

#include "mpm/settings.hpp"

namespace selvage::components::solids {

class NodeWalls {
 public:
  NodeWalls(const Tasks& tasks, const Settings& settings, int material);

  void hold(Tasks& tasks, const NodeField<Vec3>& velocity) const;
  /// Takes the normal component out on the planes of symmetry, and gives extra nodes their images.
  void mirror(Tasks& tasks, const NodeField<Vec3>& vector) const;
  /// Only the first of those.
  void flatten(Tasks& tasks, const NodeField<Vec3>& vector) const;
  void set_temperature(Tasks& tasks, const NodeField<double>& temperature) const;
  /// That of the fluids.
  void set_pressure(Tasks& tasks, const NodeField<double>& pressure) const;

  /// Whether a side would change a uniform temperature.
  bool passes_heat() const;
  /// Says so for each such side.
  void ignore_heat(std::string_view reason) const;
  bool is_mirror(Face face) const { return sides_.at(index_of(face)).is_mirror; }

 private:
  struct Side {
    Face face = Face::x_minus;
    std::vector<Box> nodes;  ///< Within the domain.
    std::vector<Box> plane;  ///< These two reach across the extra nodes of the other sides.
    std::vector<Box> extra_nodes;
    bool is_mirror = false;
    std::optional<Formula> velocity;
    std::optional<BoundaryCondition> temperature;
    std::optional<BoundaryCondition> pressure;

    void set(Tasks& tasks, const BoundaryCondition& condition,
             const NodeField<double>& field) const;
    /// As in Uintah, another side's extra nodes in this plane keep that side's value.
    Where held_nodes() const;
    bool passes_heat() const;
  };

  static Side part_of(const Tasks& tasks, Side side, const BoundaryCondition& condition);

  std::vector<Side> sides_;  // The six whole ones, and then one for each condition.
};

}  // namespace selvage::components::solids
