#pragma once

#include <unordered_set>

#include "core/grid/refinement_rules.hpp"
#include "core/parallel/communicator.hpp"
#include "scheduler/kernels/flag_scan.hpp"
#include "taskgraph/model/program.hpp"

namespace selvage {

/// Some of the patches of a level that the regridder makes.
class PatchSet {
 public:
  explicit PatchSet(const RefinementRules::FinerLevel& level);

  /// Adds the patches that hold any of these cells of the level, or a periodic image of one.
  void add(const Box& cells);
  /// Likewise for a patch that `finder` has given.
  void add_patch(Int3 position);
  /// All ranks call it together, and get the patches of all.
  void unite(const Communicator& ranks);

  /// The margin counts cells of the level before.
  PatchFinder finder(Int3 margin) const;
  bool contains(Int3 position) const { return patches_.contains(wrapped(position)); }
  /// Neighbouring patches are merged into boxes.
  std::vector<GridBox> boxes() const;

 private:
  using Position = std::array<int, 3>;
  struct Hash {
    std::size_t operator()(const Position& at) const noexcept {
      constexpr std::size_t prime = 1000003;
      return (at[2] * prime + at[1]) * prime + at[0];
    }
  };

  Position wrapped(Int3 position) const;

  const RefinementRules::FinerLevel* level_;
  Int3 counts_{};
  std::unordered_set<Position, Hash> patches_;
};

/// The empty sets of the levels from 1 on.
std::vector<PatchSet> no_patches(const Hierarchy& levels);
/// Widens each of those levels until the next finer one nests in it.
Cover nested_cover(const Program& program, std::vector<PatchSet> levels);

}  // namespace selvage
