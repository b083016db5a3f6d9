// Balances a refined level, whose boxes change with every regrid.
#pragma once

#include <functional>

#include "loadbalancer/shares.hpp"

namespace selvage {

/// Of some patches of a level, in a step of level 0. It is finite and not negative.
using PatchCost = std::function<double(int level, const PatchRange& patches)>;

/// Lines the patches of `boxes` up along the curve through `domain`, and cuts it by their costs
/// among the homes of all ranks, in proportion to the homes' weights. The result is blocks of that
/// level, ordered by owner. A box that no cut meets is one block, and its patches are not visited.
std::vector<Block> assign_refined_level(int level, const Box& domain,
                                        const std::vector<GridBox>& boxes,
                                        const std::vector<std::vector<Share>>& homes_by_rank,
                                        const PatchCost& cost_of);

}  // namespace selvage
