#include "mpm/input/bodies.hpp"

#include "reading.hpp"

namespace selvage::components::solids {
namespace {

struct LatticePoint {
  Vec3 position;
  double scale;
};

bool covers(const LatticePoint& coarse, Vec3 point, Vec3 pitch) {
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(point[axis] - coarse.position[axis]) > 0.5 * coarse.scale * pitch[axis])
      return false;
  }
  return true;
}

/// Whether the centres of all its eighths are inside.
bool is_well_inside(const Shape& shape, Vec3 position, Vec3 pitch) {
  bool is_inside = true;
  for_each_index({{}, Int3::filled(2)}, [&](Int3 part) {
    Vec3 centre = position;
    for (int axis = 0; axis < 3; ++axis) centre[axis] += 0.5 * (part[axis] - 0.5) * pitch[axis];
    is_inside = is_inside && shape.contains(centre);
  });
  return is_inside;
}

/// Each level fills the gaps with particles of half the size. With a negative number of levels it
/// also replaces those that stick out.
std::vector<LatticePoint> lattice_of(const Body& body, const Shape& shape, const Grid& grid,
                                     Int3 cell) {
  std::vector<LatticePoint> points;
  const Vec3 pitch = body.pitch(grid);
  for (int level = 0; level < std::abs(body.levels); ++level) {
    const double scale = std::ldexp(1.0, -level);
    if (body.levels < 0) {
      std::erase_if(points, [&](const LatticePoint& point) {
        return !is_well_inside(shape, point.position, 2 * scale * pitch);
      });
    }
    const auto coarser = std::ssize(points);
    shape.seed(grid, cell, body.resolution * (1 << level), [&](Vec3 position) {
      const auto covers_it = [&](const LatticePoint& point) {
        return covers(point, position, pitch);
      };
      if (std::none_of(points.begin(), points.begin() + coarser, covers_it))
        points.push_back({position, scale});
    });
  }
  return points;
}

void read_lattice(const Input& block, Body& body) {
  for (int row = 0; row < 3; ++row) {
    const Vec3 given =
        block.get("affineTransformation_A" + std::to_string(row), column_of(diagonal(1), row));
    for (int n = 0; n < 3; ++n) body.map[3 * row + n] = given[n];
  }
  if (determinant(body.map) <= 0) {
    block.fail("this affine transformation flattens or mirrors the body",
               "Give it a positive determinant");
  }
  body.shift = block.get("affineTransformation_b", Vec3{});
  body.levels = block.get("numLevelsParticleFilling", 1);
  if (body.levels < -4 || body.levels > 4)
    block.child("numLevelsParticleFilling").fail("this is out of range", "Use -4 to 4");
  if (std::abs(body.levels) <= 1) body.levels = 1;
  body.is_null = block.find_child("null").has_value();
}

}  // namespace

double Geometry::volume_of(Vec3 position, const Tensor& size) const {
  const double area = grid.spacing[0] * grid.spacing[1];
  // Particles that lie behind each other share one radian.
  return determinant(size) * area * (is_axisymmetric ? position[0] : grid.spacing[2]);
}

Tensor Geometry::in_cells(Tensor edges) const {
  for (int n = 0; n < 9; ++n) edges[n] /= grid.spacing[n / 3];
  return edges;
}

Body::Body(const Input& block, bool has_colour, ShapeReader& shapes)
    : element(block), resolution(block.get<Int3>("res")), common{} {
  constexpr int most_seeds = 32;
  if (!Box{Int3::filled(1), Int3::filled(most_seeds + 1)}.contains(resolution)) {
    block.child("res").fail("<res> is out of range", "Use 1 to 32 particles along each axis");
  }
  ignore_tags(block, {"density", "pressure"}, "the material has the density");
  block.ignore("concentration", "nothing diffuses");
  if (!has_colour) block.ignore("color", "<withColor> is false");
  for (int axis = 0; axis < 3; ++axis) common.size[4 * axis] = 1.0 / resolution[axis];
  common.velocity = block.get<Vec3>("velocity");
  common.temperature = block.non_negative<double>("temperature", 0);
  common.colour = has_colour ? block.get("color", 0.0) : 0;
  if (const std::optional<Input> file = block.find_child("file")) {
    read_point_file(*file, *this);
  } else if (const std::optional<Input> cylinder = block.find_child("smoothcyl")) {
    read_smooth_cylinder(*cylinder, *this);
  } else {
    shape = shapes.read(block);
    read_lattice(block, *this);
  }
}

Vec3 Body::pitch(const Grid& grid) const {
  return {grid.spacing[0] / resolution[0], grid.spacing[1] / resolution[1],
          grid.spacing[2] / resolution[2]};
}

bool Body::is_on_surface(const Grid& grid, Vec3 position) const {
  if (!shape) return true;
  for (const Face face : all_faces) {
    const int axis = axis_of(face);
    if (axis == 2 && grid.cells.extent()[2] == 1) continue;
    Vec3 beside = position;
    beside[axis] += outward(face)[axis] * pitch(grid)[axis];
    if (!shape->contains(beside)) return true;
  }
  return false;
}

void Body::fill(const Geometry& geometry, Int3 cell, bool finds_surface,
                const std::function<void(const Seed&, bool)>& visit) const {
  if (!shape) return;
  for (const auto& [position, scale] : lattice_of(*this, *shape, geometry.grid, cell)) {
    Seed seed = common;
    seed.position = product(map, position) + shift;
    seed.size = scale * product(map, common.size);
    seed.volume = geometry.volume_of(seed.position, seed.size);
    visit(seed, finds_surface && is_on_surface(geometry.grid, position));
  }
}

}  // namespace selvage::components::solids
