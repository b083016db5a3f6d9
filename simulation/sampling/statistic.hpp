#pragma once

#include "core/settings/sampling_rules.hpp"
#include "taskgraph/model/declarations.hpp"

namespace selvage {

/// A running mean or variance. It is a field like any other, which the steps update.
struct Statistic {
  Input element;
  std::vector<std::string> fields;  ///< A variance has a hidden mean too.
  double start;
  /// Such as "mean of density from time 2". A checkpoint's values count only if it is the same.
  std::string definition;

  /// Whether any step up to `time` has counted. The last of them had the size `dt`.
  bool has_begun(double time, double dt) const;
};

/// Checks the rule, and adds its tasks.
Statistic declare_statistic(const StatisticRule& rule, double initial_time,
                            detail::Declarations& declarations);

}  // namespace selvage
