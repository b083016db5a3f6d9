#pragma once

#include "settings.hpp"

namespace selvage::components::gas {

/// The points of one level by which cells take their shares of the objects. A sample belongs to the
/// last object that holds it, or else to the number after the last.
class Samples {
 public:
  /// It is told of so many samples of one owner, and returns whether to go on.
  using Visitor = std::function<bool(std::size_t owner, double count)>;

  /// `tree` holds the objects' shapes.
  Samples(const std::vector<Object>& objects, const ShapeSet& tree, const Grid& grid, int a_side);

  const Grid& grid() const { return grid_; }
  double in_a_cell() const { return 1.0 * a_side_ * a_side_ * a_side_; }
  double volume_of_one() const { return pitch_[0] * pitch_[1] * pitch_[2]; }

  /// Returns false if the visitor has stopped it. The work follows the objects' surfaces, since a
  /// fine level has far too many samples to look at.
  bool visit(const Box& cells, const Visitor& visitor) const;

 private:
  using Index = Vec<std::int64_t, 3>;
  using Candidates = std::vector<int>;  // the last object first

  Vec3 position(const Index& sample) const;
  std::size_t owner_of(Vec3 point, const Candidates& candidates) const;
  bool visit_block(const Index& first, const Index& last, const Candidates& candidates,
                   const Visitor& visitor) const;

  const std::vector<Object>* objects_;
  const ShapeSet* tree_;
  Grid grid_;
  int a_side_;
  Vec3 pitch_;
};

}  // namespace selvage::components::gas
