// Random refined grids of three levels.
#pragma once

#include <selvage/component.hpp>

#include "simulation/refinement/patch_set.hpp"
#include "simulation/setup/nesting.hpp"
#include "tests/support/checks.hpp"

namespace selvage::test {

/// Some patches of the finest level, those that they need of the middle one, and a few more there.
inline Cover random_cover(const Program& program, Dice& dice) {
  const auto& rules = program.levels->rules().finer;
  std::vector<PatchSet> patches = no_patches(*program.levels);
  for (const int level : {2, 1}) {
    for (int n = dice.between(0, 4); n > 0; --n) {
      const Box& domain = rules[level - 1].grid.cells;
      const Int3 cell = dice.between(domain.lo, domain.hi - Int3::filled(1));
      patches[level - 1].add({cell, cell + dice.between(Int3::filled(1), Int3::filled(3))});
    }
  }
  return nested_cover(program, std::move(patches));
}

inline RefinementRules random_rules(Grid grid, Dice& dice) {
  RefinementRules rules{.lock_step = dice.one_in(3), .regridder = RefinementRules::Regridder{}};
  for (const int most : {3, 2}) {
    const Int3 ratio = dice.between(Int3::filled(1), Int3::filled(most));
    grid.cells = LevelMap{.finer_by = ratio}(grid.cells);
    for (int axis = 0; axis < 3; ++axis) grid.spacing[axis] /= ratio[axis];
    rules.finer.push_back({ratio, grid, {}, ratio * dice.between(1, 2)});
  }
  return rules;
}

/// A component from three functions.
class Declared : public RefinedComponent {
 public:
  using Declare = std::function<void(Tasks&)>;

  Declared(Declare initialize, Declare advance, std::function<void(Refinement&)> refine = nullptr)
      : initialize_(std::move(initialize)),
        advance_(std::move(advance)),
        refine_(std::move(refine)) {}

  void initialize(Tasks& tasks) override { initialize_(tasks); }
  void advance(Tasks& tasks) override { advance_(tasks); }
  void refine(Refinement& refinement) override {
    if (refine_) refine_(refinement);
  }

 private:
  Declare initialize_;
  Declare advance_;
  std::function<void(Refinement&)> refine_;
};

inline std::vector<std::string> on_three_levels(const std::vector<std::string>& names) {
  std::vector<std::string> all;
  for (const std::string& name : names) {
    for (int level = 0; level < 3; ++level) all.push_back(detail::name_on_level(name, level));
  }
  return all;
}

}  // namespace selvage::test
