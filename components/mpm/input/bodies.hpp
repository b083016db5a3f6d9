// A <geom_object>, and the particles that fill it.
#pragma once

#include <selvage/components/mpm/tensor.hpp>
#include <selvage/shapes.hpp>

namespace selvage::components::solids {

struct Seed {
  Vec3 position;
  Tensor size;  ///< Its columns are the particle's edges, in cells.
  double volume;
  Vec3 velocity;
  double temperature;
  double colour;
};

/// What the method makes of a particle's edges.
struct Geometry {
  Grid grid;
  bool is_axisymmetric;
  bool has_tetrahedra;

  double volume_of(Vec3 position, const Tensor& size) const;
  Tensor in_cells(Tensor edges) const;
};

struct Body {
  Body(const Input& block, bool has_colour, ShapeReader& shapes);

  /// Whether all its particles are the same parts of their cells.
  bool is_plain() const { return !points && levels == 1 && map == diagonal(1); }
  /// Those of one cell, unless it has `points`. The flag says whether one lies at the surface.
  void fill(const Geometry& geometry, Int3 cell, bool finds_surface,
            const std::function<void(const Seed&, bool)>& visit) const;
  bool is_on_surface(const Grid& grid, Vec3 position) const;
  Vec3 pitch(const Grid& grid) const;

  Input element;
  Int3 resolution;
  Seed common;  ///< A particle at the origin.
  std::optional<Shape> shape;
  /// Gives all its particles, if they lie on no lattice.
  std::function<std::vector<Seed>(const Geometry&)> points;
  Tensor map = diagonal(1);  ///< These two are applied to the lattice.
  Vec3 shift{};
  int levels = 1;       ///< Of ever smaller particles at its surface.
  double fraction = 1;  ///< The share of its volume that its material fills.
  bool is_null = false;
};

/// These two set the `points` of a body.
void read_point_file(const Input& file, Body& body);
void read_smooth_cylinder(const Input& cylinder, Body& body);

}  // namespace selvage::components::solids
