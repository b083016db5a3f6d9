// How a simulation goes on from a checkpoint.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "checkpoint/initial_state.hpp"
#include "checkpoint/reader.hpp"
#include "console.hpp"
#include "simulation.hpp"

namespace selvage {

void Simulation::check_changes() {
  const Origin resumed = *origin_;
  if (resumed.changes.empty()) return;
  together(ranks_, [&] {
    earlier_problem_ = checkpoint::earlier_problem(resumed.checkpoint, *problem_, resumed.changes);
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
    compile(offers_[ranks_.rank()].host_share);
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

  together(ranks_, [&] {
    const std::set<std::string> lost = after.differences_from(before);
    if (lost.empty()) return;
    checkpoint::refuse_changes(
        resumed.checkpoint, resumed.changes,
        fmt::format("it starts with another '{}', which a restart does not compute again",
                    fmt::join(lost, "', '")));
  });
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
