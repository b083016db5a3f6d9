#pragma once

#include <selvage/detail/accumulator.hpp>

#include "scheduler/device/device.hpp"

namespace selvage {

/// Combines a device's shards of a reduction into one, in pinned memory, and zeroes them.
struct Fold {
  detail::Word* shards;
  detail::Word* total;
  int components;
  detail::Combine combine;
  /// If set, the shards hold all contributions. This gets the result, as the host will work it out,
  /// and the one that it had moves behind it.
  double* result = nullptr;
  bool is_boolean = false;
};

void launch_fold(const Fold& fold, Queue& queue);

}  // namespace selvage
