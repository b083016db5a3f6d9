// Balances a refined level, whose patches are few enough to list and change with every regrid.
#pragma once

#include "loadbalancer/shares.hpp"

namespace selvage {

/// Lines the patches of `boxes` up along the curve through `domain`, and cuts it by their cells:
/// equally among the ranks, and then among the homes of each. The result is merged blocks of that
/// level, ordered by owner.
std::vector<Block> assign_refined_level(int level, const Box& domain,
                                        const std::vector<GridBox>& boxes,
                                        const std::vector<std::vector<Share>>& homes_by_rank);

/// Joins disjoint boxes wherever they form a box.
std::vector<Box> merge_boxes(const std::vector<Box>& boxes);

}  // namespace selvage
