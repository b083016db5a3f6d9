#include "simulation/balancing/repartitioner.hpp"

#include <numeric>

#include "loadbalancer/partition.hpp"
#include "simulation/resources/stated_costs.hpp"

namespace selvage {
namespace {

std::vector<double> speeds_of_all(const std::vector<RankResources>& resources) {
  std::vector<double> speeds;
  for (const RankResources& rank_resources : resources) {
    for (int device = host; device < rank_resources.devices; ++device)
      speeds.push_back(rank_resources.speed_of(device));
  }
  return speeds;
}

}  // namespace

Repartitioner::Repartitioner(const Problem& problem, std::vector<RankResources> resources)
    : problem_(problem),
      resources_(std::move(resources)),
      first_processor_{0},
      forecast_(problem.balancing(), speeds_of_all(resources_), has_stated_costs(problem)) {
  for (const RankResources& rank_resources : resources_) {
    first_processor_.push_back(first_processor_.back() + 1 + rank_resources.devices);
  }
}

int Repartitioner::processor_of(const Block& block) const {
  return first_processor_[block.owner] + block.home.device - host;
}

std::vector<Reading> Repartitioner::readings_of(const Layout& layout,
                                                const std::vector<float>& samples) const {
  const Level& level = layout.level();
  std::vector<Reading> readings(level.patch_count());
  auto next = samples.begin();
  for (int rank = 0; rank < std::ssize(resources_); ++rank) {
    for (const int index : layout.owned_by(rank)) {
      const Block& block = layout[index];
      for_each_index(block.patches, [&](Int3 position) {
        const Box cells =
            level.boxes()[block.grid_box].cells_of({position, position + Int3::filled(1)});
        readings[level.patch_id(block.grid_box, position)] = {
            next[0], static_cast<float>(cells.volume()), next[1], processor_of(block)};
        next += 2;
      });
    }
  }
  return readings;
}

double Repartitioner::longest_time(const std::vector<Block>& blocks, const Costs& costs) const {
  std::vector<double> times(forecast_.speeds().size());
  for (const Block& block : blocks) {
    const int processor = processor_of(block);
    times[processor] += costs.of(block.grid_box, block.patches) / forecast_.speeds()[processor];
  }
  return *std::max_element(times.begin(), times.end());
}

double Repartitioner::most_faces(const std::vector<Block>& blocks) const {
  std::vector<double> faces(resources_.size());
  for (const Block& block : blocks) {
    if (block.home.device == host) faces[block.owner] += surface_of(block.cells);
  }
  return *std::max_element(faces.begin(), faces.end());
}

Repartitioner::Proposal Repartitioner::propose(const Layout& layout,
                                               const std::vector<float>& samples,
                                               std::int64_t steps) {
  forecast_.observe(readings_of(layout, samples), steps);
  std::vector<double> of_ranks;
  for (int rank = 0; rank < std::ssize(resources_); ++rank) {
    std::vector<double>& speeds = resources_[rank].speeds;
    speeds.assign(forecast_.speeds().begin() + first_processor_[rank],
                  forecast_.speeds().begin() + first_processor_[rank + 1]);
    of_ranks.push_back(std::accumulate(speeds.begin(), speeds.end(), 0.0));
  }
  const Costs costs(layout.level(), forecast_.costs());
  std::vector<Block> blocks = give_homes(problem_.program(), resources_, costs,
                                         partition(costs, of_ranks, problem_.balancing().order));
  const double gain = 1 - longest_time(blocks, costs) / longest_time(layout.blocks(), costs);
  const double added_faces = std::max(most_faces(blocks) - most_faces(layout.blocks()), 0.0);
  return {std::move(blocks), gain, added_faces};
}

}  // namespace selvage
