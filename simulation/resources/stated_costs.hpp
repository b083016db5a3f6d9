// Costs that are not measured: the component's weights, or else the input's model.
#pragma once

#include "loadbalancer/costs.hpp"
#include "simulation/setup/problem.hpp"

namespace selvage {

bool has_stated_costs(const Problem& problem);
/// `work` is what kernels have counted on the patch.
float stated_cost(const Problem& problem, int grid_box, Int3 position, double time, double work,
                  double particles);
/// Before anything has run. Without stated costs, each patch costs its cells.
Costs first_costs(const Problem& problem, double time);

}  // namespace selvage
