#include "simulation/resources/deployment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/util/text.hpp"
#include "loadbalancer/assignment.hpp"
#include "loadbalancer/groups/group_parts.hpp"
#include "loadbalancer/partition.hpp"
#include "loadbalancer/refined/refined_level.hpp"
#include "loadbalancer/shares.hpp"
#include "scheduler/memory/storage.hpp"
#include "simulation/resources/stated_costs.hpp"

namespace selvage {
namespace {

/// A larger pool would not make the copies faster, and would push more of the fields out.
constexpr std::int64_t most_pool_bytes = std::int64_t{1} << 30;
/// Some are fetched, one runs, and some are stored.
constexpr std::int64_t pieces_in_pool = 8;

/// A general task takes whole patches, so the pool must hold a few of those.
std::int64_t least_pool_bytes(const Program& program) {
  const auto is_general = [](const Task& task) { return task.general && !task.on_host; };
  if (std::none_of(program.initialize.tasks.begin(), program.initialize.tasks.end(), is_general) &&
      std::none_of(program.advance.tasks.begin(), program.advance.tasks.end(), is_general)) {
    return 0;
  }
  std::int64_t most = 0;
  for (const GridBox& box : program.level->boxes()) {
    const Box cells = box.cells_of({{}, Int3::filled(1)}).grown({}, Int3::filled(1));
    const Block patch{0, {}, cells, 0, {0}};
    most = std::max(most, Storage::field_bytes(program, {&patch, 1}));
  }
  return 2 * most;
}

/// Splits one device's blocks, so that those that are not streamed fit into `room`.
std::vector<Block> spill(const Program& program, const std::vector<Block>& blocks,
                         std::int64_t room) {
  const int device = blocks.front().home.device;
  double kept = static_cast<double>(std::max<std::int64_t>(room, 0)) /
                static_cast<double>(Storage::field_bytes(program, blocks));
  for (;; kept *= 0.9) {
    if (kept < 0.01) kept = 0;
    const std::array shares{Share{{device, false}, kept}, Share{{device, true}, 1 - kept}};
    const std::vector<Block> split = share_out(*program.level, blocks, shares);
    std::vector<Block> resident = split;
    std::erase_if(resident, [](const Block& block) { return block.home.streamed; });
    if (kept == 0 || Storage::field_bytes(program, resident) <= room) return split;
  }
}

/// Calls `visit` with each stretch of blocks that have the same key.
template <class Key, class Visit>
void for_each_stretch(const std::vector<Block>& blocks, const Key& key, const Visit& visit) {
  for (auto first = blocks.begin(); first != blocks.end();) {
    const auto end = std::find_if(first, blocks.end(),
                                  [&](const Block& block) { return key(block) != key(*first); });
    visit(std::vector<Block>(first, end));
    first = end;
  }
}

void require_room_for_tables(const Program& program, const RankResources& rank_resources) {
  const std::int64_t tables = Storage::table_bytes(program);
  const std::int64_t cap = rank_resources.cap.value_or(tables);
  if (rank_resources.devices == 0 || tables <= cap) return;
  throw InputError(fmt::format(
      "the tables need {} on each device, and --device-memory allows {}. Raise it, or use smaller "
      "tables.",
      format_bytes(static_cast<double>(tables)), format_bytes(static_cast<double>(cap))));
}

std::int64_t room_in(const Program& program, const RankResources& rank_resources) {
  return rank_resources.cap.value_or(0) -
         Storage::reduction_bytes(program, rank_resources.emulated) - Storage::table_bytes(program);
}

std::int64_t pool_within(const Program& program, std::int64_t room) {
  return std::min(room, std::max(std::min(room / 2, most_pool_bytes), least_pool_bytes(program)));
}

std::vector<Share> homes_of(const RankResources& rank_resources) {
  std::vector<Share> shares;
  shares.reserve(rank_resources.devices + 1);
  for (int device = 0; device < rank_resources.devices; ++device)
    shares.push_back({{device}, rank_resources.speed_of(device)});
  shares.push_back({{host}, rank_resources.speed_of(host)});
  return shares;
}

/// The finest levels run most often, so they are the last to be streamed.
void stream_beyond_caps(const Program& program, const std::vector<RankResources>& resources,
                        std::vector<Block>& blocks) {
  std::map<std::pair<int, int>, std::vector<std::pair<Block*, std::int64_t>>> by_device;
  for (Block& block : blocks) {
    if (!resources[block.owner].cap || block.home.device == host) continue;
    block.home.streamed = false;
    by_device[{block.owner, block.home.device}].emplace_back(
        &block, Storage::field_bytes(program, {&block, 1}));
  }
  for (const auto& [device, its] : by_device) {
    const std::int64_t room = room_in(program, resources[device.first]);
    std::int64_t resident = 0;
    for (const auto& [block, bytes] : its) resident += bytes;
    const std::int64_t most = resident <= room ? room : room - pool_within(program, room);
    for (auto next = its.begin(); next != its.end() && resident > most; ++next) {
      next->first->home.streamed = true;
      resident -= next->second;
    }
  }
}

int given_levels(const Layout& layout) {
  return std::max(static_cast<int>(layout.cover().size()), 1);
}

}  // namespace

std::int64_t streamed_piece_bytes(const Program& program, const RankResources& rank_resources) {
  return pool_within(program, room_in(program, rank_resources)) / pieces_in_pool;
}

double RankResources::speed_of(int device) const {
  if (!speeds.empty()) return speeds[device - host];
  if (devices == 0) return 1;
  return device == host ? host_share : (1 - host_share) / devices;
}

std::vector<Block> deploy(const Problem& problem, const RankGroups& groups,
                          const std::vector<RankResources>& resources, double time) {
  using enum BalanceRules::Assignment;
  const BalanceRules::Assignment assignment = problem.balancing().assignment;
  const CostModel model = first_costs(problem, time);
  if (assignment != in_runs && assignment != in_turn)
    return deploy_by_cost(problem, groups, resources, std::vector(resources.size(), 1.0), model);
  const Level& level = problem.level();
  const std::vector<Block> owned =
      assignment == in_runs ? assign_in_runs(level, groups) : assign_round_robin(level, groups);
  std::vector<PatchRange> ranges;
  ranges.reserve(owned.size());
  for (const Block& block : owned)
    ranges.push_back({block.grid_box, level.boxes()[block.grid_box], block.patches});
  return give_homes(problem.program(), resources, costs_of(level, ranges, model, groups.ranks),
                    owned);
}

std::vector<Block> deploy_by_cost(const Problem& problem, const RankGroups& groups,
                                  const std::vector<RankResources>& resources,
                                  std::span<const double> speeds, const CostModel& model) {
  const Level& level = problem.level();
  const Order order = problem.balancing().order;
  const CurveInterval part = interval_of_group(groups, level, order, model);
  const Costs by_cells(level);
  const Costs costs =
      costs_of(level, CurveOrder(by_cells, order, part).ranges(), model, groups.ranks);
  return give_homes(problem.program(), resources, costs, partition(costs, speeds, order, part));
}

std::vector<Block> give_homes(const Program& program, const std::vector<RankResources>& resources,
                              const Costs& costs, const std::vector<Block>& owned) {
  std::vector<Block> deployed;
  const auto add_home = [&](std::vector<Block> blocks) {
    const RankResources& rank_resources = resources[blocks.front().owner];
    require_room_for_tables(program, rank_resources);
    const std::int64_t room = room_in(program, rank_resources);
    const bool is_capped = rank_resources.cap && blocks.front().home.device != host;
    if (is_capped && Storage::field_bytes(program, blocks) > room) {
      blocks = spill(program, blocks, room - pool_within(program, room));
    }
    deployed.insert(deployed.end(), blocks.begin(), blocks.end());
  };
  const auto add_rank = [&](const std::vector<Block>& blocks) {
    const std::vector<Share> shares = homes_of(resources[blocks.front().owner]);
    for_each_stretch(share_out(costs, blocks, shares), std::mem_fn(&Block::home), add_home);
  };
  for_each_stretch(owned, std::mem_fn(&Block::owner), add_rank);
  return deployed;
}

std::vector<Block> with_refined(const Program& program, std::vector<Block> blocks,
                                const Cover& cover, const RankGroups& groups,
                                const std::vector<RankResources>& resources,
                                const CostModel& model) {
  if (cover.size() <= 1) return blocks;
  std::erase_if(blocks, [](const Block& block) { return block.level > 0; });
  std::vector<std::vector<Share>> homes(resources.size());
  std::transform(resources.begin(), resources.end(), homes.begin(), homes_of);
  const bool is_shared = program.levels->rules().regridder.has_value();
  for (int level = 1; level < std::ssize(cover); ++level) {
    const Box& domain = (*program.levels)[level].grid().cells;
    std::vector<PatchRange> patches =
        patches_of_group(groups, level, domain, cover[level], is_shared, model);
    if (model.fetch) model.fetch(level, patches);
    const std::vector<GridBox>& boxes = (*program.levels)[level].boxes();
    for (const Block& block :
         assign_refined_level(level, domain, std::move(patches), homes, model.of)) {
      // A block lies in one box, of which a domain with gaps has several.
      for (int box = 0; box < std::ssize(boxes); ++box) {
        if (!block.cells.overlaps(boxes[box].cells)) continue;
        Block& part = blocks.emplace_back(block);
        part.grid_box = box;
        part.cells = block.cells & boxes[box].cells;
      }
    }
  }
  stream_beyond_caps(program, resources, blocks);
  return blocks;
}

double cost_of_block(const Layout& layout, int block, const PatchCost& cost_of) {
  double cost = 0;
  for (const PatchRange& patches : layout.patches_in(block))
    cost += cost_of(layout[block].level, patches);
  return cost;
}

double surface_of(const Box& cells) {
  double faces = 0;
  for (int axis = 0; axis < 3; ++axis) {
    faces += 2 * static_cast<double>(cells.volume()) / cells.extent()[axis];
  }
  return faces;
}

bool would_stream_particles(const Program& program, const Layout& layout) {
  return !program.particles.empty() && layout.totals().streamed > 0;
}

CellCounts cell_counts_of(const Layout& layout, int rank) {
  CellCounts counts;
  for (const int index : layout.on_all_levels_of(rank)) {
    const Block& block = layout[index];
    if (block.level >= given_levels(layout)) break;
    counts.patches += block.patches.volume();
    counts.cells += block.cells.volume();
    if (block.home.device == host) counts.host_cells += block.cells.volume();
    if (block.home.streamed) counts.streamed_cells += block.cells.volume();
  }
  return counts;
}

std::vector<std::int64_t> cells_by_level(const Layout& layout) {
  const std::vector<std::int64_t>& cells = layout.totals().cells;
  return {cells.begin(), cells.begin() + given_levels(layout)};
}

double updates_per_step(const Hierarchy& levels, const Layout& layout) {
  double updates = 0;
  int level = 0;
  for (const std::int64_t cells : cells_by_level(layout))
    updates += static_cast<double>(cells) * levels.substeps(level++);
  return updates;
}

}  // namespace selvage
