#pragma once

#include "taskgraph/model/program.hpp"

namespace selvage {

/// The framework's own kernels between two levels, for `analyse`.
detail::KernelCall resampling_kernel(const Resampling& how, std::span<const double> weights);

}  // namespace selvage
