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
  const Program& program = problem_.program();
  groups_ = {program, layout, static_cast<int>(resources_.size())};
  const std::map<PatchGroups::Key, Group> known = std::exchange(observed_, {});
  std::vector<Reading> readings;
  std::vector<std::int64_t> former;
  std::vector<std::pair<Group*, double>> parts;  // with their patches
  const auto read = [&](const Block& block, const PatchRange& range) {
    groups_.for_each(block.level, range, [&](const PatchGroups::Key& key, const Box& part) {
      const auto patches = static_cast<double>(part.volume());
      const double updates = static_cast<double>(range.box.cells_of(part).volume()) *
                             program.levels->substeps(block.level) / patches;
      const std::int64_t number = std::ssize(readings);
      parts.emplace_back(&observed_.try_emplace(key, Group{number}).first->second, patches);
      readings.push_back({samples[2 * number], static_cast<float>(updates), samples[2 * number + 1],
                          processor_of(block)});
      const auto before = known.find(key);
      former.push_back(before == known.end() ? -1 : before->second.number);
    });
  };
  for (int rank = 0; rank < std::ssize(resources_); ++rank) {
    for (const int block : blocks_with_patches(program, layout, rank)) {
      for (const PatchRange& patches : layout.patches_in(block)) read(layout[block], patches);
    }
  }
  forecast_.renumber(former);
  forecast_.observe(readings, steps);

  auto cost = forecast_.costs().begin();
  for (const auto& [group, patches] : parts) {
    group->patches += patches;
    group->cost += patches * *cost++;
  }
  const std::vector<std::int64_t> cells = cells_by_level(layout);
  cell_costs_.assign(cells.size(), 0);
  for (const auto& [key, group] : observed_)
    cell_costs_[key.level] += group.cost / static_cast<double>(cells[key.level]);
}

std::optional<double> Repartitioner::cost_near(const PatchGroups::Key& key) const {
  constexpr int farthest = 3;  // groups
  for (int distance = 0; distance <= farthest; ++distance) {
    Group near{};
    for_each_index(Box{{}, Int3::filled(1)}.grown(Int3::filled(distance)), [&](Int3 offset) {
      PatchGroups::Key other = key;
      for (int axis = 0; axis < 3; ++axis) other.position.at(axis) += offset[axis];
      const auto found = observed_.find(other);
      if (found == observed_.end()) return;
      near.patches += found->second.patches;
      near.cost += found->second.cost;
    });
    if (near.patches > 0) return near.cost / near.patches;
  }
  return std::nullopt;
}

double Repartitioner::forecast_of(int level, const PatchRange& patches) const {
  double cost = 0;
  groups_.for_each(level, patches, [&](const PatchGroups::Key& key, const Box& part) {
    const std::optional<double> each = cost_near(key);
    cost += each ? *each * static_cast<double>(part.volume())
                 : cell_costs_[level] * static_cast<double>(patches.box.cells_of(part).volume());
  });
  return cost;
}

std::vector<Block> Repartitioner::with_levels(std::vector<Block> blocks, const Cover& cover,
                                              double time) const {
  const Program& program = problem_.program();
  const PatchCost first = first_cost_of_patch(problem_, time);
  return with_refined(
      program, std::move(blocks), cover, resources_, [&](int level, const PatchRange& patches) {
        const bool is_stated = cell_costs_.empty() || program.weights.contains(level);
        return is_stated ? first(level, patches) : forecast_of(level, patches);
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
  const int group = groups_.size_on(0);
  const Costs costs(layout.level(), group, [&](int box, Int3 cube) {
    return static_cast<float>(cost_near({0, group, box, {cube[0], cube[1], cube[2]}}).value_or(0));
  });
  std::vector<Block> blocks = give_homes(program, resources_, costs,
                                         partition(costs, of_ranks, problem_.balancing().order));
  blocks = with_refined(program, std::move(blocks), layout.cover(), resources_,
                        std::bind_front(&Repartitioner::forecast_of, this));
  const Layout next(*program.levels, blocks, layout.cover());
  const double gain = 1 - longest_time(next, costs) / longest_time(layout, costs);
  const double added_faces = std::max(most_faces(blocks) - most_faces(layout.given_blocks()), 0.0);
  return {std::move(blocks), gain, added_faces};
}

}  // namespace selvage
