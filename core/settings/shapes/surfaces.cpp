#include "core/settings/shapes/surfaces.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <set>

#include "core/input/element.hpp"
#include "core/settings/shapes/primitives.hpp"

namespace selvage {
namespace {

using Corner = std::array<double, 3>;

/// Each facet is the shape of the points whose rays cross it.
Shape inside_of(std::vector<Shape> facets, double least_x) {
  const auto all = std::make_shared<const std::vector<Shape>>(facets);
  const auto set = std::make_shared<const ShapeSet>(std::move(facets));
  const auto contains = [all, set](Vec3 point) {
    const auto is_crossed = [&](int facet) { return (*all)[facet].contains(point); };
    return std::ranges::count_if(set->near(point, point), is_crossed) % 2 == 1;
  };
  return {{least_x, set->lower()[1], set->lower()[2]}, set->upper(), contains};
}

/// Twice the area, seen along x, between an edge and a point. It changes exactly its sign with the
/// edge's direction. On the edge it is 0, and `side` is that of a point moved by a hair in y and z.
struct Sighting {
  double area;
  bool side;
};

Sighting sight(const Corner& from, const Corner& to, Vec3 point) {
  const bool is_reversed = std::pair(to[1], to[2]) < std::pair(from[1], from[2]);
  const Corner& a = is_reversed ? to : from;
  const Corner& b = is_reversed ? from : to;
  const double area = (b[1] - a[1]) * (point[2] - a[2]) - (b[2] - a[2]) * (point[1] - a[1]);
  const bool side = area != 0 ? area > 0 : b[2] <= a[2];
  return {is_reversed ? -area : area, side != is_reversed};
}

Shape behind_triangle(const std::array<Corner, 3>& corners, double least_x) {
  Vec3 lower{};
  Vec3 upper{};
  for (int axis = 0; axis < 3; ++axis) {
    std::tie(lower[axis], upper[axis]) =
        std::minmax({corners[0].at(axis), corners[1].at(axis), corners[2].at(axis)});
  }
  lower[0] = least_x;
  const auto is_crossed = [corners](Vec3 point) {
    const Sighting a = sight(corners[1], corners[2], point);
    const Sighting b = sight(corners[2], corners[0], point);
    const Sighting c = sight(corners[0], corners[1], point);
    const double area = a.area + b.area + c.area;
    return a.side == b.side && b.side == c.side && area != 0 &&
           (a.area * corners[0][0] + b.area * corners[1][0] + c.area * corners[2][0]) / area >
               point[0];
  };
  return {lower, upper, is_crossed};
}

using Triangles = std::vector<std::array<Corner, 3>>;

/// Exchanges x with an axis, and may reverse it.
template <class Point>
Point turned(Point point, int ray) {
  std::swap(point[0], point[ray / 2]);
  if (ray % 2 == 1) point[0] = -point[0];
  return point;
}

/// The points from which one of the six rays along the axes crosses an odd number, in that ray's
/// axes.
Shape inside_along(Triangles triangles, int ray) {
  double least_x = HUGE_VAL;
  for (auto& corners : triangles) {
    for (Corner& corner : corners) {
      corner = turned(corner, ray);
      least_x = std::min(least_x, corner[0]);
    }
  }
  std::vector<Shape> facets;
  for (const auto& corners : triangles) facets.push_back(behind_triangle(corners, least_x));
  return inside_of(std::move(facets), least_x);
}

/// Meshes of separate faces overlap or leave slits, so the six rays vote. A hole makes them tie.
std::optional<Shape> inside_by_vote(const Triangles& triangles) {
  std::vector<Shape> rays;
  rays.reserve(6);
  for (int ray = 0; ray < 6; ++ray) rays.push_back(inside_along(triangles, ray));
  const Vec3 lower = rays.front().lower();
  const Vec3 upper = rays.front().upper();
  const auto votes = [rays](Vec3 point) {
    int count = 0;
    for (int ray = 0; ray < 6; ++ray) count += rays[ray].contains(turned(point, ray)) ? 1 : 0;
    return count;
  };
  int inside = 0;
  int tied = 0;
  constexpr int samples = 24;
  for_each_index(Box{{}, Int3::filled(samples)}, [&](Int3 index) {
    Vec3 point = lower;
    for (int axis = 0; axis < 3; ++axis)
      point[axis] += (upper[axis] - lower[axis]) * (index[axis] + 0.5) / samples;
    const int count = votes(point);
    inside += count > 3 ? 1 : 0;
    tied += count == 3 ? 1 : 0;
  });
  if (100 * tied >= inside) return std::nullopt;
  return Shape(lower, upper, [votes](Vec3 point) { return votes(point) > 3; });
}

double least_of_first_column(const std::vector<double>& numbers, int columns) {
  double least = HUGE_VAL;
  for (std::size_t n = 0; n < numbers.size(); n += columns) least = std::min(least, numbers[n]);
  return least;
}

Shape build_triangulated(const Input& name) {
  const std::vector<double> points = name.file_numbers(3, ".pts");
  const std::vector<double> numbers = name.file_numbers(3, ".tri");
  const auto corner = [&](double number) {
    if (number < 0 || 3 * number >= static_cast<double>(points.size()) ||
        number != std::floor(number)) {
      name.fail(fmt::format("a triangle has the corner {}, but there are {} points", number,
                            points.size() / 3),
                "Number them from 0");
    }
    const auto first = 3 * static_cast<std::size_t>(number);
    return Corner{points[first], points[first + 1], points[first + 2]};
  };
  Triangles triangles;
  std::set<std::pair<Corner, Corner>> open_edges;
  for (std::size_t n = 0; n < numbers.size(); n += 3) {
    const std::array corners{corner(numbers[n]), corner(numbers[n + 1]), corner(numbers[n + 2])};
    triangles.push_back(corners);
    for (int side = 0; side < 3; ++side) {
      const std::pair<Corner, Corner> edge =
          std::minmax(corners.at(side), corners.at((side + 1) % 3));
      if (edge.first != edge.second && open_edges.erase(edge) == 0) open_edges.insert(edge);
    }
  }
  if (open_edges.empty()) return inside_along(std::move(triangles), 0);
  if (const std::optional<Shape> voted = inside_by_vote(triangles)) return *voted;
  name.fail(fmt::format("this surface is open at [{}], so it has no inside",
                        fmt::join(open_edges.begin()->first, ", ")),
            "Close it");
}

Shape build_polygon(const Input& name) {
  const std::vector<double> points = name.file_numbers(2);
  const double least_x = least_of_first_column(points, 2);
  std::vector<Shape> facets;
  for (std::size_t n = 0; n < points.size(); n += 2) {
    const std::size_t next = (n + 2) % points.size();
    Vec3 low{points[n], points[n + 1], 0};
    Vec3 high{points[next], points[next + 1], 0};
    if (high[1] < low[1]) std::swap(low, high);
    const auto is_crossed = [=](Vec3 point) {
      return point[1] < high[1] && cross(high - low, point - low)[2] > 0;
    };
    facets.emplace_back(Vec3{least_x, low[1], -1e100},
                        Vec3{std::max(low[0], high[0]), high[1], 1e100}, is_crossed);
  }
  return inside_of(std::move(facets), least_x);
}

/// The input is read again after each of its faults, and a surface is slow to build.
Shape built_once(const Input& name, Shape (*build)(const Input&)) {
  detail::Element& element = detail::Element::of(name);
  if (element.is_guessed()) return build(name);
  if (!element.built.has_value()) element.built = build(name);
  return std::any_cast<Shape>(element.built);
}

}  // namespace

Shape read_triangulated(const Input& element) {
  return built_once(element.child("name"), build_triangulated);
}

Shape read_polygon(const Input& element) {
  return built_once(element.child("name"), build_polygon);
}

}  // namespace selvage
