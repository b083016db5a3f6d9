#include "core/grid/auto_patch.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <vector>

namespace selvage {
namespace {

/// Uintah's measure of how badly a layout of patches suits a box.
double misfit(Int3 patches, Int3 cells) {
  const auto ratio = [](Int3 counts, int a, int b) {
    const int whole_times = std::max(counts[a], counts[b]) / std::min(counts[a], counts[b]);
    return static_cast<double>(whole_times);
  };
  for (int axis = 0; axis < 3; ++axis) {
    if (cells[axis] == 1) return std::abs(patches[(axis + 1) % 3] - patches[(axis + 2) % 3]);
  }
  return std::hypot(ratio(patches, 0, 1) - ratio(cells, 0, 1),
                    ratio(patches, 1, 2) - ratio(cells, 1, 2),
                    ratio(patches, 0, 2) - ratio(cells, 0, 2));
}

/// Every way to assign the prime factors of `total` to the axes that leaves each patch a cell.
std::vector<Int3> layouts_of(int total, Int3 cells) {
  std::vector<Int3> layouts{{1, 1, 1}};
  for (int factor = 2; total > 1;) {
    if (total % factor != 0) {
      factor = factor > total / factor ? total : factor + 1;
      continue;
    }
    total /= factor;
    std::vector<Int3> finer;
    std::set<std::array<int, 2>> seen;
    for (const Int3 layout : layouts) {
      for (int axis = 0; axis < 3; ++axis) {
        Int3 next = layout;
        next[axis] *= factor;
        if (next[axis] <= cells[axis] && seen.insert({next[0], next[1]}).second) {
          finer.push_back(next);
        }
      }
    }
    layouts = std::move(finer);
  }
  return layouts;
}

}  // namespace

std::optional<Int3> best_patch_counts(int total, Int3 cells) {
  const std::vector<Int3> layouts = layouts_of(total, cells);
  if (layouts.empty()) return std::nullopt;
  return *std::min_element(layouts.begin(), layouts.end(),
                           [&](Int3 a, Int3 b) { return misfit(a, cells) < misfit(b, cells); });
}

}  // namespace selvage
