#pragma once

#include "taskgraph/model/plan.hpp"

namespace selvage {

/// For each node, whether it can be launched together with the one before: on the same stream of a
/// device, and without delaying either of them or anything that waits for them.
std::vector<bool> joins_previous(const Plan& plan);

}  // namespace selvage
