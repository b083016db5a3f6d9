#pragma once

#include "scheduler/backend/backend.hpp"

namespace selvage {

/// Adds up an array of floats over each patch of a block, x fastest, where the array lies. No job
/// may be running.
std::vector<double> sum_by_patch(const detail::Binding& array, const Level& level,
                                 const Block& block, const Backend& backend);

}  // namespace selvage
