#pragma once

#include "scheduler/backend/backend.hpp"

namespace selvage {

/// Any number of copies, which run in one launch.
class CopyTable {
 public:
  CopyTable() = default;
  CopyTable(std::vector<detail::Copy> copies, const Backend& backend, int device);

  bool empty() const { return copies_.empty(); }
  void launch(Queue& queue) const;

 private:
  std::vector<detail::Copy> copies_;
  std::vector<std::int64_t> first_chunks_;  // of each copy on a device, and the total at the end
  std::shared_ptr<const detail::Copy> mirrored_copies_;
  std::shared_ptr<const std::int64_t> mirrored_chunks_;
  std::shared_ptr<const int> copy_of_chunk_;
};

}  // namespace selvage
