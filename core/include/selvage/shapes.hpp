// Uintah's geometry objects, and its way to fill them with particles.
#pragma once

#include <selvage/input.hpp>

#include <functional>
#include <map>

namespace selvage {

/// A part of space. Its surface belongs to it, but for where a difference cuts. It is for the host.
class Shape {
 public:
  /// `contains` is asked only from `lower` to `upper`. Without a `depth`, that is 0 everywhere.
  Shape(Vec3 lower, Vec3 upper, std::function<bool(Vec3)> contains,
        std::function<double(Vec3)> depth = {})
      : lower_(lower), upper_(upper), contains_(std::move(contains)), depth_(std::move(depth)) {}

  Vec3 lower() const { return lower_; }
  Vec3 upper() const { return upper_; }
  bool contains(Vec3 point) const;
  /// The surface is at least this far away. It is negative outside.
  double depth(Vec3 point) const { return depth_ ? depth_(point) : 0; }

  /// Calls `visit` with each seed in the shape. A cell's seeds are the centres of its `resolution`
  /// equal parts, z fastest.
  void seed(const Grid& grid, Int3 cell, Int3 resolution,
            const std::function<void(Vec3)>& visit) const;

 private:
  Vec3 lower_;
  Vec3 upper_;
  std::function<bool(Vec3)> contains_;
  std::function<double(Vec3)> depth_;
};

/// Reads shapes in the order of the file, and remembers their labels.
class ShapeReader {
 public:
  /// The union of the shapes among the children of an element, such as a <geom_object>.
  Shape read(const Input& parent);

 private:
  std::vector<Shape> read_children(const Input& parent);
  Shape read_labelled(const Input& element, const std::string& kind);
  Shape read_new(const Input& element, const std::string& kind);

  std::map<std::string, std::pair<std::string, Shape>> labelled_;  // with the kind of each
};

}  // namespace selvage
