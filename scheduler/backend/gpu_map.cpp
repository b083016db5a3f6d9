#include "scheduler/backend/gpu_map.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "core/util/text.hpp"

namespace selvage {
namespace {

class GpuAssigner {
 public:
  explicit GpuAssigner(const std::vector<GpuView>& views) : views_(views), shares_(views.size()) {
    for (int rank = 0; rank < std::ssize(views); ++rank) {
      by_choices_[views[rank].size()].push_back(rank);
      for (const VisibleGpu& gpu : views[rank]) users_.try_emplace(gpu.address, 0);
      const auto taken = std::ranges::find(views[rank], true, &VisibleGpu::is_taken);
      if (taken != views[rank].end()) give(rank, taken);
    }
  }

  int gpu_count() const { return static_cast<int>(users_.size()); }
  const std::vector<std::vector<int>>& shares() const { return shares_; }

  /// Gives one more GPU to each rank that has fewer than `wanted`, up to `most_users` on a GPU.
  void assign(int wanted, int most_users) {
    // Those with the least choice choose first.
    for (const auto& [choices, ranks] : by_choices_) {
      for (const bool only_near : {true, false}) {
        for (const int rank : ranks) {
          if (std::ssize(shares_[rank]) < wanted) give_one(rank, most_users, only_near);
        }
      }
    }
  }

 private:
  void give_one(int rank, int most_users, bool only_near) {
    const GpuView& view = views_[rank];
    const auto gpu = std::find_if(view.begin(), view.end(), [&](const VisibleGpu& each) {
      return users_[each.address] < most_users && (each.is_near || !only_near);
    });
    if (gpu != view.end()) give(rank, gpu);
  }

  void give(int rank, GpuView::const_iterator gpu) {
    ++users_[gpu->address];
    shares_[rank].push_back(static_cast<int>(gpu - views_[rank].begin()));
  }

  const std::vector<GpuView>& views_;
  std::map<std::size_t, std::vector<int>> by_choices_;
  std::map<std::string, int> users_;
  std::vector<std::vector<int>> shares_;
};

std::optional<int> number_from_environment(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
    const auto number = parse_integer(text == nullptr ? "" : text);
    if (number && *number >= 0 && *number < (1 << 16)) return static_cast<int>(*number);
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::vector<int>> assign_gpus(const std::vector<GpuView>& views, bool several) {
  GpuAssigner assigner(views);
  const auto ranks = static_cast<int>(
      std::count_if(views.begin(), views.end(), [](const GpuView& view) { return !view.empty(); }));
  for (int users = 1; users <= ranks; ++users) assigner.assign(1, users);
  for (int wanted = 2; several && ranks > 0 && wanted * ranks <= assigner.gpu_count(); ++wanted) {
    assigner.assign(wanted, 1);
  }
  return assigner.shares();
}

std::optional<LocalRank> launchers_local_rank() {
  const std::optional<int> rank =
      number_from_environment({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                               "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "SLURM_LOCALID"});
  if (!rank) return std::nullopt;
  const std::optional<int> size = number_from_environment(
      {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "MV2_COMM_WORLD_LOCAL_SIZE",
       "PALS_LOCAL_SIZE", "SLURM_NTASKS_PER_NODE"});
  return LocalRank{*rank, std::max(size.value_or(0), *rank + 1)};
}

std::optional<int> gpu_before_mpi(const GpuView& view, int launched_rank, bool needs_gpu) {
  const int place = launched_rank % static_cast<int>(view.size());
  const bool has_nearer = !view[place].is_near && std::ranges::any_of(view, &VisibleGpu::is_near);
  return has_nearer && !needs_gpu ? std::nullopt : std::optional(place);
}

std::vector<int> choose_gpus(std::vector<GpuView> views, int rank_on_node,
                             std::optional<LocalRank> launched, bool several) {
  if (views.size() == 1 && launched && launched->size > 1) {
    // The others' views are unknown, so all must assign as if no GPU were nearer than another.
    // That gives each the GPU of its number, which is the one that it may have taken.
    for (VisibleGpu& gpu : views.front()) gpu = {gpu.address, true};
    views.resize(launched->size, GpuView(views.front()));
    rank_on_node = launched->rank;
  }
  return assign_gpus(views, several)[rank_on_node];
}

}  // namespace selvage
