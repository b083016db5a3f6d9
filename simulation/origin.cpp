#include "origin.hpp"

#include <algorithm>

#include "checkpoint/reader.hpp"

namespace selvage {
namespace {

bool may_change_the_model(std::string_view assignment) {
  constexpr std::array others{"Time/", "DataArchiver/", "Grid/Level/", "Scheduler/"};
  return std::none_of(others.begin(), others.end(),
                      [&](const char* block) { return assignment.starts_with(block); });
}

}  // namespace

Origin find_origin(const Problem& problem, const std::filesystem::path& checkpoint,
                   const std::vector<std::string>& overrides) {
  const Input root = problem.document().root();
  const Input time = root.child("Time");
  const double restart_step = problem.time().restart_step;
  if (checkpoint.empty()) {
    if (restart_step > 0) time.ignore("override_restart_delt", "this run is not a restart");
    return {{problem.time(), problem.output()}, {}};
  }
  const Moment moment = checkpoint::Reader(checkpoint, problem).moment();
  const Calendar calendar(problem.time(), problem.output(), moment);
  if (restart_step > 0 && restart_step == moment.spent_restart_step) {
    time.ignore("override_restart_delt", "this value has acted at an earlier restart");
  }
  if (calendar.agenda().is_last) {
    time.notice(
        "the checkpoint is at the end of the run. To go on, raise <maxTime> or <max_Timesteps> "
        "with --set");
  }
  if (std::any_of(overrides.begin(), overrides.end(), may_change_the_model)) {
    root.notice(
        "a change acts on later steps only: all that step 0 computed comes from the checkpoint");
  }
  return {calendar, checkpoint};
}

}  // namespace selvage
