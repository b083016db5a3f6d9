#include "cli/scaling/model.hpp"

#include <algorithm>
#include <cmath>

namespace selvage::scaling {
namespace {

/// How often a task ran in the timed steps, over how often it does in the long run.
double share_of_usual_runs(const RunReport& run, std::int64_t period) {
  const std::int64_t untimed = run.steps - run.timed_steps;
  const std::int64_t first = untimed == 0 && period > 1 ? 1 : 0;  // Step 1 runs every task.
  const std::int64_t runs = run.steps / period - untimed / period + first;
  return static_cast<double>(runs) * static_cast<double>(period) /
         static_cast<double>(run.timed_steps);
}

Prediction predict_rank(const RankCounts& counts, int ranks, const RankShape& shape,
                        const Rates& rates, const Network& network) {
  double all = counts.surface * rates.per_surface;
  double interior = 0;
  for (const auto& [task, work] : counts.work) {
    const auto rate = rates.per_point.find(task);
    if (rate == rates.per_point.end()) continue;
    all += work.points * rate->second;
    interior += work.interior * rate->second;
  }
  const double halos = counts.messages * network.latency +
                       std::max(counts.sent_bytes, counts.received_bytes) / network.bandwidth;
  const double rounds = std::ceil(std::log2(ranks));
  return {.computing = all / shape.processors(),
          .halos = halos,
          .exposed_halos = std::max(halos - interior / shape.processors(), 0.0),
          .collectives = (counts.reductions + counts.gathers) * rounds * network.latency +
                         counts.gathered_bytes / network.bandwidth};
}

}  // namespace

/// A report gives each task's time on the rank where that is longest.
Rates rates_of(const RunReport& run, const Division& division) {
  // The division may be of a grid that is only nearly the run's, or of its last one.
  const double size = run.updates / division.updates;
  std::map<std::string, double> points;
  double surface = 0;
  for (const RankCounts& sample : division.samples) {
    surface = std::max(surface, sample.surface);
    for (const auto& [task, work] : sample.work) {
      points[task] = std::max(points[task], work.points * share_of_usual_runs(run, work.period));
    }
  }
  Rates rates;
  rates.observed = {run.passes, run.levels};
  rates.per_surface = run.ghost_seconds / (surface * size);
  for (const auto& [task, seconds] : run.task_seconds) {
    if (points[task] > 0) rates.per_point[task] = seconds / (points[task] * size);
  }
  return rates;
}

Prediction predict(const Division& division, const RankShape& shape, const Rates& rates,
                   const Network& network) {
  Prediction slowest;
  for (const RankCounts& sample : division.samples) {
    const Prediction its = predict_rank(sample, division.ranks, shape, rates, network);
    if (its.step() >= slowest.step()) slowest = its;
  }
  return slowest;
}

}  // namespace selvage::scaling
