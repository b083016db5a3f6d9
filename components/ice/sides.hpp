// The input's boundary conditions, as tasks on one level's extra cells.
#pragma once

#include "ice/variables.hpp"

namespace selvage::components::fluids {

struct Condition {
  enum class Kind : std::uint8_t {
    none,
    dirichlet,
    neumann,
    symmetry,
    free_slip,
    from_density,
    lodi
  };
  Kind kind = Kind::none;
  Formula value = Formula(0.0);
};

/// A part of a side on which each of some labels has one condition.
struct Zone {
  Face face;
  SidePart part;
  std::vector<Box> cells;       ///< The extra cells beyond it.
  std::vector<Box> with_edges;  ///< Likewise, and for the side itself those along its edges.
  std::vector<Condition> conditions;

  /// For `modifies`: so many cells inwards.
  Halo inwards(int width = 1) const { return halo::toward(opposite(face), width); }
};

/// Those of all sides in turn, with a condition for each label. Without one the kind is `none`.
std::vector<Zone> zones_of(const Tasks& tasks, const std::vector<std::string>& labels,
                           int material);

class Sides {
 public:
  /// Which `State` the conditions are for.
  enum class Stage : std::uint8_t {
    first,    ///< That of step 0.
    renewed,  ///< That of a step's start, if it does not come from the last one's extra cells.
    volume,   ///< Its specific volume, after the equilibration.
    exchanged,
    conserved,
    mirrored,  ///< Any other, on planes of symmetry alone.
  };
  /// The places of the labels in a material's zones.
  static constexpr int density = 0, velocity = 1, temperature = 2, volume = 3;

  Sides(const Tasks& tasks, const Settings& settings);

  /// These two modify extra cells that a task has computed.
  void apply(Tasks& tasks, const Material& material, Stage stage,
             const CellField<State>& state) const;
  void apply_to_pressure(Tasks& tasks, const CellField<double>& field) const;
  /// Computes the extra cells of a scalar. Where it has no condition, its gradient is zero.
  static void extend(Tasks& tasks, const Scalar& scalar, const CellField<double>& field);
  /// Sets the faces whose velocity is given: to that, or with `to_zero` to 0.
  void hold(Tasks& tasks, const Material& material, const Faces<>& faces, bool to_zero) const;
  /// For the pressure's correction.
  Walls correction_walls() const;
  const std::vector<Zone>& zones(const Material& material) const { return zones_[material.number]; }

 private:
  const Settings& settings_;
  std::vector<std::vector<Zone>> zones_;  // by material
  std::vector<Zone> pressure_zones_;
};

/// Where the pressure under gravity has its given value.
inline Vec3 hydrostatic_origin(const Tasks& tasks) {
  const Grid grid = tasks.levels().front().grid;
  Vec3 origin = grid.lower();
  for (int axis = 0; axis < 3; ++axis)
    origin[axis] += (grid.periodic[axis] == 1 ? 1.5 : 0.5) * grid.spacing[axis];
  return origin;
}

}  // namespace selvage::components::fluids
