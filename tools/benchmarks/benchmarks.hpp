// Each prints a Markdown table.
#pragma once

#include "tools/benchmarks/harness.hpp"

namespace selvage::bench {

void uneven_tasks(const Machine& machine);
void busy_waits(const Machine& machine);
void shared_stencil(const Machine& machine);
/// On two ranks.
void delayed_messages(const Machine& machine);

}  // namespace selvage::bench
