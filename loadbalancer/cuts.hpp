#pragma once

#include <span>

#include "loadbalancer/curve_order.hpp"

namespace selvage {

/// Where each rank's part of `curve_order` ends. No rank takes over 1% longer than the slowest
/// must. Within that limit, a cut lies near the even share and on a coarse boundary, and no rank is
/// left idle while patches are enough.
std::vector<std::int64_t> choose_cuts(const CurveOrder& curve_order,
                                      std::span<const double> speeds);

}  // namespace selvage
