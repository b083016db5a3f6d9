#pragma once

#include "scheduler/kernels/finite_scan.hpp"
#include "scheduler/runtime.hpp"

namespace selvage {

/// The plain names of those `variables` that single precision can hold after `step`, which is the
/// newest and complete: the largest magnitude of each component is zero or a normal float. All
/// ranks call it together.
std::set<std::string> fit_for_single_precision(const std::vector<int>& variables, std::int64_t step,
                                               const Program& program, const Layout& layout,
                                               int rank, Runtime& runtime, const FiniteScan& scan);

}  // namespace selvage
