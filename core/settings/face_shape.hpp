#pragma once

#include <functional>

#include "core/grid/points.hpp"

namespace selvage {

/// The part of the boundary that a <Face> names: a whole side, or a shape on one.
class FaceShape {
 public:
  FaceShape(const Input& element, const Level& level);

  Face face() const { return face_; }
  bool is_whole_side() const { return !contains_; }
  /// The points of the side that it covers. A cell counts by the centre of its outer face.
  BoxSet covered(const Points& points) const;

 private:
  void read_shape(const Input& element, std::string_view kind);

  const Level* level_;
  Face face_ = Face::x_minus;
  int plane_ = 0;  // the index of the nodes that a shape lies on
  std::function<bool(Vec3)> contains_;
};

}  // namespace selvage
