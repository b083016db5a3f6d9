#include "simulation/balancing/repartitioner.hpp"

#include <functional>
#include <numeric>
#include <utility>

#include "loadbalancer/partition.hpp"
#include "simulation/balancing/cost_sample.hpp"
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

void Repartitioner::observe(const Layout& layout, const std::vector<float>& samples,
                            std::int64_t steps) {
  const Hierarchy& levels = *problem_.program().levels;
  std::vector<Reading> readings(layout.level().patch_count());
  std::vector<std::int64_t> former(readings.size());
  std::iota(former.begin(), former.end(), 0);
  const std::map<RefinedPatch, std::int64_t> known = std::exchange(numbers_, {});
  auto next = samples.begin();
  const auto read = [&](const Block& block, const PatchRange& patches, Int3 position) {
    const Box cells = patches.cells_at(position);
    const auto updates = static_cast<float>(cells.volume() * levels.substeps(block.level));
    const Reading reading{next[0], updates, next[1], processor_of(block)};
    next += 2;
    if (block.level == 0) {
      readings[layout.patch_id(0, patches.number, position)] = reading;
      return;
    }
    const RefinedPatch patch{block.level, cells.lo[0], cells.lo[1], cells.lo[2]};
    numbers_[patch] = std::ssize(readings);
    readings.push_back(reading);
    former.push_back(known.contains(patch) ? known.at(patch) : -1);
  };
  for (int rank = 0; rank < std::ssize(resources_); ++rank) {
    for (const int block : blocks_with_patches(problem_.program(), layout, rank)) {
      for (const PatchRange& patches : layout.patches_in(block))
        for_each_index(patches.positions, [&](Int3 at) { read(layout[block], patches, at); });
    }
  }
  forecast_.renumber(former);
  forecast_.observe(readings, steps);

  const std::vector<std::int64_t> cells = cells_by_level(layout);
  cell_costs_.assign(cells.size(), 0);
  for (const auto& [patch, number] : numbers_)
    cell_costs_[patch[0]] += forecast_.costs()[number] / static_cast<double>(cells[patch[0]]);
}

double Repartitioner::forecast_of(int level, const Box& cells) const {
  constexpr int farthest = 3;  // patches
  for (int distance = 0; distance <= farthest; ++distance) {
    double total = 0;
    int count = 0;
    for_each_index(Box{{}, Int3::filled(1)}.grown(Int3::filled(distance)), [&](Int3 offset) {
      Int3 first = cells.lo;
      for (int axis = 0; axis < 3; ++axis) first[axis] += offset[axis] * cells.extent()[axis];
      const auto found = numbers_.find({level, first[0], first[1], first[2]});
      if (found == numbers_.end()) return;
      total += forecast_.costs()[found->second];
      ++count;
    });
    if (count > 0) return total / count;
  }
  return cell_costs_[level] * static_cast<double>(cells.volume());
}

std::vector<Block> Repartitioner::with_levels(std::vector<Block> blocks, const Cover& cover,
                                              double time) const {
  const Program& program = problem_.program();
  const PatchCost first = first_cost_of_patch(problem_, time);
  return with_refined(
      program, std::move(blocks), cover, resources_, [&](int level, const Box& cells) {
        const bool is_stated = cell_costs_.empty() || program.weights.contains(level);
        return is_stated ? first(level, cells) : forecast_of(level, cells);
      });
}

double Repartitioner::longest_time(const Layout& layout, const Costs& costs) const {
  std::vector<double> times(forecast_.speeds().size());
  for (int index = 0; index < layout.size(); ++index) {
    const Block& block = layout[index];
    if (problem_.program().levels->is_coarsened(block.level)) break;
    const double cost =
        cost_of_block(layout, index, costs, std::bind_front(&Repartitioner::forecast_of, this));
    times[processor_of(block)] += cost / forecast_.speeds()[processor_of(block)];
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
  observe(layout, samples, steps);
  std::vector<double> of_ranks;
  for (int rank = 0; rank < std::ssize(resources_); ++rank) {
    std::vector<double>& speeds = resources_[rank].speeds;
    speeds.assign(forecast_.speeds().begin() + first_processor_[rank],
                  forecast_.speeds().begin() + first_processor_[rank + 1]);
    of_ranks.push_back(std::accumulate(speeds.begin(), speeds.end(), 0.0));
  }
  const Program& program = problem_.program();
  const Costs costs(layout.level(),
                    std::span(forecast_.costs()).first(layout.level().patch_count()));
  std::vector<Block> blocks = give_homes(program, resources_, costs,
                                         partition(costs, of_ranks, problem_.balancing().order));
  blocks = with_refined(program, std::move(blocks), layout.cover(), resources_,
                        [this](int level, const Box& cells) { return forecast_of(level, cells); });
  const Layout next(*program.levels, blocks, layout.cover());
  const double gain = 1 - longest_time(next, costs) / longest_time(layout, costs);
  const double added_faces = std::max(most_faces(blocks) - most_faces(layout.given_blocks()), 0.0);
  return {std::move(blocks), gain, added_faces};
}

}  // namespace selvage
