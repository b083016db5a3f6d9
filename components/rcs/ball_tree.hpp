// Finds the balls that come near a point.
#pragma once

#include <selvage/compression.hpp>

#include <optional>

#include "boundary_elements/surface.hpp"

namespace selvage::components::radar {

class BallTree {
 public:
  explicit BallTree(std::vector<Ball> balls);
  /// Of balls around the triangles.
  static BallTree around(const bem::Surface& surface);

  /// The indices of the balls that meet this one.
  std::vector<int> meeting(const Ball& ball) const;
  /// Likewise for a ray, whose direction has the length 1.
  std::vector<int> along(const Vec3& start, const Vec3& direction) const;

 private:
  void divide(int first, int end);
  template <class Meets>
  void search(int first, int end, const Meets& meets, std::vector<int>& found) const;

  std::vector<Ball> balls_;
  std::vector<int> order_;
  std::vector<Ball> bounds_;  // of each range of that order, at its middle
};

/// From the nearest point of the triangle.
double distance_to(const bem::Triangle& triangle, const Vec3& point);

/// Where a segment passes through a triangle's plane.
struct Crossing {
  Vec3 place;
  double margin;  ///< The least barycentric coordinate, which is negative outside the triangle.
  double depth;   ///< Of the end that is nearer to the plane.
};
std::optional<Crossing> crossing_of(const bem::Triangle& triangle, const Vec3& from,
                                    const Vec3& to);

}  // namespace selvage::components::radar
