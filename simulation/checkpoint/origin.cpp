#include "simulation/checkpoint/origin.hpp"

#include "simulation/checkpoint/reader.hpp"

namespace selvage {

Origin find_origin(const Problem& problem, const std::filesystem::path& checkpoint) {
  const Input time = problem.document().root().child("Time");
  const double restart_step = problem.time().restart_step;
  if (checkpoint.empty()) {
    if (restart_step > 0) time.ignore("override_restart_delt", "this run is not a restart");
    return {{problem.time(), problem.output()}, {}, problem.refinement().first_cover()};
  }
  const checkpoint::Reader reader(checkpoint, problem);
  const Moment& moment = reader.moment();
  const Calendar calendar(problem.time(), problem.output(), moment);
  if (restart_step > 0 && restart_step == moment.spent_restart_step) {
    time.ignore("override_restart_delt", "this value has acted at an earlier restart");
  } else {
    problem.require_stable(restart_step, "Lower <override_restart_delt>");
  }
  if (calendar.agenda().is_last) {
    time.notice(
        "the checkpoint is at the end of the run. To go on, raise <maxTime> or <max_Timesteps> "
        "with --set");
  }
  return {calendar, checkpoint, reader.cover(), checkpoint::changes_since(checkpoint, problem)};
}

}  // namespace selvage
