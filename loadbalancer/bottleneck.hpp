#pragma once

#include <span>

#include "loadbalancer/chain.hpp"

namespace selvage {

/// The least that max(load / speed) can be when the ranks take consecutive parts of `chain` in
/// their order. A part may be empty. The result is exact: it is that quotient for some part.
double least_bottleneck(const Chain& chain, std::span<const double> speeds);

/// The largest load, up to `total`, for which load / speed is at most `time`.
std::int64_t load_within(double time, double speed, std::int64_t total);

}  // namespace selvage
