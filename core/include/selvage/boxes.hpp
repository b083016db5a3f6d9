/// @file
/// Sets of boxes, for `region::within`. For host code only.
#pragma once

#include <selvage/geometry.hpp>

#include <vector>

namespace selvage {

/// The indices that lie in any of `boxes` and in none of `holes`, as boxes that do not overlap.
std::vector<Box> without(const std::vector<Box>& boxes, const std::vector<Box>& holes);

}  // namespace selvage
