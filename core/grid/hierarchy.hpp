#pragma once

#include <algorithm>
#include <deque>

#include "core/grid/refinement_rules.hpp"

namespace selvage {

/// Takes points to those that they see on a finer or a coarser level. By default it is none.
struct LevelMap {
  Int3 finer_by{1, 1, 1};
  Int3 coarser_by{1, 1, 1};
  Centring centring = Centring::cell;

  Box operator()(const Box& points) const;
  BoxSet operator()(const BoxSet& points) const;
  bool operator==(const LevelMap&) const = default;
};

/// The coarse indices whose first fine index is among `fine`. Disjoint boxes stay disjoint.
constexpr Box coarse_within(const Box& fine, Int3 ratio) {
  return {-coarse_index(-fine.lo, ratio), -coarse_index(-fine.hi, ratio)};
}

/// How many steps a subcycled level takes in each of the level before it.
constexpr int steps_for(Int3 ratio) { return std::max({ratio[0], ratio[1], ratio[2]}); }

/// The input's levels, from the coarsest on, and then the coarsened ones that are made from level
/// 0.
///
/// Here a refined level is the whole domain in its cells. Which parts of it exist is up to a
/// layout, so that a new grid needs no new program. A coarse cell exists if it covers any finer
/// one, so at an odd size the last one overhangs the domain.
class Hierarchy {
 public:
  explicit Hierarchy(const Level& base, RefinementRules rules = {});

  int size() const { return static_cast<int>(made_.size()) + 1; }
  const Level& operator[](int level) const { return level == 0 ? *base_ : made(level).level; }
  /// For a level above 0: between it and the one that it was made from.
  Int3 ratio_of(int level) const { return made(level).ratio; }

  const RefinementRules& rules() const { return rules_; }
  int input_levels() const { return rules_.levels(); }
  bool is_refined() const { return input_levels() > 1; }
  bool is_coarsened(int level) const { return level >= input_levels(); }
  /// Within a step of level 0.
  int substeps(int level) const;
  /// Whether all of the level exists, for the whole run.
  bool covers_domain(int level) const;

  /// Equal arguments give the same level.
  int coarsen(int level, Int3 ratio);
  /// The level that is coarser by `ratio`, of either kind.
  std::optional<int> find(int level, Int3 ratio) const;
  /// These two are for coarsened levels. The second gives the finer level's box that a box came
  /// from.
  int finer_than(int level) const { return made(level).source; }
  int origin_of(int level, int grid_box) const { return made(level).origins[grid_box]; }

  /// For these two, both levels are the input's, or one is the other or was made from it.
  LevelMap map(int from, int to, Centring centring = Centring::cell) const;
  /// The box of cells of `to` that corresponds to one of the boxes of `from`.
  Box counterpart(int from, int grid_box, int to) const;

 private:
  struct Made {
    int source;
    Int3 ratio;
    std::vector<int> origins;
    Level level;
  };
  const Made& made(int level) const { return made_[level - 1]; }
  Int3 ratio_between(int coarse, int fine) const;

  const Level* base_;
  RefinementRules rules_;
  std::deque<Made> made_;  // whose addresses last
};

}  // namespace selvage
