#pragma once

#include "core/settings/time_rules.hpp"

namespace selvage {

/// Lets a run end after so many steps, and at no simulated time. `time` is the <Time> block.
void fix_step_count(const Input& time, std::int64_t steps, TimeRules& rules);

}  // namespace selvage
