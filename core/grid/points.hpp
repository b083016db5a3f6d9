#pragma once

#include <array>

#include "core/grid/level.hpp"

namespace selvage {

/// The offsets from a cell to the points around it. A point belongs to the first cell that exists
/// among those which these lead to it from.
std::vector<Int3> corners_of_a_cell(Centring centring);

/// The points of one centring on a level: which exist, who owns each, and where the boundary is.
///
/// Each point has one owner. A shared node or face goes to the cell on its high side if there is
/// one, so a periodic axis of N cells has N nodes. None of this depends on the patches.
class Points {
 public:
  /// `extra` is the number of layers beyond each boundary.
  Points(const Level& level, Centring centring, Int3 extra);

  const Level& level() const { return *level_; }
  Centring centring() const { return centring_; }
  Int3 extra() const { return extra_; }

  /// Without the extra layers.
  const BoxSet& domain() const { return domain_; }
  /// With them.
  const BoxSet& all() const { return all_; }
  /// The points, extra ones included, that go with some `cells` of one of the level's boxes.
  BoxSet owned_by(int grid_box, const Box& cells) const;

  /// The outermost layer of the domain wherever it is exposed towards `face`.
  const BoxSet& side(Face face) const { return sides_[index_of(face)]; }
  /// The points that lie on the boundary itself. Cells have none.
  BoxSet boundary() const;
  /// The extra points beyond `face`, with their edges and corners.
  BoxSet beyond(Face face) const;

 private:
  void claim(Int3 layers);
  void find_sides();

  const Level* level_;
  Centring centring_;
  Int3 extra_;
  BoxSet domain_;
  BoxSet all_;
  std::vector<BoxSet> owned_;  // by grid box
  std::array<BoxSet, 6> sides_;
};

}  // namespace selvage
