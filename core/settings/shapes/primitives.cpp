#include "core/settings/shapes/primitives.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace selvage {
namespace {

double read_length(const Input& shape, const std::string& tag) {
  const auto length = shape.non_negative<double>(tag);
  if (length == 0) shape.child(tag).fail("<" + tag + "> is 0", "Use a positive number");
  return length;
}

Vec3 axis_between(Vec3 bottom, Vec3 top, const Input& shape) {
  if (bottom == top)
    shape.child("top").fail("this shape has no length", "Part <top> from <bottom>");
  return top - bottom;
}

std::pair<Vec3, Vec3> bounds_around(std::initializer_list<Vec3> points, double margin) {
  Vec3 lower = Vec3::filled(HUGE_VAL);
  Vec3 upper = -lower;
  for (const Vec3& point : points) {
    for (int axis = 0; axis < 3; ++axis) {
      lower[axis] = std::min(lower[axis], point[axis] - margin);
      upper[axis] = std::max(upper[axis], point[axis] + margin);
    }
  }
  return {lower, upper};
}

/// The vectors whose products with a point are its coordinates along these edges.
std::array<Vec3, 3> dual_basis(const std::array<Vec3, 3>& edges, const Input& shape) {
  const double volume = dot(edges[0], cross(edges[1], edges[2]));
  if (volume == 0) shape.fail("this shape has no volume", "Give it three independent directions");
  return {cross(edges[1], edges[2]) * (1 / volume), cross(edges[2], edges[0]) * (1 / volume),
          cross(edges[0], edges[1]) * (1 / volume)};
}

Vec3 coordinates_in(const std::array<Vec3, 3>& dual, Vec3 point) {
  return {dot(dual[0], point), dot(dual[1], point), dot(dual[2], point)};
}

}  // namespace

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
  const double radius = read_length(sphere, "radius");
  const Vec3 reach = Vec3::filled(1.001 * radius);
  return {centre - reach, centre + reach,
          [=](Vec3 point) { return dot(point - centre, point - centre) <= radius * radius; },
          [=](Vec3 point) { return radius - length_of(point - centre); }};
}

Shape read_cylinder(const Input& cylinder) {
  const auto bottom = cylinder.get<Vec3>("bottom");
  const auto top = cylinder.get<Vec3>("top");
  const double radius = read_length(cylinder, "radius");
  for (const char* tag : {"cylinder_end", "axisymmetric_end", "axisymmetric_side"})
    cylinder.ignore(tag, "only the surface of a load takes it");
  const Vec3 a = axis_between(bottom, top, cylinder);
  const auto squared_distance_from_axis = [=](Vec3 q) {
    return dot(cross(a, q), cross(a, q)) / dot(a, a);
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
  const auto [lower, upper] = bounds_around({bottom, top}, 1.001 * radius);
  return {lower, upper, contains, depth};
}

Shape read_cone(const Input& cone) {
  const auto bottom = cone.get<Vec3>("bottom");
  const auto top = cone.get<Vec3>("top");
  const auto below = cone.non_negative<double>("bottom_radius", 0);
  const auto above = cone.non_negative<double>("top_radius", 0);
  const Vec3 axis = axis_between(bottom, top, cone);
  if (below + above == 0) cone.fail("this <cone> has no width", "Give it a <bottom_radius>");
  const auto contains = [=](Vec3 point) {
    const double share = dot(point - bottom, axis) / dot(axis, axis);
    return share >= 0 && share <= 1 &&
           length_of(point - bottom - share * axis) <= below + share * (above - below);
  };
  const auto [lower, upper] = bounds_around({bottom, top}, 1.001 * std::max(below, above));
  return {lower, upper, contains};
}

Shape read_ellipsoid(const Input& ellipsoid) {
  const auto centre = ellipsoid.get<Vec3>("origin");
  std::array<Vec3, 3> axes{};
  double longest = 0;
  const bool has_vectors = ellipsoid.find_child("v1").has_value();
  for (int n = 0; n < 3; ++n) {
    const std::string radius = fmt::format("r{}", "xyz"[n]);
    if (has_vectors) {
      axes.at(n) = ellipsoid.get<Vec3>(fmt::format("v{}", n + 1));
      ellipsoid.ignore(radius, "the vectors give the size");
    } else {
      axes.at(n)[n] = read_length(ellipsoid, radius);
    }
    longest += length_of(axes.at(n));
  }
  const auto contains = [centre, dual = dual_basis(axes, ellipsoid)](Vec3 point) {
    return length_of(coordinates_in(dual, point - centre)) <= 1;
  };
  const auto [lower, upper] = bounds_around({centre}, longest);
  return {lower, upper, contains};
}

Shape read_torus(const Input& torus) {
  const auto centre = torus.get<Vec3>("center");
  const auto major = torus.non_negative<double>("major_radius");
  const double minor = read_length(torus, "minor_radius");
  const std::string along = torus.choice("axis", {"x", "y", "z"});
  const double tilt = torus.get("theta", 0.0);
  Vec3 axis{-std::sin(tilt), 0, std::cos(tilt)};
  if (along == "x") axis = {std::cos(tilt), std::sin(tilt), 0};
  if (along == "y") axis = {0, std::cos(tilt), std::sin(tilt)};
  const auto depth = [=](Vec3 point) {
    return minor -
           std::hypot(length_of(cross(axis, point - centre)) - major, dot(axis, point - centre));
  };
  const auto [lower, upper] = bounds_around({centre}, 1.001 * (major + minor));
  return {lower, upper, [=](Vec3 point) { return depth(point) >= 0; }, depth};
}

Shape read_parallelepiped(const Input& element) {
  const auto corner = element.get<Vec3>("p1");
  const std::array edges{element.get<Vec3>("p2") - corner, element.get<Vec3>("p3") - corner,
                         element.get<Vec3>("p4") - corner};
  // As in Uintah, the faces at p1 are outside, so that two of them side by side share no point.
  const auto contains = [corner, dual = dual_basis(edges, element)](Vec3 point) {
    const auto [least, most] = std::ranges::minmax(coordinates_in(dual, point - corner).values);
    return least > 0 && most <= 1;
  };
  const auto [lower, upper] =
      bounds_around({corner + 0.5 * (edges[0] + edges[1] + edges[2])},
                    0.501 * (length_of(edges[0]) + length_of(edges[1]) + length_of(edges[2])));
  return {lower, upper, contains};
}

Shape read_polyhedron(const Input& polyhedron) {
  const auto centre = polyhedron.get<Vec3>("center");
  std::vector<std::pair<Vec3, Vec3>> planes;  // a point, and the inward normal
  for (const Input& half : polyhedron.child("bounds").children("half_space")) {
    const bool is_relative =
        half.choice("@type", {"absolute", "relative"}, "absolute") == "relative";
    const Vec3 point =
        is_relative ? centre + half.get<Vec3>("offset") : half.get<Vec3>("planePoint");
    const Vec3 normal = is_relative ? centre - point : half.get<Vec3>("normal");
    if (normal == Vec3{}) half.fail("this <half_space> has no direction", "Give it one");
    planes.emplace_back(point, normal * (1 / length_of(normal)));
  }
  const auto depth = [planes](Vec3 point) {
    double least = HUGE_VAL;
    for (const auto& [on, normal] : planes) least = std::min(least, dot(point - on, normal));
    return least;
  };
  const auto [lower, upper] = bounds_around({centre}, 1e100);
  return {lower, upper, [=](Vec3 point) { return depth(point) >= 0; }, depth};
}

}  // namespace selvage
