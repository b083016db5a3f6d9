#include "simulation/balancing/cost_sample.hpp"

#include <limits>
#include <numeric>

#include "scheduler/kernels/patch_sums.hpp"
#include "simulation/resources/stated_costs.hpp"

namespace selvage {
namespace {

/// Points beyond a block's cells count for the nearest of those.
Box clamped(const Box& box, const Box& cells) {
  Box result;
  for (int axis = 0; axis < 3; ++axis) {
    result.lo[axis] = std::clamp(box.lo[axis], cells.lo[axis], cells.hi[axis] - 1);
    result.hi[axis] = std::clamp(box.hi[axis], cells.lo[axis] + 1, cells.hi[axis]);
  }
  return result;
}

}  // namespace

/// The workers of a rank act as one processor.
double CostSample::seconds_of(const TaskTimings::Entry& entry) const {
  const bool on_cores = entry.node->device == host || entry.node->staging == Node::Staging::to_host;
  return on_cores ? entry.seconds / workers : entry.seconds;
}

std::map<int, double> CostSample::seconds() const {
  std::map<int, double> seconds;
  for (const TaskTimings::Entry& entry : entries) {
    seconds[layout[entry.node->pieces.front().block].home.device] += seconds_of(entry);
  }
  return seconds;
}

CostSample::ByPatch CostSample::counted_work() const {
  const Program& program = problem.program();
  ByPatch work;
  for (const int block : layout.owned_by(rank)) {
    std::vector<double>& sums = work[block];
    if (program.work_counter) {
      const int slot = program.variables[*program.work_counter].slot_at(step);
      sums = sum_by_patch(storage.array(slot, block), layout.level(), layout[block], backend);
    }
    sums.resize(layout[block].patches.volume());
    // A forecast takes no negative or endless work.
    for (double& sum : sums) sum = sum > 0 && sum < std::numeric_limits<float>::max() ? sum : 0;
  }
  return work;
}

CostSample::ByPatch CostSample::counted_particles() const {
  ByPatch particles;
  for (const int block : layout.owned_by(rank)) {
    std::vector<double>& sums = particles[block];
    sums.resize(layout[block].patches.volume());
    for (int set = 0; set < std::ssize(problem.program().particles); ++set) {
      const std::vector<double> its = storage.particles().on(set, block).count_by_patch();
      std::transform(its.begin(), its.end(), sums.begin(), sums.begin(), std::plus());
    }
  }
  return particles;
}

CostSample::ByPatch CostSample::stated_by_patch(ByPatch work, const ByPatch& particles) const {
  for (auto& entry : work) {
    const Block& block = layout[entry.first];
    auto next = entry.second.begin();
    auto its_particles = particles.at(entry.first).begin();
    for_each_index(block.patches, [&](Int3 position) {
      *next = stated_cost(problem, block.grid_box, position, time, *next, *its_particles++);
      ++next;
    });
  }
  return work;
}

std::map<int, double> CostSample::stated_costs() const {
  const ByPatch work = stated_by_patch(counted_work(), counted_particles());
  std::map<int, double> costs;
  for (const auto& [block, its] : work) {
    costs[layout[block].home.device] += std::accumulate(its.begin(), its.end(), 0.0);
  }
  return costs;
}

void CostSample::apportion(const TaskTimings::Entry& entry, const ByPatch& counts, bool is_counted,
                           ByPatch& seconds) const {
  const auto for_each_part = [&](const auto& visit) {
    for (const Piece& piece : entry.node->pieces) {
      const Block& block = layout[piece.block];
      const GridBox& box = layout.level().boxes()[block.grid_box];
      const Box cells = clamped(piece.box, block.cells);
      const Int3 last = box.patch_at(cells.hi - Int3::filled(1));
      for_each_index({box.patch_at(cells.lo), last + Int3::filled(1)}, [&](Int3 position) {
        const Box patch = box.cells_of({position, position + Int3::filled(1)});
        const std::int64_t index = packed(nullptr, block.patches).offset(position);
        const auto part = static_cast<double>((patch & cells).volume());
        visit(seconds.at(piece.block)[index], part,
              counts.at(piece.block)[index] * part / static_cast<double>(patch.volume()));
      });
    }
  };
  double all_cells = 0;
  double all_work = 0;
  for_each_part([&](double& /*seconds*/, double cells, double counted) {
    all_cells += cells;
    all_work += counted;
  });
  for_each_part([&](double& of_patch, double cells, double counted) {
    of_patch +=
        seconds_of(entry) * (is_counted && all_work > 0 ? counted / all_work : cells / all_cells);
  });
}

std::vector<float> CostSample::by_patch() const {
  const Program& program = problem.program();
  ByPatch work = counted_work();
  const ByPatch particles = counted_particles();
  ByPatch seconds;
  for (const auto& [block, its] : work) seconds[block].resize(its.size());
  for (const TaskTimings::Entry& entry : entries) {
    // A coarser level has no patches, and a partition of its own.
    if (layout[entry.node->pieces.front().block].level > 0) continue;
    const Task& task = program.advance.tasks[entry.node->task];
    const bool counts_work = task.writes(program.work_counter.value_or(-1));
    apportion(entry, counts_work ? work : particles, counts_work || task.has_particles, seconds);
  }
  if (has_stated_costs(problem)) {
    work = stated_by_patch(std::move(work), particles);
  } else {
    for (auto& [block, its] : work) {  // A particle is a unit of work.
      std::transform(its.begin(), its.end(), particles.at(block).begin(), its.begin(), std::plus());
    }
  }
  std::vector<float> numbers;
  for (const auto& [block, its] : work) {
    for (std::size_t patch = 0; patch < its.size(); ++patch) {
      numbers.push_back(static_cast<float>(seconds[block][patch]));
      numbers.push_back(static_cast<float>(its[patch]));
    }
  }
  return numbers;
}

}  // namespace selvage
