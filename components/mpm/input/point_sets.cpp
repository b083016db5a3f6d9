// The bodies whose particles lie on no lattice.
#include <bit>
#include <cstring>
#include <numbers>

#include "mpm/input/bodies.hpp"
#include "reading.hpp"

namespace selvage::components::solids {
namespace {

std::vector<double> binary_numbers(const Input& name, int columns, std::endian order) {
  std::string bytes = name.file_contents();
  if (bytes.empty() || bytes.size() % (columns * sizeof(double)) != 0) {
    name.fail("this file holds no whole number of particles",
              "Give each " + std::to_string(columns) + " numbers of 8 bytes");
  }
  for (auto at = bytes.begin(); order != std::endian::native && at != bytes.end(); at += 8)
    std::reverse(at, at + 8);
  std::vector<double> numbers(bytes.size() / sizeof(double));
  std::memcpy(numbers.data(), bytes.data(), bytes.size());
  if (!std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); }))
    name.fail("this file holds a number that is not finite", "Check its <format>");
  return numbers;
}

/// The first column of each variable.
using Columns = std::map<std::string, int>;

Seed seed_of_row(const double* row, const Columns& columns, Seed seed, const Geometry& geometry) {
  const auto vector_at = [&](int column) {
    return Vec3{row[column], row[column + 1], row[column + 2]};
  };
  seed.position = vector_at(0);
  if (columns.contains("p.velocity")) seed.velocity = vector_at(columns.at("p.velocity"));
  if (columns.contains("p.temperature")) seed.temperature = row[columns.at("p.temperature")];
  if (columns.contains("p.color")) seed.colour = row[columns.at("p.color")];
  const bool has_volume = columns.contains("p.volume");
  if (columns.contains("p.rvec1")) {
    std::array edges{vector_at(columns.at("p.rvec1")), vector_at(columns.at("p.rvec2")),
                     vector_at(columns.at("p.rvec3"))};
    if (dot(edges[0], cross(edges[1], edges[2])) < 0) std::swap(edges[1], edges[2]);
    for (int n = 0; n < 9; ++n) seed.size[n] = edges.at(n % 3)[n / 3];
    seed.volume = determinant(seed.size) / (geometry.has_tetrahedra ? 6 : 1);
    seed.size = geometry.in_cells(seed.size);
  } else {
    seed.volume = geometry.volume_of(seed.position, seed.size);
    if (has_volume && !geometry.is_axisymmetric)
      seed.size = geometry.in_cells(diagonal(std::cbrt(row[columns.at("p.volume")])));
  }
  if (has_volume) seed.volume = row[columns.at("p.volume")];
  return seed;
}

int count_of(const Input& cylinder, const std::string& tag) {
  const int count = cylinder.get<int>(tag);
  if (count < 1) cylinder.child(tag).fail("<" + tag + "> is out of range", "Use 1 or more");
  return count;
}

/// Rings of particles that follow the curved sides.
struct SmoothCylinder {
  Vec3 bottom;
  Vec3 axis;
  double inner;
  double outer;
  double first_angle;
  double arc;
  int layers;
  int rings;
  int slices;  ///< Of each ring, or 0 for particles as long as wide.
  Seed common;

  /// As in Uintah, a ring has fewer slices if they would fill under a twentieth of a cell.
  int slices_of(double radius, const Grid& grid) const {
    const double width = (outer - inner) / rings;
    if (slices == 0) return std::max(static_cast<int>(arc * radius / width), 1);
    const double most = arc * radius * width * norm(axis) / layers /
                        (0.05 * grid.spacing[0] * grid.spacing[1] * grid.spacing[2]);
    double count = slices;
    while (std::floor(count) > std::max(most, 1.0)) count *= 0.9;
    return static_cast<int>(count);
  }

  /// Lays the rings across the axis. Along x, y or z, an arc then lies where Uintah has it.
  Tensor orientation() const {
    const Vec3 across = cross({0, 0, 1}, axis);
    const double tilt = std::atan2(norm(across), axis[2]);
    if (across == Vec3{}) return rotation_by({0, 0, tilt});
    const bool lies_flat = norm(across) > std::abs(axis[2]);
    return rotation_by(across * ((lies_flat ? tilt - std::numbers::pi : tilt) / norm(across)));
  }

