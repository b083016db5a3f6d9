#include "cli/scaling/division.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "simulation/refinement/patch_set.hpp"
#include "simulation/resources/deployment.hpp"
#include "simulation/resources/memory_check.hpp"
#include "simulation/resources/stated_costs.hpp"
#include "taskgraph/locality/overlap.hpp"
#include "taskgraph/locality/surroundings.hpp"
#include "taskgraph/planning/compiler.hpp"

namespace selvage::scaling {
namespace {

constexpr int most_ranks_all_sampled = 8;

/// What can be counted for every rank, without its plan.
struct Holding {
  std::int64_t cells = 0;
  std::int64_t patches = 0;
  std::int64_t blocks = 0;
  std::int64_t stored = 0;  ///< Cells, with a layer of ghosts.
  double updates = 0;
  double surface = 0;
  double level_edge = 0;  ///< In coarse-fine ghosts of one layer, for each substep.
  double load = 0;
  bool is_central = false;
};

double coarse_fine_ghosts_of(const Block& block, const Layout& layout) {
  if (block.level == 0) return 0;
  const Box around = block.cells.grown(Int3::filled(1)) & layout.level(block.level).grid().cells;
  std::int64_t ghosts = around.volume();
  for (const int other : layout.within(around, block.level))
    ghosts -= (around & layout[other].cells).volume();
  return static_cast<double>(ghosts);
}

/// For the ranks of the layout's group.
void add_holdings(const Problem& problem, const Layout& layout, std::vector<Holding>& holdings) {
  const CostModel costs = first_costs(problem, problem.time().start);
  const Box& domain = layout.level().grid().cells;
  const Int3 centre = domain.lo + coarse_index(domain.extent(), Int3::filled(2));
  for (int index = 0; index < layout.size(); ++index) {
    const Block& block = layout[index];
    if (problem.program().levels->is_coarsened(block.level)) break;
    if (!layout.is_in_own_group(index)) continue;
    Holding& holding = holdings[block.owner];
    holding.cells += block.cells.volume();
    holding.blocks += 1;
    holding.stored += block.cells.grown(Int3::filled(1)).volume();
    const double steps = problem.program().levels->substeps(block.level);
    holding.updates += steps * static_cast<double>(block.cells.volume());
    holding.surface += steps * surface_of(block.cells);
    holding.level_edge += steps * coarse_fine_ghosts_of(block, layout);
    holding.load += cost_of_block(layout, index, costs.of);
    holding.is_central |= block.level == 0 && block.cells.contains(centre);
    for (const PatchRange& patches : layout.patches_in(index))
      holding.patches += patches.positions.volume();
  }
}

Cover cover_of(const Program& program, const std::vector<ReportedLevel>& reported,
               const RankGroups& groups) {
  const RefinementRules& rules = program.levels->rules();
  if (!rules.regridder) return rules.first_cover();
  std::vector<PatchSet> patches = no_patches(*program.levels);
  for (std::size_t n = 0; n < std::min(patches.size(), reported.size()); ++n) {
    const Box& domain = rules.finer[n].grid.cells;
    for (std::size_t number = groups.own; number < reported[n].boxes.size();
         number += groups.count) {
      Box box = reported[n].boxes[number];
      for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t to = domain.extent()[axis];
        const int from = reported[n].extent[axis];
        box.lo[axis] = static_cast<int>(box.lo[axis] * to / from);
        box.hi[axis] = static_cast<int>((box.hi[axis] * to + from - 1) / from);
      }
      patches[n].add(box.shifted(domain.lo));
    }
  }
  return nested_cover(program, std::move(patches), groups);
}

Division::Range range_of(const std::vector<Holding>& holdings, std::int64_t Holding::* count) {
  Division::Range range{holdings.front().*count};
  for (const Holding& holding : holdings) {
    range.least = std::min(range.least, holding.*count);
    range.most = std::max(range.most, holding.*count);
    range.total += holding.*count;
  }
  return range;
}

/// With the role of each. No sample is a rank without a patch.
std::map<int, std::string> choose_samples(const std::vector<Holding>& holdings) {
  std::vector<int> busy;
  for (int rank = 0; rank < std::ssize(holdings); ++rank) {
    if (holdings[rank].blocks > 0) busy.push_back(rank);
  }
  std::map<int, std::string> samples;
  const auto add = [&](int rank, const char* role) {
    std::string& roles = samples[rank];
    if (!roles.empty()) roles += ", ";
    roles += role;
  };
  const auto rank_with_most = [&](const auto& figure) {
    return *std::max_element(busy.begin(), busy.end(), [&](int a, int b) {
      return std::invoke(figure, holdings[a]) < std::invoke(figure, holdings[b]);
    });
  };
  add(rank_with_most(&Holding::load), "heaviest");
  add(rank_with_most(&Holding::blocks), "most blocks");
  add(rank_with_most(&Holding::stored), "most memory");
  if (const int rank = rank_with_most(&Holding::level_edge); holdings[rank].level_edge > 0)
    add(rank, "most coarse-fine ghosts");
  if (busy.size() <= most_ranks_all_sampled) {
    for (const int rank : busy) samples.try_emplace(rank);
    return samples;
  }
  // The first to refuse deep halos, the one with neighbours all round, and one at the walls.
  add(rank_with_most([](const Holding& holding) {
        return static_cast<double>(holding.stored) / static_cast<double>(holding.cells);
      }),
      "thinnest");
  const auto central = std::ranges::find_if(holdings, &Holding::is_central);
  add(central == holdings.end() ? busy[busy.size() / 2]
                                : static_cast<int>(central - holdings.begin()),
      "central");
  add(busy.front(), "first");
  return samples;
}

/// The share of the steps in which a node runs, in the long run.
double frequency_of(const Plan& plan, const Node& node) {
  const std::vector<Task>& tasks = plan.phase->tasks;
  if (const Loop* loop = plan.phase->loop_around(node.segment); loop != nullptr && loop->period > 1)
    return 1;  // Its passes are counted in the average step.
  if (node.gather < 0) return node.task < 0 ? 1 : 1 / static_cast<double>(tasks[node.task].period);
  constexpr std::int64_t longest = 1 << 16;
  std::int64_t cycle = 1;
  for (const Task& task : tasks) {
    cycle = std::min(std::lcm(cycle, std::min(task.period, longest)), longest);
  }
  double runs = 0;
  for (std::int64_t step = 2 * cycle + 1; step <= 3 * cycle; ++step) {
    runs += plan.runs_in(node, step) ? 1 : 0;
  }
  return runs / static_cast<double>(cycle);
}

void count_plan(const Plan& plan, double weight, const LoopPasses& passes, RankCounts& counts) {
  std::set<int> peers;
  for (const Node& node : plan.nodes) {
    const double share =
        frequency_of(plan, node) * plan.phase->runs_of(node.segment, passes) / plan.steps;
    if (node.kind == Node::Kind::task) {
      const Task& task = plan.phase->tasks[node.task];
      double points = 0;
      for (const Piece& piece : node.pieces) points += static_cast<double>(piece.box.volume());
      RankCounts::Work& work = counts.work[task.name];
      work.points += share * weight * points;
      work.interior += node.urgent ? 0 : share * weight * points;
      work.period = task.period;
    }
    if (node.kind == Node::Kind::reduce) counts.reductions += share;
    if (node.message < 0) continue;
    const Message& message = plan.messages[node.message];
    const double bytes = share * static_cast<double>(message.bytes);
    if (node.kind == Node::Kind::send) {
      counts.messages += share;
      counts.sent_bytes += bytes;
    } else if (node.kind == Node::Kind::receive) {
      counts.received_bytes += bytes;
    } else if (node.kind == Node::Kind::gather) {
      const auto start_of = [&](int rank) {
        return rank < std::ssize(message.starts) ? message.starts[rank] : message.bytes;
      };
      const std::int64_t own = start_of(counts.rank + 1) - start_of(counts.rank);
      counts.gathers += share;
      counts.gathered_bytes += bytes - share * static_cast<double>(own);
    }
    if (message.peer != counts.rank) peers.insert(message.peer);
  }
  counts.neighbours = std::ssize(peers);
  for (const Message& message : plan.messages) counts.buffer_bytes += message.bytes;
}

/// `weight` is that of its average cell over the level's.
RankCounts count_rank(const Program& program, const Layout& layout, int rank, Target target,
                      const Holding& holding, double weight, const LoopPasses& passes) {
  RankCounts counts;
  counts.rank = rank;
  counts.blocks = holding.blocks;
  counts.patches = holding.patches;
  counts.cells = holding.cells;
  counts.surface = holding.surface;
  counts.field_bytes = field_bytes_of(program, layout, rank);
  // Messages and boundary layers do not depend on the size of a piece, and large ones compile much
  // faster.
  target.piece_cells = std::max(target.piece_cells, counts.cells);
  target.threads = 1;
  target.reuse_bytes.reset();
  count_plan(compile(program, layout, rank, target).steady(), weight, passes, counts);
  return counts;
}

/// Returns the mean load of a cell's update.
double add_totals(const std::vector<Holding>& holdings, Division& division) {
  division.cells = range_of(holdings, &Holding::cells);
  division.patches = range_of(holdings, &Holding::patches);
  division.blocks = range_of(holdings, &Holding::blocks);
  double total = 0;
  double heaviest = 0;
  for (const Holding& holding : holdings) {
    total += holding.load;
    heaviest = std::max(heaviest, holding.load);
    division.updates += holding.updates;
    division.idle_ranks += holding.blocks == 0 ? 1 : 0;
  }
  if (total > 0) division.imbalance = heaviest * division.ranks / total;
  return total / division.updates;
}

/// All groups take their parts as in a run, and note here what they find.
class Divider {
 public:
  Divider(const Problem& problem, int ranks, const RankShape& shape, const Observed& observed)
      : problem_(problem),
        program_(problem.program()),
        shape_(shape),
        observed_(observed),
        holdings_(ranks) {
    division_.ranks = ranks;
  }

