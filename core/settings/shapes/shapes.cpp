#include <fmt/format.h>
#include <selvage/shapes.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "core/input/refusal.hpp"
#include "core/settings/shapes/primitives.hpp"
#include "core/settings/shapes/surfaces.hpp"

namespace selvage {
namespace {

constexpr std::array shape_kinds{
    "box",        "sphere", "cylinder",     "cone", "ellipsoid", "torus",        "parallelepiped",
    "polyhedron", "tri",    "line_segment", "null", "union",     "intersection", "difference"};
constexpr std::array uintahs_other_shapes{"file",         "smoothcyl",      "smoothsphere",
                                          "corrugated",   "shell",          "plane_shell",
                                          "sphere_shell", "cylinder_shell", "sphere_membrane"};

/// Shared, since a copy for each of a shape's functions would double with each level of nesting.
using Parts = std::shared_ptr<const std::vector<Shape>>;

Shape union_of(std::vector<Shape> parts) {
  if (parts.size() == 1) return parts.front();
  const auto set = std::make_shared<const ShapeSet>(std::move(parts));
  return {set->lower(), set->upper(), [set](Vec3 point) { return set->contains(point); },
          [set](Vec3 point) { return set->depth(point); }};
}

Shape intersection_of(const Parts& parts) {
  const auto contains = [parts](Vec3 point) {
    return std::all_of(parts->begin(), parts->end(),
                       [&](const Shape& part) { return part.contains(point); });
  };
  const auto depth = [parts](Vec3 point) {
    double shallowest = std::numeric_limits<double>::infinity();
    for (const Shape& part : *parts) shallowest = std::min(shallowest, part.depth(point));
    return shallowest;
  };
  return {parts->front().lower(), parts->front().upper(), contains, depth};
}

/// The first part without the last.
Shape difference_of(const Parts& parts) {
  const auto contains = [parts](Vec3 point) {
    return parts->front().contains(point) && !parts->back().contains(point);
  };
  const auto depth = [parts](Vec3 point) {
    return std::min(parts->front().depth(point), -parts->back().depth(point));
  };
  return {parts->front().lower(), parts->front().upper(), contains, depth};
}

Parts share(std::vector<Shape> parts) {
  return std::make_shared<const std::vector<Shape>>(std::move(parts));
}

}  // namespace

bool Shape::contains(Vec3 point) const {
  for (int axis = 0; axis < 3; ++axis) {
    if (point[axis] < lower_[axis] || point[axis] > upper_[axis]) return false;
  }
  return contains_(point);
}

void Shape::seed(const Grid& grid, Int3 cell, Int3 resolution,
                 const std::function<void(Vec3)>& visit) const {
  const Vec3 corner = grid.position(cell, Centring::node);
  Vec3 pitch{};
  for (int axis = 0; axis < 3; ++axis) {
    if (corner[axis] > upper_[axis] || corner[axis] + grid.spacing[axis] < lower_[axis]) return;
    pitch[axis] = grid.spacing[axis] / resolution[axis];
  }
  const Vec3 first = corner + 0.5 * pitch;
  for (int a = 0; a < resolution[0]; ++a) {
    for (int b = 0; b < resolution[1]; ++b) {
      for (int c = 0; c < resolution[2]; ++c) {
        const Vec3 point = first + Vec3{pitch[0] * a, pitch[1] * b, pitch[2] * c};
        if (contains(point)) visit(point);
      }
    }
  }
}

bool Shape::has_seed(const Grid& grid, const Box& cells, Int3 resolution) const {
  const Vec3 low = grid.position(cells.lo, Centring::node);
  const Vec3 high = grid.position(cells.hi, Centring::node);
  int longest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (low[axis] > upper_[axis] || high[axis] < lower_[axis]) return false;
    if (cells.extent()[axis] > cells.extent()[longest]) longest = axis;
  }
  if (depth(0.5 * (low + high)) < -0.5 * length_of(high - low)) return false;
  if (cells.extent()[longest] == 1) {
    bool is_found = false;
    seed(grid, cells.lo, resolution, [&](Vec3 /*point*/) { is_found = true; });
    return is_found;
  }
  const int middle = cells.lo[longest] + cells.extent()[longest] / 2;
  Box first = cells.sliced(longest, cells.lo[longest], middle);
  Box second = cells.sliced(longest, middle, cells.hi[longest]);
  // The deeper half first, or the search would go along a surface that just misses the seeds.
  const auto depth_of = [&](const Box& half) {
    return depth(0.5 *
                 (grid.position(half.lo, Centring::node) + grid.position(half.hi, Centring::node)));
  };
  if (depth_of(second) > depth_of(first)) std::swap(first, second);
  return has_seed(grid, first, resolution) || has_seed(grid, second, resolution);
}

