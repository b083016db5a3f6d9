#pragma once

#include <map>

#include "loadbalancer/forecast.hpp"
#include "simulation/balancing/patch_groups.hpp"
#include "simulation/resources/deployment.hpp"

namespace selvage {

/// Turns all ranks' cost samples into a better layout. Only the root has one.
class Repartitioner {
 public:
  struct Proposal {
    std::vector<Block> blocks;  ///< Of all the input's levels.
    double gain;                ///< The share of a step's time that they should save.
    double added_faces;         ///< Of cells, on the blocks of the cores that have the most.
  };

  Repartitioner(const Problem& problem, std::vector<RankResources> resources);

  /// `samples` is each rank's `CostSample::by_group` in turn, `steps` after the last ones.
  Proposal propose(const Layout& layout, const std::vector<float>& samples, std::int64_t steps);

  /// Adds the blocks of new refined levels to those of level 0, by the latest forecast.
  std::vector<Block> with_levels(std::vector<Block> blocks, const Cover& cover, double time) const;

 private:
  struct Group {
    std::int64_t number;  ///< In the forecast, of one of its parts.
    double patches = 0;
    double cost = 0;  ///< Of all those.
  };

  int processor_of(const Block& block) const;
  void observe(const Layout& layout, const std::vector<float>& samples, std::int64_t steps);
  /// For a patch of a group, or if that has not been observed of the nearest ones.
  std::optional<double> cost_near(const PatchGroups::Key& key) const;
  /// Without that, patches cost their level's mean.
  double forecast_of(int level, const PatchRange& patches) const;
  double most_faces(const std::vector<Block>& blocks) const;
  double longest_time(const Layout& layout, const Costs& costs) const;

  const Problem& problem_;
  std::vector<RankResources> resources_;
  std::vector<int> first_processor_;  // by rank: its cores, which its devices follow
  Forecast forecast_;
  PatchGroups groups_;
  std::map<PatchGroups::Key, Group> observed_;
  std::vector<double> cell_costs_;  // by level; empty before the first forecast
};

}  // namespace selvage
