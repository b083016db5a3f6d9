#pragma once

#include <selvage/input.hpp>

#include "core/grid/refinement_rules.hpp"

namespace selvage {

/// `root` is the top of the input, and `base` its level 0.
RefinementRules read_refinement_rules(const Input& root, const Level& base, int ranks);
/// Whether any level can end inside the domain, and so needs ghosts from the level before.
bool may_have_edges(const RefinementRules& rules);
/// For a component that needs lock step.
void require_lock_step(const Input& root, RefinementRules& rules);

}  // namespace selvage
