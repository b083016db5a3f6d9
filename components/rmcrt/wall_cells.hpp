// Sets the layer of extra cells that stands for the walls, from the input's conditions.
#pragma once

#include <selvage/initial_values.hpp>
#include <selvage/selvage.hpp>

#include "scene.hpp"

namespace selvage::components::radiation {

/// The middle of a cell's face, or for a cell beyond the domain's edge the nearest point to that.
KOKKOS_INLINE_FUNCTION Vec3 on_wall(const Grid& grid, Int3 cell, Face face) {
  const int normal = axis_of(face);
  Vec3 at = grid.position(cell, Centring::cell);
  at[normal] = grid.position(is_high(face) ? cell + unit(normal) : cell, Centring::node)[normal];
  for (int axis = 0; axis < 3; ++axis)
    at[axis] = std::fmin(std::fmax(at[axis], grid.lower()[axis]), grid.upper()[axis]);
  return at;
}

struct SetWallByFormula {
  Formula value;
  Grid grid;
  Face face;

  KOKKOS_FUNCTION void operator()(Point p, InOut<double> field, double& least) const {
    const double result = value(on_wall(grid, p - outward(face), face), p.time() + p.dt());
    field[p] = result;
    least = std::isfinite(result) ? result : -1;
  }
};

struct SetWallBelowGas {
  Gas gas;
  Face face;
  double drop;
  KOKKOS_FUNCTION void operator()(Point p, InOut<double> temperature) const {
    temperature[p] = gas.temperature(p - outward(face)) - drop;
  }
};

class WallCells {
 public:
  WallCells(Input block, const Settings& settings, const CellField<double>& temperature,
            const CellField<double>& absorption)
      : block_(block), settings_(&settings), temperature_(&temperature), absorption_(&absorption) {}

  static bool depend_on_time(const Tasks& tasks) {
    bool depends = false;
    for (const Face face : all_faces) {
      for (const char* label : {"color", "abskg"}) {
        for (const BoundaryZone& zone : tasks.boundary_zones(label, face, Centring::cell))
          depends |= zone.condition.formula().depends_on_time();
      }
    }
    return depends;
  }

  /// Where sides meet, the later one wins.
  void set_values(Tasks& tasks) const {
    for (const Face face : all_faces) {
      if (settings_->averages_walls) check_uniform(tasks, face);
      for (const BoundaryZone& zone : tasks.boundary_zones("color", face, Centring::cell)) {
        if (zone.condition.kind == "Neumann") {
          set_below_gas(tasks, face, zone);
          continue;
        }
        require_dirichlet(zone.condition, "Use Dirichlet or Neumann");
        set(tasks, face, zone, *temperature_, "temperature", "Use kelvins");
      }
      for (const BoundaryZone& zone : tasks.boundary_zones("abskg", face, Centring::cell)) {
        require_dirichlet(zone.condition);
        set(tasks, face, zone, *absorption_, "emissivity", "Use 0 to 1");
        if (steady_range_of(zone, tasks.grid(), face).second > 1)
          zone.condition.entry.notice("an emissivity above 1 counts as 1");
      }
    }
  }

  static void set_types(Tasks& tasks, const CellField<std::int32_t>& type) {
    for (const Face face : all_faces) {
      for (const BoundaryCondition& condition : tasks.side_conditions("cellType", face)) {
        require_dirichlet(condition);
        const int value = condition.value<int>();
        if (value == flow_cell) {
          condition.entry.fail("a side without a wall (cellType -1) is not supported",
                               "Use 8. A black wall at 0 K acts as an opening");
        }
        if (value == wall_cell) continue;
        const BoundaryZone zone{tasks.side_part(face, condition.part, Centring::cell), condition};
        tasks.kernel("cell type " + std::string(name_of(face)), Overwrite<std::int32_t>{value},
                     behind(zone, face, tasks.grid().cells), modifies(type));
      }
    }
  }

