#pragma once

#include <set>

#include "communicator.hpp"
#include "refinement_rules.hpp"

namespace selvage {

/// Some of the tiles of a level that the regridder makes.
class TileSet {
 public:
  explicit TileSet(const RefinementRules::FinerLevel& level);

  /// Adds the tiles that hold any of these cells of the level, or a periodic image of one.
  void add(const Box& cells);
  /// Likewise for the cells over the flagged ones of a box of the level before, with a margin in
  /// that level's cells. `flags` run through the box, x fastest.
  void add_flagged(const Box& coarse, std::span<const std::int32_t> flags, Int3 margin);
  /// All ranks call it together, and get the tiles of all.
  void unite(const Communicator& ranks);

  bool includes(const TileSet& other) const;
  /// Each tile is a patch.
  std::vector<GridBox> boxes() const;

 private:
  using Position = std::array<int, 3>;

  Box tiles_of(const Box& cells) const;
  void add_tile(Int3 position);

  const RefinementRules::FinerLevel* level_;
  Int3 counts_{};
  std::set<Position> tiles_;
};

}  // namespace selvage
