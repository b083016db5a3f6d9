#include "core/settings/face_shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace selvage {
namespace {

using Test = std::function<bool(Vec3)>;

Face read_face(const Input& element, const std::string& attribute) {
  std::vector<std::string> names;
  names.reserve(all_faces.size());
  for (const Face face : all_faces) names.emplace_back(name_of(face));
  return all_faces[std::find(names.begin(), names.end(), element.choice(attribute, names)) -
                   names.begin()];
}

double distance(Vec3 a, Vec3 b) { return std::sqrt(dot(a - b, a - b)); }

/// Reads the points of a shape, and checks that they share one plane.
class PlanePoints {
 public:
  PlanePoints(const Input& element, int axis) : element_(element), axis_(axis) {}

  /// With the coordinate along the axis set to 0, as it is in the positions that are tested.
  Vec3 read(const std::string& name) {
    auto point = element_.get<Vec3>(name);
    if (height_.value_or(point[axis_]) != point[axis_]) {
      element_.fail("the points of this shape are not in one plane", "Put them all on the face");
    }
    height_ = std::exchange(point[axis_], 0.0);
    return point;
  }
  Test rectangle(const std::string& prefix) {
    const Vec3 lower = read("@" + prefix + "lower");
    const Vec3 upper = read("@" + prefix + "upper");
    if (upper[0] < lower[0] || upper[1] < lower[1] || upper[2] < lower[2]) {
      element_.fail(fmt::format("'{0}upper' is below '{0}lower'", prefix), "Swap them");
    }
    return [=](Vec3 p) {
      return lower[0] <= p[0] && p[0] <= upper[0] && lower[1] <= p[1] && p[1] <= upper[1] &&
             lower[2] <= p[2] && p[2] <= upper[2];
    };
  }
  Test disc(const std::string& radius_name) {
    const Vec3 origin = read("@origin");
    const auto radius = element_.non_negative<double>(radius_name);
    return [=](Vec3 p) { return distance(p, origin) <= radius; };
  }
  /// The major axis turns anticlockwise, seen from outside, from the axis after the face's own.
  Test ellipse(Face face) {
    const Vec3 origin = read("@origin");
    const auto major = element_.non_negative<double>("@major_radius");
    const auto minor = element_.non_negative<double>("@minor_radius");
    if (major < minor) element_.fail("'major_radius' is below 'minor_radius'", "Swap them");
    const double angle = element_.get("@angle", 0.0) * std::numbers::pi / 180;
    Vec3 focus{};
    focus[(axis_ + 1) % 3] = std::cos(angle);
    focus[(axis_ + 2) % 3] = std::sin(is_high(face) ? angle : -angle);
    focus *= std::sqrt(major * major - minor * minor);
    return [=](Vec3 p) {
      return distance(p, origin + focus) + distance(p, origin - focus) <= 2 * major;
    };
  }
  double height() const { return height_.value_or(0); }

 private:
  Input element_;
  int axis_;
  std::optional<double> height_;
};

Test between(const Test& inner, const Test& outer) {
  return [=](Vec3 p) { return outer(p) && !inner(p); };
}

}  // namespace

FaceShape::FaceShape(const Input& element, const Level& level) : level_(&level) {
  std::vector<std::string> kinds;
  for (const char* kind :
       {"@side", "@circle", "@annulus", "@rectangle", "@rectangulus", "@ellipse"}) {
    if (element.find_child(kind)) kinds.emplace_back(kind);
  }
  if (kinds.size() != 1) {
    element.fail("a <Face> needs exactly one attribute that says where it is",
                 "Give one of side, circle, annulus, rectangle, rectangulus and ellipse");
  }
  face_ = read_face(element, kinds[0]);
  if (kinds[0] != "@side") read_shape(element, kinds[0]);
}

void FaceShape::read_shape(const Input& element, std::string_view kind) {
  const int axis = axis_of(face_);
  PlanePoints points(element, axis);
  if (kind == "@circle") {
    contains_ = points.disc("@radius");
  } else if (kind == "@annulus") {
    const Test inner = points.disc("@inner_radius");
    contains_ = between(inner, points.disc("@outer_radius"));
  } else if (kind == "@rectangle") {
    contains_ = points.rectangle("");
  } else if (kind == "@rectangulus") {
    const Test inner = points.rectangle("inner_");
    contains_ = between(inner, points.rectangle("outer_"));
  } else {
    contains_ = points.ellipse(face_);
  }
  const Grid& grid = level_->grid();
  const double height = (points.height() - grid.origin[axis]) / grid.spacing[axis];
  for (const GridBox& box : level_->boxes()) {
    plane_ = (is_high(face_) ? box.cells.hi : box.cells.lo)[axis];
    if (std::abs(height - plane_) < 1e-6) return;
  }
  element.fail(fmt::format("this shape does not lie on face {}", name_of(face_)),
               "Move its points onto that face");
}

BoxSet FaceShape::covered(const Points& points) const {
  const BoxSet& side = points.side(face_);
  if (is_whole_side()) return side;
  const int axis = axis_of(face_);
  const Grid& grid = points.level().grid();  // It may be a refined one.
  const int plane = plane_ * (grid.cells.extent()[axis] / level_->grid().cells.extent()[axis]);
  const int layer = is_high(face_) ? plane - 1 + stagger(points.centring())[axis] : plane;
  const int along = axis == 0 ? 1 : 0;
  const auto inside = [&](Int3 index) {
    Vec3 position = grid.position(index, points.centring());
    position[axis] = 0;
    return contains_(position);
  };
  BoxSet runs;
  for (const Box& box : side& side.bounds().sliced(axis, layer, layer + 1)) {
    for_each_index(box.sliced(along, box.lo[along], box.lo[along] + 1), [&](Int3 index) {
      while (index[along] < box.hi[along]) {
        const Int3 first = index;
        while (index[along] < box.hi[along] && inside(index)) ++index[along];
        if (index != first) runs |= Box{first, index + Int3::filled(1) - unit(along)};
        ++index[along];
      }
    });
  }
  return runs.coalesce();
}

}  // namespace selvage