 private:
  /// The extra cells behind a zone of a side, with the edges and corners that it touches.
  static Where behind(const BoundaryZone& zone, Face face, const Box& domain) {
    std::vector<Box> boxes = zone.region.boxes;
    for (Box& box : boxes) {
      for (int axis = 0; axis < 3; ++axis) {
        if (axis == axis_of(face)) continue;
        if (box.lo[axis] == domain.lo[axis]) --box.lo[axis];
        if (box.hi[axis] == domain.hi[axis]) ++box.hi[axis];
      }
      box = box.shifted(outward(face));
    }
    return on(region::within(std::move(boxes)));
  }

  static void require_dirichlet(const BoundaryCondition& condition,
                                std::string_view remedy = "Use Dirichlet") {
    if (condition.kind == "Dirichlet") return;
    condition.entry.child("@var").fail(
        "a wall condition of the kind '" + condition.kind + "' is not supported here", remedy);
  }

  /// The least and the greatest value, or zeros if they depend on time.
  static std::pair<double, double> steady_range_of(const BoundaryZone& zone, const Grid& grid,
                                                   Face face) {
    const Formula value = zone.condition.formula();
    if (value.depends_on_time()) return {0, 0};
    if (value.is_constant()) return {value({}, 0), value({}, 0)};
    std::pair<double, double> range{INFINITY, -INFINITY};
    for (const Box& box : zone.region.boxes) {
      for_each_index(box, [&](Int3 cell) {
        const Vec3 at = on_wall(grid, cell, face);
        range = {std::min(range.first, value(at, 0)), std::max(range.second, value(at, 0))};
      });
    }
    return range;
  }

  static void set(Tasks& tasks, Face face, const BoundaryZone& zone, const CellField<double>& field,
                  const std::string& quantity, std::string_view remedy) {
    const Grid& grid = tasks.grid();
    const std::string name = quantity + ' ' + std::string(name_of(face));
    const Formula value = zone.condition.formula();
    if (steady_range_of(zone, grid, face).first < 0)
      zone.condition.entry.fail("this " + quantity + " is negative", remedy);
    if (value.is_constant()) {
      tasks.kernel(name, Overwrite<double>{value({}, 0)}, behind(zone, face, grid.cells),
                   modifies(field));
      return;
    }
    const Min<> least{".least " + name};
    tasks.kernel(name, SetWallByFormula{value, grid, face}, behind(zone, face, grid.cells),
                 modifies(field), computes(least));
    tasks.fail_if(when([](double result) { return result < 0; }, least),
                  "the formula for the " + quantity + " of side " + std::string(name_of(face)) +
                      " is negative or not finite");
  }

  void set_below_gas(Tasks& tasks, Face face, const BoundaryZone& zone) const {
    if (settings_->source == GasSource::parent || find_initial(block_, tasks, *temperature_)) {
      zone.condition.entry.child("@var").fail(
          "a Neumann wall is not supported where another model or an <Initial> sets the gas",
          "Use Dirichlet");
    }
    const Grid& grid = tasks.grid();
    const double drop = zone.condition.value<double>() * grid.spacing[axis_of(face)];
    tasks.kernel("temperature " + std::string(name_of(face)),
                 SetWallBelowGas{Gas(*settings_, grid), face, drop}, behind(zone, face, grid.cells),
                 modifies(*temperature_));
  }

  /// Each level takes its walls from the conditions, which is their average only if they are even.
  void check_uniform(const Tasks& tasks, Face face) const {
    for (const char* label : {"color", "abskg"}) {
      const std::vector<BoundaryZone> zones = tasks.boundary_zones(label, face, Centring::cell);
      if (zones.empty() || (zones.size() == 1 && zones[0].condition.kind == "Dirichlet" &&
                            zones[0].condition.formula().is_constant())) {
        continue;
      }
      block_.child("algorithm")
          .child("coarsenExtraCells")
          .fail(
              "averaging the walls is not supported where a side has shapes, a formula or a "
              "Neumann condition",
              "Use false: each level takes the conditions");
    }
  }

  Input block_;
  const Settings* settings_;
  const CellField<double>* temperature_;
  const CellField<double>* absorption_;
};

}  // namespace selvage::components::radiation
