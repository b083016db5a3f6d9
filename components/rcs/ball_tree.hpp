// Finds the balls that come near a point.
#pragma once

#include <selvage/compression.hpp>

#include "boundary_elements/surface.hpp"

namespace selvage::components::radar {

class BallTree {
 public:
  explicit BallTree(std::vector<Ball> balls);
  /// Of balls around the triangles.
  static BallTree around(const bem::Surface& surface);

  /// The indices of the balls that meet this one.
  std::vector<int> meeting(const Ball& ball) const;

 private:
  void divide(int first, int end);
  void search(int first, int end, const Ball& ball, std::vector<int>& found) const;

  std::vector<Ball> balls_;
  std::vector<int> order_;
  std::vector<Ball> bounds_;  // of each range of that order, at its middle
};

/// From the nearest point of the triangle.
double distance_to(const bem::Triangle& triangle, const Vec3& point);

}  // namespace selvage::components::radar