void Shape::require_seed(const Grid& grid, Int3 resolution, const Input& element,
                         std::string_view name) const {
  if (has_seed(grid, grid.cells, resolution)) return;
  for (int axis = 0; axis < 3; ++axis) {
    if (lower_[axis] < grid.upper()[axis] && upper_[axis] > grid.lower()[axis]) continue;
    element.fail(fmt::format("{} gets no particle: it lies outside the domain, which spans {:g} to "
                             "{:g} along {}",
                             name, grid.lower()[axis], grid.upper()[axis], "xyz"[axis]),
                 "Check its place and its units");
  }
  element.fail(fmt::format("{} gets no particle: no seed in the domain falls inside it", name),
               "Check its shape, or refine the grid");
}

Shape ShapeReader::read(const Input& parent) { return union_of(read_children(parent)); }

std::vector<Shape> ShapeReader::read_children(const Input& parent) {
  detail::Element& element = detail::Element::of(parent);
  for (const char* kind : uintahs_other_shapes) {
    refuse_unsupported(parent, kind, "another shape", "Build it from those that the manual lists");
  }
  for (const char* kind : shape_kinds) parent.children(kind);
  element.request("union").holds = element.request("intersection").holds = "shapes";
  element.request("difference").holds = "two shapes";
  std::vector<Shape> shapes;
  bool has_lost_one = element.is_placeholder();
  // By number, since a stand-in may be added on the way.
  for (std::size_t n = 0; n < element.children.size(); ++n) {
    detail::Element& child = *element.children[n];
    has_lost_one |= child.is_absent();
    if (child.is_absent() ||
        std::count(shape_kinds.begin(), shape_kinds.end(), child.read_as()) == 0) {
      continue;
    }
    shapes.push_back(read_labelled(Input(child), child.read_as()));
  }
  const std::size_t least = element.read_as() == "difference" ? 2 : 1;
  // What was refused has been reported, and reading goes on without it.
  while (has_lost_one && shapes.size() < least) shapes.push_back(union_of({}));
  if (shapes.size() < least || (least == 2 && shapes.size() > least)) {
    parent.fail(fmt::format("this {} has {} shapes", element.described(), shapes.size()),
                least == 2 ? "Give it two" : "Add a <box>, a <sphere> or a <cylinder>");
  }
  return shapes;
}

Shape ShapeReader::read_labelled(const Input& element, const std::string& kind) {
  const char* key = element.find_child("@label") ? "@label" : "@name";
  const std::optional<std::string> label = element.find<std::string>(key);
  if (!label || kind == "null") return read_new(element, kind);
  const auto& children = detail::Element::of(element).children;
  const bool is_reference = std::all_of(children.begin(), children.end(),
                                        [](const auto& child) { return child->is_attribute(); });
  const auto known = labelled_.find(*label);
  if (!is_reference) {
    if (known != labelled_.end()) {
      element.child(key).fail(fmt::format("the label '{}' names two shapes", *label),
                              "Rename one, or leave this one empty to reuse the first");
    }
    Shape shape = read_new(element, kind);
    labelled_.emplace(*label, std::pair(kind, shape));
    return shape;
  }
  if (known == labelled_.end() || known->second.first != kind) {
    element.fail(fmt::format("no <{}> before this one is labelled '{}'", kind, *label),
                 "Define it first");
  }
  return known->second.second;
}

Shape ShapeReader::read_new(const Input& element, const std::string& kind) {
  if (kind == "box") return read_box_shape(element);
  if (kind == "sphere") return read_sphere(element);
  if (kind == "cylinder") return read_cylinder(element);
  if (kind == "cone") return read_cone(element);
  if (kind == "ellipsoid") return read_ellipsoid(element);
  if (kind == "torus") return read_torus(element);
  if (kind == "parallelepiped") return read_parallelepiped(element);
  if (kind == "polyhedron") return read_polyhedron(element);
  if (kind == "tri") return read_triangulated(element);
  if (kind == "line_segment") return read_polygon(element);
  if (kind == "null") return union_of({});
  if (kind == "union") return read(element);
  const Parts parts = share(read_children(element));
  return kind == "difference" ? difference_of(parts) : intersection_of(parts);
}

}  // namespace selvage
