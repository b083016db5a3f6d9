#pragma once

#include <selvage/detail/accumulator.hpp>

#include "scheduler/device/device.hpp"

namespace selvage {

/// Combines a GPU's shards of a reduction into one, in pinned memory, and zeroes them.
struct Fold {
  detail::Word* shards;
  detail::Word* total;
  int components;
  detail::Combine combine;
};

void launch_fold(const Fold& fold, Queue& queue);

}  // namespace selvage
