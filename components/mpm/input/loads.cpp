#include "mpm/input/loads.hpp"

#include <map>
#include <numbers>

#include "reading.hpp"

namespace selvage::components::solids {
namespace {

using std::numbers::pi;

double least_of(Vec3 v) { return std::ranges::min(v.values); }

void place_on_box(const Input& box, Load& load) {
  const auto lower = box.get<Vec3>("min");
  const auto upper = box.get<Vec3>("max");
  const Vec3 size = upper - lower;
  if (least_of(size) < 0)
    box.child("max").fail("this <box> is inside out", "Put <max> above <min>");
  const auto thin = static_cast<int>(std::ranges::min_element(size.values) - size.values);
  load.axis[thin] = 1;
  load.scale = size[(thin + 1) % 3] * size[(thin + 2) % 3];
  load.takes = [=, is_heat = load.kind == Load::Kind::heat](Vec3 position, Vec3 pitch) {
    for (int axis = 0; axis < 3; ++axis) {
      const double margin = is_heat || axis == thin ? pitch[axis] : 0;
      if (position[axis] < lower[axis] - margin || position[axis] > upper[axis] + margin)
        return false;
    }
    return true;
  };
}

void place_on_sphere(const Input& sphere, Load& load) {
  const double radius = positive(sphere, "radius");
  load.origin = sphere.get<Vec3>("origin");
  load.scale = 4 * pi * radius * radius;
  if (load.kind == Load::Kind::along) load.kind = Load::Kind::from_origin;
  load.takes = [radius, centre = load.origin](Vec3 position, Vec3 pitch) {
    return std::abs(norm(position - centre) - radius) <= norm(pitch);
  };
}

/// How near to a cylinder a particle must be, as Uintah has it for each kind.
double margin_for(Load::Kind kind, Vec3 pitch) {
  if (kind == Load::Kind::heat) return norm(pitch) / 2;
  return (kind == Load::Kind::torque ? 0.9 : 1.2) * least_of(pitch);
}

void place_on_cylinder(const Input& cylinder, const Input& block, Load& load) {
  const double radius = positive(cylinder, "radius");
  load.origin = cylinder.get<Vec3>("bottom");
  const Vec3 along = cylinder.get<Vec3>("top") - load.origin;
  const double length = norm(along);
  if (length == 0)
    cylinder.child("top").fail("this shape has no length", "Part <top> from <bottom>");
  load.axis = along * (1 / length);
  load.scale = load.kind == Load::Kind::torque ? 1 : 2 * pi * radius * length;
  bool is_end = false;
  if (load.kind == Load::Kind::along) {
    const bool is_ring = cylinder.get("axisymmetric_end", false);
    is_end = cylinder.get("cylinder_end", false) || is_ring;
    if (cylinder.get("axisymmetric_side", false)) load.scale /= 2 * pi;
    if (is_end)
      load.scale = is_ring ? 1.0 / std::max(block.get<Int3>("res")[0], 1) : pi * radius * radius;
    if (!is_end) load.kind = Load::Kind::from_axis;
    if (is_ring) load.kind = Load::Kind::ring;
  }
  load.takes = [=, kind = load.kind, origin = load.origin, axis = load.axis](Vec3 position,
                                                                             Vec3 pitch) {
    const double margin = margin_for(kind, pitch);
    const double height = dot(position - origin, axis);
    const double distance = norm(cross(position - origin, axis));
    if (is_end) return height >= -margin && height <= length + margin && distance <= radius;
    return height >= 0 && height <= length && std::abs(distance - radius) <= margin;
  };
}

void place(const Input& block, Load& load) {
  const Input object = block.child("geom_object");
  object.refuse("tri", "a load on a triangulated surface");
  const auto named = [](const Input& shape) {
    shape.find<std::string>("@label");
    return shape;
  };
  const bool is_torque = load.kind == Load::Kind::torque;
  if (!is_torque && object.find_child("box")) {
    place_on_box(named(object.child("box")), load);
  } else if (!is_torque && object.find_child("sphere")) {
    place_on_sphere(named(object.child("sphere")), load);
  } else {
    place_on_cylinder(named(object.child("cylinder")), block, load);
  }
  if (load.kind != Load::Kind::ring) block.ignore("res", "the particles share the load");
  block.ignore("numberOfParticlesOnLoadSurface", "the particles are counted");
}

void read_curve(const Input& curve, int materials, Load& load) {
  load.material = curve.find<int>("material");
  if (load.material && (*load.material < 0 || *load.material >= materials)) {
    curve.child("material")
        .fail("this material does not exist", "Use 0 to " + std::to_string(materials - 1));
  }
  for (const Input& point : curve.children("time_point")) {
    const auto time = point.get<double>("time");
    if (!load.times.empty() && time < load.times.back())
      point.child("time").fail("this time lies before the last", "Put the points in order");
    load.times.push_back(time);
    load.values.push_back(point.get<double>("load"));
  }
  if (load.times.empty()) curve.fail("this <load_curve> has no <time_point>", "Add one");
}

}  // namespace

std::vector<Load> read_loads(const Input& block, bool acts_on_faces, int materials) {
  block.ignore("force", "Uintah applies no such force either");
  refuse_tags(block, {"pressure_pts", "scalar_flux", "arches_heat_flux", "crack"}, "another load");
  std::map<int, Load> by_number;
  for (const auto& [tag, kind] : {std::pair("pressure", Load::Kind::along),
                                  {"torque", Load::Kind::torque},
                                  {"heat_flux", Load::Kind::heat}}) {
    for (const Input& given : block.children(tag)) {
      Load load{.kind = kind};
      place(given, load);
      if (acts_on_faces && kind != Load::Kind::heat) {
        load.faces_outward = given.get<bool>("outward_normal");
      } else {
        given.ignore("outward_normal", "<use_CBDI_boundary_condition> is false");
      }
      const Input curve = given.child("load_curve");
      read_curve(curve, materials, load);
      const int number = curve.get<int>("id");
      const auto count = std::ssize(block.children("pressure")) +
                         std::ssize(block.children("torque")) +
                         std::ssize(block.children("heat_flux"));
      if (number < 1 || number > count || !by_number.emplace(number, load).second) {
        curve.child("id").fail("this <id> is out of range, or is taken",
                               "Number the curves from 1 to " + std::to_string(count));
      }
    }
  }
  std::vector<Load> loads;
  loads.reserve(by_number.size());
  for (const auto& [number, load] : by_number) loads.push_back(load);
  return loads;
}

}  // namespace selvage::components::solids