  Division divide() && {
    const std::vector<GroupTraffic> traffic =
        simulate_groups(division_.ranks, usual_ranks_per_group,
                        [&](const RankGroups& groups) { take_part(groups); });
    Division::SetUp& set_up = division_.set_up;
    set_up.groups = static_cast<int>(traffic.size());
    set_up.traffic = std::ranges::max(traffic, {}, &GroupTraffic::bytes);
    if (has_stated_costs(problem_))
      division_.load =
          program_.weights.empty() ? "the input's cost model" : "the component's weights";
    return std::move(division_);
  }

 private:
  Layout first_layout(const RankGroups& groups) const {
    const std::vector resources(groups.size(), RankResources{shape_.gpus});
    const double time = problem_.time().start;
    const Cover cover = cover_of(program_, observed_.levels, groups);
    Layout layout(*program_.levels,
                  with_refined(program_, deploy(problem_, groups, resources, time), cover, groups,
                               resources, first_costs(problem_, time)),
                  cover, groups);
    list_surroundings(program_, layout, groups);
    return layout;
  }

  void take_part(const RankGroups& groups) {
    Layout layout = first_layout(groups);
    add_holdings(problem_, layout, holdings_);
    groups.sum(0);  // After this, all groups have added theirs.
    if (samples_.empty()) {
      cell_load_ = add_totals(holdings_, division_);
      samples_ = choose_samples(holdings_);
    }
    const std::map own(samples_.lower_bound(groups.first_rank()),
                       samples_.lower_bound(groups.first_rank(groups.own + 1)));
    Target target{.team = Backend::has_team(),
                  .threads = shape_.threads,
                  .reuse_bytes = shape_.cache_bytes,
                  .devices = shape_.gpus};
    std::int64_t fewest = -std::numeric_limits<int>::max();  // negated
    for (const auto& sample : own) {
      fewest = std::max<std::int64_t>(
          fewest, -steps_worth_overlapping(program_, layout, sample.first, target));
    }
    groups.reduce({&fewest, 1}, RankGroups::Reduction::max);
    division_.overlapped_steps = target.overlapped_steps = static_cast<int>(-fewest);
    if (target.overlapped_steps > 1)
      layout = lay_out(program_, layout.given_blocks(), target.overlapped_steps, {}, groups);
    // One process could not hold a whole level for every group.
    list_replicated(program_, layout, groups, !own.empty());

    std::int64_t& listed = division_.set_up.listed_blocks;
    listed = std::max<std::int64_t>(listed, layout.size());
    for (const auto& [rank, role] : own) {
      const Holding& its = holdings_[rank];
      const double weight = program_.weights.empty() ? 1 : its.load / its.updates / cell_load_;
      division_.samples.push_back(
          count_rank(program_, layout, rank, target, its, weight, observed_.passes));
      division_.samples.back().role = role;
    }
  }

  const Problem& problem_;
  const Program& program_;
  const RankShape& shape_;
  const Observed& observed_;
  std::vector<Holding> holdings_;  // by rank
  std::map<int, std::string> samples_;
  double cell_load_ = 0;
  Division division_;
};

}  // namespace

std::unique_ptr<Problem> Reader::read(const Source& source, int ranks, Words* notices) const {
  DeviceOptions devices;
  Problem::Context context{.ranks = ranks, .read_others = [&](Document& input) {
                             read_scheduler_block(input, with_built_in(policies), devices);
                           }};
  context.is_for_a_run = false;
  auto problem = std::make_unique<Problem>(source.read(), components, context);
  if (notices == nullptr) return problem;
  *notices = problem->document().notices();
  if (devices.host_share || devices.policy) {
    notices->emplace_back("<Scheduler> has no effect: a plan keeps each block on its own GPU.");
  }
  if (problem->balancing().is_dynamic()) {
    notices->emplace_back("a plan shows the first partition, which the run may then rebalance.");
  }
  return problem;
}

Division divide(const Problem& problem, int ranks, const RankShape& shape,
                const Observed& observed) {
  return Divider(problem, ranks, shape, observed).divide();
}

}  // namespace selvage::scaling
