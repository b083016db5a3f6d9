#pragma once

#include "tools/benchmarks/harness.hpp"

namespace selvage::bench {

/// A general task on each of many one-cell patches. It spins on the host, and then launches a
/// kernel that takes that patch's `device_seconds`.
Setting independent_tasks(double host_seconds, const std::vector<double>& device_seconds);
/// Five points on 16384^2 cells in patches of 512^2, as a kernel or as a general task.
Setting flat_stencil(bool by_patch);
/// Seven points on a grid that two ranks cut across z.
Setting tall_stencil();

}  // namespace selvage::bench
