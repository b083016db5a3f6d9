#pragma once

#include <memory>

#include "core/parallel/communicator.hpp"

namespace selvage {

/// This rank's part of its node. It stays within the mask that the launcher gave it.
class Placement {
 public:
  /// All ranks call this together. Finding the GPUs takes some time.
  Placement(const Communicator& ranks, bool finds_gpus);
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;
  ~Placement();

  /// The processors that this rank may use, such as "0-3".
  const std::string& mask() const { return mask_; }
  /// The cores of the mask, divided among the ranks that have the same one. At least 1.
  int share_of_cores() const { return share_; }
  /// Binds the calling thread, one of `threads`, to a core. If there are not as many threads as
  /// cores in the share, it leaves it to the system, which knows about other programs.
  void pin(int thread, int threads) const;

  /// Whether the device at a bus address hangs on a processor of this rank's, or nobody knows.
  bool is_near(const std::string& address) const;
  /// Likewise before MPI has started, when a rank knows only its own mask.
  static std::vector<bool> are_near_mask(const std::vector<std::string>& addresses);
  /// NVIDIA's, whether this rank may use them or not.
  int gpus_on_node() const;
  /// Likewise before MPI or CUDA has started.
  static int count_gpus();

  /// What one core can count on in the last level of cache.
  std::int64_t cache_bytes() const;

 private:
  struct Topology;

  void release_from_openmp() const;

  std::unique_ptr<Topology> topology_;
  std::string mask_;
  int first_core_ = 0;  // of the share, counted within the mask
  int cores_ = 0;
  int share_ = 1;
  bool leaves_pinning_to_openmp_ = false;
};

}  // namespace selvage
