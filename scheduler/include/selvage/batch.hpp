/// @file
/// Flow tasks that are too small to fill a device alone.
#pragma once

#include <selvage/detail/flow_data.hpp>

namespace selvage {

/// Does the work of many flow tasks in one call. Each of them describes its work as an `Item`. A
/// device takes all that are ready together, whatever their sizes, and a core takes one at a time.
/// The result for an item should not depend on the others. A copy is the same batch.
template <class Item>
class Batch {
 public:
  /// `run` is called as a flow task is, with at least one item.
  explicit Batch(std::function<void(Site&, std::span<const Item>)> run)
      : kind_(detail::batch_kind<Item>(std::move(run))) {}

 private:
  friend class Flow;
  std::shared_ptr<const detail::BatchKind> kind_;
};

}  // namespace selvage
