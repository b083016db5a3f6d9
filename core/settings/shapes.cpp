#include <fmt/format.h>
#include <selvage/shapes.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "core/input/refusal.hpp"

namespace selvage {
namespace {

constexpr std::array shape_kinds{"box",   "sphere",       "cylinder",
                                 "union", "intersection", "difference"};
constexpr std::array uintahs_other_shapes{"cone",         "ellipsoid",  "torus", "parallelepiped",
                                          "polyhedron",   "tri",        "file",  "smoothcyl",
                                          "smoothsphere", "corrugated", "shell", "null",
                                          "line_segment"};

/// Shared, since a copy for each of a shape's functions would double with each level of nesting.
using Parts = std::shared_ptr<const std::vector<Shape>>;

double length_of(Vec3 v) { return std::sqrt(dot(v, v)); }

double read_radius(const Input& shape) {
  const auto radius = shape.non_negative<double>("radius");
  if (radius == 0) shape.child("radius").fail("<radius> is 0", "Use a positive number");
  return radius;
}

Shape read_box_shape(const Input& box) {
  const auto lower = box.get<Vec3>("min");
  const auto upper = box.get<Vec3>("max");
  for (int axis = 0; axis < 3; ++axis) {
    if (lower[axis] < upper[axis]) continue;
    box.child("max").fail(fmt::format("this <box> has no thickness along {}", "xyz"[axis]),
                          "Put <max> above <min>");
  }
  const auto depth = [=](Vec3 point) {
    const Vec3 above = point - lower;
    const Vec3 below = upper - point;
    return std::min({above[0], above[1], above[2], below[0], below[1], below[2]});
  };
  return {lower, upper, [](Vec3 /*point*/) { return true; }, depth};
}

// The bounds of round shapes are generous, so that only their own rounding decides.

Shape read_sphere(const Input& sphere) {
  const auto centre = sphere.get<Vec3>("origin");
  const double radius = read_radius(sphere);
  const Vec3 reach = Vec3::filled(1.001 * radius);
  return {centre - reach, centre + reach,
          [=](Vec3 point) { return dot(point - centre, point - centre) <= radius * radius; },
          [=](Vec3 point) { return radius - length_of(point - centre); }};
}

Shape read_cylinder(const Input& cylinder) {
  const auto bottom = cylinder.get<Vec3>("bottom");
  const auto top = cylinder.get<Vec3>("top");
  const double radius = read_radius(cylinder);
  const Vec3 a = top - bottom;
  if (dot(a, a) == 0) {
    cylinder.child("top").fail("this <cylinder> has no length", "Part <top> from <bottom>");
  }
  Vec3 lower{};
  Vec3 upper{};
  for (int axis = 0; axis < 3; ++axis) {
    lower[axis] = std::min(bottom[axis], top[axis]) - 1.001 * radius;
    upper[axis] = std::max(bottom[axis], top[axis]) + 1.001 * radius;
  }
  const auto squared_distance_from_axis = [=](Vec3 q) {
    const Vec3 across{a[1] * q[2] - a[2] * q[1], a[2] * q[0] - a[0] * q[2],
                      a[0] * q[1] - a[1] * q[0]};
    return dot(across, across) / dot(a, a);
  };
  const auto contains = [=](Vec3 point) {
    const Vec3 q = point - bottom;
    return dot(q, a) >= 0 && dot(q, a) <= dot(a, a) &&
           squared_distance_from_axis(q) <= radius * radius;
  };
  const auto depth = [=, length = length_of(a)](Vec3 point) {
    const Vec3 q = point - bottom;
    const double height = dot(q, a) / length;
    return std::min({height, length - height, radius - std::sqrt(squared_distance_from_axis(q))});
  };
  return {lower, upper, contains, depth};
}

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
    refuse_unsupported(parent, kind, "another shape", "Build it from boxes, spheres and cylinders");
  }
  for (const char* kind : shape_kinds) parent.children(kind);
  element.request("union").holds = element.request("intersection").holds = "shapes";
  element.request("difference").holds = "two shapes";
  std::vector<Shape> shapes;
  bool has_lost_one = false;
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
  const std::optional<std::string> label = element.find<std::string>("@label");
  if (!label) return read_new(element, kind);
  const auto& children = detail::Element::of(element).children;
  const bool is_reference = std::all_of(children.begin(), children.end(),
                                        [](const auto& child) { return child->is_attribute(); });
  const auto known = labelled_.find(*label);
  if (!is_reference) {
    if (known != labelled_.end()) {
      element.child("@label").fail(fmt::format("the label '{}' names two shapes", *label),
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
  if (kind == "union") return read(element);
  const Parts parts = share(read_children(element));
  return kind == "difference" ? difference_of(parts) : intersection_of(parts);
}

}  // namespace selvage
