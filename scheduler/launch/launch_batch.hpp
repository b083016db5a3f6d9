#pragma once

#include <selvage/patch.hpp>

#include <mutex>

namespace selvage::detail {

/// Joins the equal kernels that a general task launches for neighbouring patches on a device. Each
/// patch's own launches keep their order. Several threads may use it.
class LaunchBatch {
 public:
  bool add(const PatchContext& patch, const KernelOnBox& launch);
  void start(const PatchContext& patch, bool for_good);

 private:
  struct Launch {
    void (*run)(const void* functor, const Sweep& sweep);
    std::vector<std::max_align_t> functor;
    std::vector<Binding> bindings;
    std::vector<Box> boxes = {};

    bool equals(const KernelOnBox& other) const;
  };
  void start_all(const PatchContext& patch);

  std::mutex mutex_;
  std::vector<Launch> waiting_;
  std::size_t started_ = 0;  // Launches are numbered on from those.
};

}  // namespace selvage::detail
