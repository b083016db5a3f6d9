#pragma once

#include "scheduler/backend/backend.hpp"

namespace selvage {

/// Adds up an array of floats over some patches of its block, x fastest, where the array lies.
/// No job may be running.
std::vector<double> sum_by_patch(const detail::Binding& array, const PatchRange& patches, Home home,
                                 const Backend& backend);

}  // namespace selvage
