/// @file
/// Uintah's geometry objects, and its rule for filling them with particles. For host code only.
#pragma once

#include <selvage/input.hpp>

#include <cmath>
#include <functional>
#include <map>
#include <span>

namespace selvage {

/// A region of space. It includes its surface, except where a difference cuts it.
class Shape {
 public:
  /// A shape within the bounding box from `lower` to `upper`. `contains` is called only for points
  /// in that box. Without a `depth` function, the depth is 0 everywhere.
  Shape(Vec3 lower, Vec3 upper, std::function<bool(Vec3)> contains,
        std::function<double(Vec3)> depth = {})
      : lower_(lower), upper_(upper), contains_(std::move(contains)), depth_(std::move(depth)) {}

  ///@{
  /// The corners of a bounding box, which need not be tight.
  Vec3 lower() const { return lower_; }
  Vec3 upper() const { return upper_; }
  ///@}
  /// Whether the point is in the shape.
  bool contains(Vec3 point) const;
  /// A lower bound on the distance to the surface, with a negative sign outside the shape.
  double depth(Vec3 point) const { return depth_ ? depth_(point) : 0; }

  /// Calls `visit` with each of a cell's seeds that lies in the shape, z fastest. The seeds are the
  /// centres of the equal parts into which `resolution` divides the cell.
  void seed(const Grid& grid, Int3 cell, Int3 resolution,
            const std::function<void(Vec3)>& visit) const;
  /// Reports an error at `element` if no seed of the grid lies in the shape. The message calls the
  /// shape `name`.
  void require_seed(const Grid& grid, Int3 resolution, const Input& element,
                    std::string_view name) const;

 private:
  bool has_seed(const Grid& grid, const Box& cells, Int3 resolution) const;

  Vec3 lower_;
  Vec3 upper_;
  std::function<bool(Vec3)> contains_;
  std::function<double(Vec3)> depth_;
};

/// Many shapes in a tree of bounding boxes, so that a query tests only those nearby.
class ShapeSet {
 public:
  /// Builds the tree. The shapes are numbered from 0, in the order given.
  explicit ShapeSet(std::vector<Shape> shapes);

  /// The numbers, in ascending order, of the shapes whose bounding boxes meet this box.
  std::vector<int> near(Vec3 lower, Vec3 upper) const;

  ///@{
  /// As in `Shape`, for the union of the shapes.
  Vec3 lower() const { return branches_[1].bounds.lower; }
  Vec3 upper() const { return branches_[1].bounds.upper; }
  bool contains(Vec3 point) const;
  double depth(Vec3 point) const;
  ///@}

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

/// Reads shapes from the input, and remembers their labels so that later shapes can reuse them.
class ShapeReader {
 public:
  /// The union of the shapes among the children of an element, such as a `<geom_object>`.
  Shape read(const Input& parent);

 private:
  std::vector<Shape> read_children(const Input& parent);
  Shape read_labelled(const Input& element, const std::string& kind);
  Shape read_new(const Input& element, const std::string& kind);

  std::map<std::string, std::pair<std::string, Shape>> labelled_;  // with the kind of each
};

}  // namespace selvage
