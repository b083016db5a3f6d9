#include "arches/flow.hpp"

namespace selvage::components::fire {

void count_inflow(Stage&, const Scalar&, const StageStart&, const SourceSum&) {}
void declare_balances(Stage&) {}

}  // namespace selvage::components::fire
