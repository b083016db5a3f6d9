#include "cli/scaling/prediction.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/scaling/rate_sources.hpp"
#include "scheduler/backend/backend.hpp"
#include "scheduler/backend/placement.hpp"
#include "simulation/driver/destinations.hpp"
#include "simulation/io/files.hpp"
#include "simulation/setup/console.hpp"

namespace selvage::scaling {
namespace {

/// Powers of two, and then of four, so that the whole curve costs little more than its last point.
std::vector<int> fewer_ranks_than(int ranks) {
  constexpr int dense_up_to = 1024;
  const int factor = ranks <= dense_up_to ? 2 : 4;
  std::vector<int> counts;
  for (int count = 1; count < (ranks <= dense_up_to ? ranks : ranks / 2); count *= factor) {
    counts.push_back(count);
  }
  return counts;
}

bool has_auto_patch(const Problem& problem) {
  const auto boxes =
      problem.document().root().child("Grid").children("Level").front().children("Box");
  return std::any_of(boxes.begin(), boxes.end(),
                     [](const Input& box) { return box.find_child("autoPatch").has_value(); });
}

std::vector<ScalingPrediction::Point> curve_of(const Subject& subject,
                                               const ScalingPrediction& prediction,
                                               const Rates& rates) {
  std::vector<ScalingPrediction::Point> curve;
  const auto add = [&](const Division& division) {
    curve.push_back({division.ranks, division.imbalance,
                     predict(division, subject.shape, rates, prediction.network)});
    if (curve.back().time.step() > 0) {
      curve.back().speedup = curve.front().time.step() / curve.back().time.step();
    }
  };
  for (const int ranks : fewer_ranks_than(prediction.division.ranks)) {
    std::unique_ptr<Problem> own;
    try {
      if (has_auto_patch(subject.problem)) own = subject.reader.read(subject.source, ranks);
    } catch (const InputError&) {
      notify(fmt::format("<autoPatch> has no layout for {}, so the curve takes that of {}.",
                         count_of(ranks, "rank"), prediction.division.ranks));
    }
    add(divide(own ? *own : subject.problem, ranks, subject.shape, rates.observed));
  }
  add(prediction.division);
  return curve;
}

std::optional<Rates> try_trial(const Subject& subject) {
  std::optional<Rates> rates;
  std::string obstacle;
  try {
    rates = rates_from_trial(subject);
  } catch (const std::exception& error) {
    obstacle = error.what();
  }
  if (Interruption::has_come()) throw std::runtime_error("the trial was interrupted.");
  if (obstacle.ends_with('.')) obstacle.pop_back();
  if (!rates) {
    notify(
        fmt::format("no time is predicted, since the kernels could not be timed here: {}.\n"
                    "Give --rates with the --report of a run.",
                    obstacle));
  }
  return rates;
}

void notify_of_untimed_tasks(const Program& program, const Rates& rates) {
  for (const Task& task : program.advance.tasks) {
    if (task.period == 1 || rates.per_point.contains(task.name)) continue;
    notify(fmt::format("the prediction leaves out '{}', which did not run in the timed steps.",
                       task.name));
  }
}

}  // namespace

void run_plan(const PlanOptions& options, const Reader& reader) {
  // A component may call MPI while it is constructed, as it can in a run.
  int argc = 0;
  char** argv = nullptr;
  const MpiSession mpi(argc, argv);
  const Communicator ranks;
  if (ranks.size() > 1) throw InputError("plan is one process. Start it without a launcher.");

  Words notices;
  const auto problem = reader.read(options.source, options.ranks, &notices);
  for (const std::string& notice : notices) notify(notice);
  if (!options.report.empty()) check_destination("--report", options.report, options.source.file);
  std::error_code ignored;
  if (std::filesystem::equivalent(options.report, options.rates, ignored)) {
    throw InputError("--report would overwrite the file of --rates. Name another.");
  }
  std::optional<RunReport> run;
  if (!options.rates.empty()) run = read_run_report(options.rates);

  ScalingPrediction prediction;
  prediction.component = problem->component_name();
  const int usual_gpus = Backend::has_gpus() ? 1 : 0;
  prediction.shape = {options.threads, options.gpus.value_or(run ? run->devices : usual_gpus),
                      Placement(ranks, false).cache_bytes()};
  prediction.network = {options.latency.value_or(Network().latency),
                        options.bandwidth.value_or(Network().bandwidth)};
  const Subject subject{reader, options.source, *problem, prediction.shape};
  if (run) prediction.rates = rates_from_report(subject, *run, options.rates);

  // The counts need not wait for the trial, unless they depend on what it observes.
  const bool has_loops = !problem->program().advance.loops.empty();
  const bool regrids = problem->refinement().regridder.has_value();
  if (!run && (has_loops || regrids)) prediction.rates = try_trial(subject);
  if (regrids && !prediction.rates) {
    throw InputError(
        "only a run can tell where the regridder refines. Give --rates with the --report of one, "
        "on a grid of any size.");
  }
  if (regrids)
    notify(
        "the levels cover what they did at the end of the measured run, and regrids take no time.");
  if (has_loops && !prediction.rates) notify("the counts are for one pass of each loop.");
  prediction.division = divide(*problem, options.ranks, prediction.shape,
                               prediction.rates.value_or(Rates{}).observed);
  say(counts_as_text(prediction));
  if (!run && !has_loops && !regrids) prediction.rates = try_trial(subject);
  if (const std::optional<Rates> rates = prediction.rates) {
    notify_of_untimed_tasks(problem->program(), *rates);
    prediction.curve = curve_of(subject, prediction, *rates);
    say(prediction_as_text(prediction, options));
  }
  if (!options.report.empty()) write_text(options.report, to_json(prediction));
}

}  // namespace selvage::scaling