  std::vector<Seed> operator()(const Geometry& geometry) const {
    const Tensor turn = orientation();
    const double width = (outer - inner) / rings;
    const double height = norm(axis) / layers;
    std::vector<Seed> seeds;
    for_each_index({{}, {rings, layers, 1}}, [&](Int3 ring) {
      const double radius = inner + (ring[0] + 0.5) * width;
      const int count = slices_of(radius, geometry.grid);
      const double length = radius * arc / count;
      for (int slice = 0; slice < count; ++slice) {
        const double angle = first_angle + (slice + 0.5) * arc / count;
        const double c = std::cos(angle);
        const double s = std::sin(angle);
        Seed& seed = seeds.emplace_back(common);
        seed.position = bottom + axis * ((ring[1] + 0.5) / layers) +
                        product(turn, Vec3{radius * c, radius * s, 0});
        seed.size = geometry.in_cells(product(
            turn, Tensor{length * s, width * c, 0, -length * c, width * s, 0, 0, 0, height}));
        seed.volume = length * width * height;
      }
    });
    return seeds;
  }
};

/// A name serves only to find a shape again, and these are no shapes.
void accept_name(const Input& element) {
  for (const char* key : {"@label", "@name"}) element.find<std::string>(key);
}

}  // namespace

void read_point_file(const Input& file, Body& body) {
  accept_name(file);
  const std::vector<std::string> scalars{"p.volume", "p.temperature", "p.color"};
  std::vector<std::string> names = scalars;
  names.insert(names.end(), {"p.velocity", "p.rvec1", "p.rvec2", "p.rvec3", "p.fiberdir"});
  Columns columns;
  int width = 3;
  for (const Input& variable : file.children("var")) {
    const auto name = variable.value<std::string>();
    if (const auto other = other_than(names, name))
      variable.fail("a column of " + *other + " is not supported", "Remove it");
    if (name == "p.fiberdir") variable.notice("this column has no effect: no material has fibres");
    columns[name] = width;
    width += std::ranges::count(scalars, name) > 0 ? 1 : 3;
  }
  if ((columns.count("p.rvec1") + columns.count("p.rvec2") + columns.count("p.rvec3")) % 3 != 0)
    file.fail("this <file> lacks some edges", "List all of p.rvec1, p.rvec2 and p.rvec3");
  file.ignore("usePFS", "the file is read whole, and need not be split");
  const std::string format = file.choice("format", {"text", "bin", "lsb", "msb"}, "text");
  std::endian order = std::endian::native;
  if (format != "bin") order = format == "lsb" ? std::endian::little : std::endian::big;
  const Input name = file.child("name");
  const std::vector<double> rows =
      format == "text" ? name.file_numbers(width) : binary_numbers(name, width, order);
  body.points = [rows, columns, width, common = body.common](const Geometry& geometry) {
    std::vector<Seed> seeds;
    for (std::size_t n = 0; n < rows.size(); n += width)
      seeds.push_back(seed_of_row(&rows[n], columns, common, geometry));
    return seeds;
  };
}

void read_smooth_cylinder(const Input& cylinder, Body& body) {
  constexpr double degree = std::numbers::pi / 180;
  accept_name(cylinder);
  cylinder.refuse("endcap_thickness", "end caps");
  cylinder.ignore("output_file", "<save> writes the particles");
  const bool has_slices = cylinder.choice("discretization_scheme", {"constant_particle_volumes",
                                                                    "pie_slices"}) == "pie_slices";
  if (!has_slices) cylinder.ignore("num_angular", "the particles are as long as wide");
  const auto bottom = cylinder.get<Vec3>("bottom");
  const auto first_angle = cylinder.non_negative<double>("arc_start_angle", 0);
  const auto last_angle = cylinder.non_negative<double>("arc_angle", 360);
  const SmoothCylinder points{bottom,
                              cylinder.get<Vec3>("top") - bottom,
                              cylinder.non_negative<double>("inner_radius", 0),
                              positive(cylinder, "outer_radius"),
                              degree * first_angle,
                              degree * (last_angle - first_angle),
                              count_of(cylinder, "num_axial"),
                              count_of(cylinder, "num_radial"),
                              has_slices ? count_of(cylinder, "num_angular") : 0,
                              body.common};
  if (points.axis == Vec3{} || points.inner >= points.outer || points.arc <= 0 || last_angle > 360)
    cylinder.fail("this <smoothcyl> has no volume", "Check its ends, radii and angles");
  const double slices =
      has_slices ? points.slices
                 : points.arc * points.rings * points.outer / (points.outer - points.inner);
  if (slices * points.rings * points.layers > 1e8)
    cylinder.fail("this <smoothcyl> has over 100 million particles", "Use a <cylinder>");
  body.points = points;
}

}  // namespace selvage::components::solids
