// The shapes that a few numbers describe.
#pragma once

#include <selvage/shapes.hpp>

namespace selvage {

inline double length_of(Vec3 v) { return std::sqrt(dot(v, v)); }

Shape read_box_shape(const Input& box);
Shape read_sphere(const Input& sphere);
Shape read_cylinder(const Input& cylinder);
Shape read_cone(const Input& cone);
Shape read_ellipsoid(const Input& ellipsoid);
Shape read_torus(const Input& torus);
Shape read_parallelepiped(const Input& element);
Shape read_polyhedron(const Input& polyhedron);

}  // namespace selvage
