// A GPU cannot throw, so a task on the cores reports the bad pivot that it has found.
#pragma once

#include <fmt/format.h>
#include <selvage/flow.hpp>

#include <cmath>

#include "dense/kernels.hpp"

namespace selvage::dense {

/// All that the message about a bad pivot needs.
struct DiagonalTile {
  std::string matrix;
  int index;
  int first_row;
  bool needs_positive;

  std::string describe(const PivotCheck& check) const {
    const std::string place = fmt::format("the pivot of row {}, in tile ({},{}) of matrix '{}',",
                                          first_row + check.bad.row, index, index, matrix);
    if (!std::isfinite(check.bad.size) || !std::isfinite(check.tiny)) {
      return place + " is not finite, or an entry beside it. Check the entries, or scale them.";
    }
    if (needs_positive && check.bad.size < -check.tiny) {
      return fmt::format("{} is {:.3g}, so the matrix is not positive definite. Factor it by LU.",
                         place, check.bad.size);
    }
    return fmt::format(
        "{} is tiny: {:.3g}, and it must exceed {:.3g}. The solver does not pivot, so reorder or "
        "scale the equations, and check that they are not singular.",
        place, check.bad.size, check.tiny);
  }
};

/// The verdicts form a chain through `before`, so the first bad pivot is the one reported.
inline void insert_verdict(Flow& flow, const DiagonalTile& diagonal,
                           const Handle<PivotCheck[]>& check, const Handle<PivotCheck[]>& before) {
  const auto judge = [diagonal](Site& /*site*/, std::span<PivotCheck> found, auto... /*before*/) {
    if (found[0].bad.row >= 0) throw std::runtime_error(diagonal.describe(found[0]));
  };
  const Insertion verdict{.name = "check pivots", .urgent = true};
  if (before) {
    flow.insert(verdict, judge, modify(check), read(before));
  } else {
    flow.insert(verdict, judge, modify(check));
  }
}

}  // namespace selvage::dense
