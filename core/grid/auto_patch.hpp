#pragma once

#include <selvage/geometry.hpp>

#include <optional>

namespace selvage {

/// How Uintah cuts a box of `cells` into `total` patches, if each can have a cell.
std::optional<Int3> best_patch_counts(int total, Int3 cells);

}  // namespace selvage
