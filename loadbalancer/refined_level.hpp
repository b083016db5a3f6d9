// Balances a refined level, whose patches are few enough to list and change with every regrid.
#pragma once

#include <functional>

#include "loadbalancer/shares.hpp"

namespace selvage {

/// Of a patch with these cells, in a step of level 0. It is finite and not negative.
using PatchCost = std::function<double(int level, const Box& cells)>;

/// Lines the patches of `boxes` up along the curve through `domain`, and cuts it by their costs:
/// among the ranks, and then among the homes of each, in proportion to the homes' weights. The
/// result is merged blocks of that level, ordered by owner.
std::vector<Block> assign_refined_level(int level, const Box& domain,
                                        const std::vector<GridBox>& boxes,
                                        const std::vector<std::vector<Share>>& homes_by_rank,
                                        const PatchCost& cost_of);

/// Joins disjoint boxes wherever they form a box.
std::vector<Box> merge_boxes(const std::vector<Box>& boxes);

}  // namespace selvage
