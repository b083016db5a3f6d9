// Uintah's geometry objects, and its way to fill them with particles.
#pragma once

#include <selvage/input.hpp>

#include <cmath>
#include <functional>
#include <map>
#include <span>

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
  /// Refuses `element`, as `name`, if no cell of the grid has a seed in the shape.
  void require_seed(const Grid& grid, Int3 resolution, const Input& element,
                    std::string_view name) const;

 private:
  bool has_seed(const Grid& grid, const Box& cells, Int3 resolution) const;

  Vec3 lower_;
  Vec3 upper_;
  std::function<bool(Vec3)> contains_;
  std::function<double(Vec3)> depth_;
};

/// Many shapes in a tree of their bounds, so that a query looks only at those nearby.
class ShapeSet {
 public:
  explicit ShapeSet(std::vector<Shape> shapes);

  /// The numbers, in order, of the shapes whose bounds meet this box.
  std::vector<int> near(Vec3 lower, Vec3 upper) const;

  /// These four are of the union.
  Vec3 lower() const { return branches_[1].bounds.lower; }
  Vec3 upper() const { return branches_[1].bounds.upper; }
  bool contains(Vec3 point) const;
  double depth(Vec3 point) const;

 private:
  struct Bounds {
    Vec3 lower = Vec3::filled(HUGE_VAL);
    Vec3 upper = Vec3::filled(-HUGE_VAL);

    double gap_to(const Bounds& other) const;  // the widest along an axis; positive if apart
    void include(const Bounds& other);
  };
  struct Branch {
    Bounds bounds;
    int shape = -1;  // of a leaf
  };

  void build(std::size_t branch, std::span<int> numbers);
  template <class Test>
  bool any_near(std::size_t branch, const Bounds& window, const Test& test) const;
  double deepest_in(std::size_t branch, Vec3 point, double so_far) const;

  std::vector<Shape> shapes_;
  std::vector<Branch> branches_;  // 1 is the root, and n has the children 2n and 2n + 1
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
