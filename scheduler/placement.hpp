#pragma once

#include <memory>
#include <optional>

#include "communicator.hpp"

namespace selvage {

/// This rank's part of its node. It stays within the mask that the launcher gave it.
class Placement {
 public:
  /// All ranks call this together.
  explicit Placement(const Communicator& ranks);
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

  int rank_on_node() const { return rank_on_node_; }
  /// In bytes; 0 if unknown.
  double node_memory() const;

 private:
  struct Topology;

  std::unique_ptr<Topology> topology_;
  std::string mask_;
  int first_core_ = 0;  // of the share, counted within the mask
  int cores_ = 0;
  int share_ = 1;
  int rank_on_node_ = 0;
};

/// Reads a control group's limit, such as memory.max or cpu.max. Infinite if there is none.
double container_limit(const std::string& file);

/// Which visible GPU a rank takes. Some MPI libraries see each rank alone on its node, and then
/// the number that the launcher gave it decides.
int choose_gpu(int rank_on_node, std::optional<int> launchers_local_rank, int visible_gpus);
std::optional<int> launchers_local_rank();

}  // namespace selvage
