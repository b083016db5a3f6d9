#include "taskgraph/routes/reflection.hpp"

namespace selvage {
namespace {

bool is_normal_to(int axis, const Walls::Wall& wall, const Variable& field, int component) {
  if (wall.vector) return axis < wall.vector->size && component == wall.vector->start + axis;
  const int width = field.members ? 1 : field.components;  // Members are scalars.
  if (width == 3) return component == axis;
  if (width == 9) return (component / 3 == axis) != (component % 3 == axis);
  return width == 1 && axis_of(field.centring) == axis;
}

bool repeats_its_cell(const Variable& field, Face face) {
  for (const WallZone& zone : field.wall_zones[index_of(face)]) {
    for (int component = 0; component < field.components; ++component) {
      const Walls::Wall& wall = zone.wall_of(component);
      if (wall.function || reflection(wall, field, component, axis_of(face), 1).map != Affine{})
        return false;
    }
  }
  return field.walls.has_value();
}

}  // namespace

Reflection reflection(const Walls::Wall& wall, const Variable& field, int component, int axis,
                      double distance) {
  const double value = wall.value[wall.value.size() == 1 ? 0 : component];
  const auto of = [&](double scale, double weight) {
    return Reflection{{scale, weight * value}, weight};
  };
  switch (wall.kind) {
    case Walls::Kind::dirichlet:
      return of(-1, 2);
    case Walls::Kind::neumann:
      return of(1, -distance);
    case Walls::Kind::constant:
      return of(0, 1);
    case Walls::Kind::robin: {
      const double of_ghost = wall.b / distance + wall.a / 2;
      return of((wall.b / distance - wall.a / 2) / of_ghost, 1 / of_ghost);
    }
    case Walls::Kind::symmetry:
      break;
  }
  return {{is_normal_to(axis, wall, field, component) ? -1.0 : 1.0}};
}

Int3 flat_axes_of(const Variable& field) {
  const Grid& grid = field.points->level().grid();
  Int3 flat{};
  for (int axis = 0; axis < 3; ++axis) {
    if (field.points->all().bounds().extent()[axis] > 1) continue;
    flat[axis] =
        static_cast<int>(grid.is_flat(axis) || (repeats_its_cell(field, face_of(axis, false)) &&
                                                repeats_its_cell(field, face_of(axis, true))));
  }
  return flat;
}

}  // namespace selvage
