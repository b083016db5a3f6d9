#pragma once

#include <deque>

#include "level.hpp"

namespace selvage {

/// Takes points to those that they see on the next finer or coarser level. By default it is none.
struct LevelMap {
  Int3 finer_by{1, 1, 1};
  Int3 coarser_by{1, 1, 1};
  Centring centring = Centring::cell;

  Box operator()(const Box& points) const;
  BoxSet operator()(const BoxSet& points) const;
};

/// The input's level, which has the number 0, and the coarser ones that are made from it. A coarse
/// cell exists if it covers any finer one, so at an odd size the last one overhangs the domain.
class Hierarchy {
 public:
  explicit Hierarchy(const Level& base) : base_(&base) {}

  int size() const { return static_cast<int>(coarse_.size()) + 1; }
  const Level& operator[](int level) const { return level == 0 ? *base_ : made(level).level; }

  /// Equal arguments give the same level.
  int coarsen(int level, Int3 ratio);
  std::optional<int> find(int level, Int3 ratio) const;
  /// These three are for levels above 0. The last gives the finer level's box that a box came from.
  int finer_than(int level) const { return made(level).finer; }
  Int3 ratio_of(int level) const { return made(level).ratio; }
  int origin_of(int level, int grid_box) const { return made(level).origins[grid_box]; }

  /// For these two, `to` is `from`, or was made from it, or the reverse.
  LevelMap map(int from, int to, Centring centring = Centring::cell) const;
  /// The box of cells of `to` that corresponds to one of the boxes of `from`.
  Box counterpart(int from, int grid_box, int to) const;

 private:
  struct Coarse {
    int finer;
    Int3 ratio;
    std::vector<int> origins;
    Level level;
  };
  const Coarse& made(int level) const { return coarse_[level - 1]; }

  const Level* base_;
  std::deque<Coarse> coarse_;  // whose addresses last
};

}  // namespace selvage
