// Which of a node's GPUs each of its ranks takes.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace selvage {

struct VisibleGpu {
  std::string address;    ///< The same for every rank, whatever its number there.
  bool is_near;           ///< It hangs on a processor that the rank runs on.
  bool is_taken = false;  ///< The rank chose it before MPI started.
};
using GpuView = std::vector<VisibleGpu>;

/// For each rank, places in its own view. Ranks get near GPUs where they can, and share only when
/// they must. With `several`, spare GPUs are assigned too, in equal numbers.
std::vector<std::vector<int>> assign_gpus(const std::vector<GpuView>& views, bool several);

/// What the launcher says of a rank's place on its node.
struct LocalRank {
  int rank;
  int size;
};
std::optional<LocalRank> launchers_local_rank();

/// What a rank takes before it can talk to the others: the GPU of its number on the node. It waits
/// for a nearer one, unless MPI `needs_gpu` when it starts.
std::optional<int> gpu_before_mpi(const GpuView& view, int launched_rank, bool needs_gpu);

/// One rank's share. Some MPI libraries see each rank alone on its node, and then `launched`
/// counts.
std::vector<int> choose_gpus(std::vector<GpuView> views, int rank_on_node,
                             std::optional<LocalRank> launched, bool several);

}  // namespace selvage
