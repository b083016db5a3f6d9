// How a simulation goes on from a checkpoint.
#include <fmt/format.h>

#include <algorithm>

#include "simulation/checkpoint/choice.hpp"
#include "simulation/checkpoint/initial_state.hpp"
#include "simulation/checkpoint/reader.hpp"
#include "simulation/driver/simulation.hpp"
#include "simulation/setup/console.hpp"

namespace selvage {
namespace {

/// The cases of a study share a link, which leads to the one that started last.
void refuse_other_case(const RunOptions& options, const Origin& origin, const Problem& problem) {
  namespace fs = std::filesystem;
  const fs::path link =
      options.restart.has_filename() ? options.restart : options.restart.parent_path();
  std::error_code ignored;
  if (!fs::is_symlink(link, ignored) || fs::equivalent(options.input, link / "input.xml", ignored))
    return;
  for (const fs::path& run : checkpoint::unrelated_runs(link)) {
    if (!checkpoint::has_same_model(run, problem)) continue;
    checkpoint::refuse_changes(origin.checkpoint, origin.changes,
                               fmt::format("it is the input of {}, and {} leads to another run",
                                           run.string(), link.string()));
  }
}

void refuse_lost_changes(const Origin& origin, const std::set<std::string>& variables) {
  if (variables.empty()) return;
  const auto shown = std::ranges::find_if_not(variables, is_hidden);
  checkpoint::refuse_changes(
      origin.checkpoint, origin.changes,
      fmt::format("it changes the initial '{}'{}, which a restart does not compute again",
                  shown != variables.end() ? *shown : *variables.begin(),
                  variables.size() > 1 ? " and more" : ""));
}

}  // namespace

void Simulation::check_changes() {
  const Origin resumed = *origin_;
  if (resumed.changes.empty()) return;
  together(ranks_, [&] {
    earlier_problem_ = checkpoint::earlier_problem(resumed.checkpoint, *problem_, resumed.changes);
  });
  together(ranks_, [&] {
    if (ranks_.is_root()) refuse_other_case(options_, resumed, *problem_);
  });
  if (options_.check_only) {
    if (!ranks_.is_root()) return;
    notify(fmt::format("only a run can tell whether these changes would act: {}.",
                       checkpoint::listed(resumed.changes)));
    return;
  }

  // The runtimes take turns, so this needs no more memory than the run.
  const auto set_up_at = [&](const Origin& origin, bool tracing) {
    runtime_.reset();
    *origin_ = origin;
    partition(offers_[ranks_.rank()].host_share);
    compile();
    start_runtime(tracing);
  };
  const auto fresh_origin = [&] {
    return Origin{{problem_->time(), problem_->output()}, {}, problem_->refinement().first_cover()};
  };
  const auto initial_state = [&] {
    return checkpoint::InitialState(problem_->program(), *layout_, *runtime_, origin_->calendar,
                                    ranks_);
  };
  problem_.swap(earlier_problem_);
  set_up_at(fresh_origin(), false);
  take_up(*origin_);
  const checkpoint::InitialState before = initial_state();

  problem_.swap(earlier_problem_);
  Origin on_same_grid = fresh_origin();
  if (problem_->refinement().regridder) on_same_grid.cover = layout_->cover();
  set_up_at(on_same_grid, false);
  runtime_->initialize(problem_->time().start);
  const checkpoint::InitialState after = initial_state();
  earlier_problem_.reset();

  together(ranks_, [&] { refuse_lost_changes(resumed, after.differences_from(before)); });
  set_up_at(resumed, !options_.trace.empty());
  // The checkpoint's proposal knows nothing of a stiffer or more viscous material.
  if (const double ratio = after.proposed_step() / before.proposed_step(); ratio > 0 && ratio < 1)
    origin_->calendar.scale_next_proposal(ratio);
  if (!ranks_.is_root()) return;
  notify(fmt::format("these changes act from step {} on: {}.", resumed.calendar.now().step + 1,
                     checkpoint::listed(resumed.changes)));
}

void Simulation::load(const Origin& origin) {
  if (origin.checkpoint.empty()) return;
  together(ranks_, [&] {
    const checkpoint::Reader reader(origin.checkpoint, *problem_);
    if (const auto gap = reader.load(*layout_, ranks_, runtime_->storage()))
      checkpoint::refuse_changes(origin.checkpoint, origin.changes, *gap);
  });
}

}  // namespace selvage
