#pragma once

#include <selvage/input.hpp>

#include "core/grid/refinement_rules.hpp"

namespace selvage {

/// `root` is the top of the input, and `base` its level 0.
RefinementRules read_refinement_rules(const Input& root, const Level& base, int ranks);
/// For a component that needs lock step. Levels without edges have no ghosts from the level before,
/// so they stay as they are.
void require_lock_step(const Input& root, RefinementRules& rules);

}  // namespace selvage
