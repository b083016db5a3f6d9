#pragma once

#include "loadbalancer/forecast.hpp"
#include "simulation/resources/deployment.hpp"

namespace selvage {

/// Turns all ranks' cost samples into a better layout. Only the root has one.
class Repartitioner {
 public:
  struct Proposal {
    std::vector<Block> blocks;
    double gain;         ///< The share of a step's time that they should save.
    double added_faces;  ///< Of cells, on the blocks of the cores that have the most.
  };

  Repartitioner(const Problem& problem, std::vector<RankResources> resources);

  /// `samples` is each rank's `CostSample::by_patch` in turn, `steps` after the last ones.
  Proposal propose(const Layout& layout, const std::vector<float>& samples, std::int64_t steps);

 private:
  int processor_of(const Block& block) const;
  std::vector<Reading> readings_of(const Layout& layout, const std::vector<float>& samples) const;
  double most_faces(const std::vector<Block>& blocks) const;
  double longest_time(const std::vector<Block>& blocks, const Costs& costs) const;

  const Problem& problem_;
  std::vector<RankResources> resources_;
  std::vector<int> first_processor_;  // by rank: its cores, which its devices follow
  Forecast forecast_;
};

}  // namespace selvage
