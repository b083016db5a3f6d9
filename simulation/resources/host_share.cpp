#include "simulation/resources/host_share.hpp"

#include <algorithm>
#include <cmath>

#include "simulation/resources/deployment.hpp"

namespace selvage {
namespace {

constexpr int untimed_trial_steps = 2;
constexpr int timed_trial_steps = 4;

Profile run_trial(const Problem& problem, Runtime& runtime) {
  Step step{0, problem.time().start, 0};
  runtime.initialize(step.time);
  for (const int steps : {untimed_trial_steps, timed_trial_steps}) {
    runtime.timeline().take_profile();
    for (int n = 0; n < steps; ++n) {
      const double time = step.time + step.dt;
      const double proposal =
          runtime.proposed_step({step.number, time, step.dt, problem.time().end}).size;
      step = {step.number + 1, time, problem.time().choose(proposal, time, step.dt, 0).dt};
      step.dt = runtime.submit(step, {problem.time().smallest.value});
    }
    runtime.wait(step.number);
  }
  return runtime.timeline().take_profile();
}

}  // namespace

double trial_host_share(std::int64_t patches) {
  constexpr double usual = 0.0625;
  return patches < 2 ? 0 : std::max(usual, 1 / static_cast<double>(patches));
}

double measure_host_share(const Problem& problem, const Layout& layout, int rank, int workers,
                          Runtime& runtime) {
  const Profile profile = run_trial(problem, runtime);
  const CellCounts counts = cell_counts_of(layout, rank);
  if (counts.host_cells == 0 || counts.host_cells == counts.cells) return 0;

  // Tasks that only the cores can run cost them the same at any share.
  const std::vector<Task>& tasks = problem.program().advance.tasks;
  double fixed = 0;
  double shared = 0;
  for (std::size_t label = 0; label < profile.on_cores.size(); ++label) {
    const bool is_fixed = std::any_of(tasks.begin(), tasks.end(), [&](const Task& task) {
      return task.on_host && runtime.timeline().labels()[label] == Label{task.name, Activity::task};
    });
    (is_fixed ? fixed : shared) += profile.on_cores[label] / workers;
  }
  double on_devices = *std::max_element(profile.device_busy.begin(), profile.device_busy.end());
  if (counts.streamed_cells > 0) on_devices = std::max(on_devices, profile.travel);

  const double all_on_cores = shared / counts.host_share();
  const double all_on_devices = on_devices / (1 - counts.host_share());
  if (all_on_devices <= fixed) return 0;
  // Rounded down, since one patch too many on the slower side costs more than one too few.
  const auto patches = static_cast<double>(counts.patches);
  return std::floor((all_on_devices - fixed) / (all_on_cores + all_on_devices) * patches) / patches;
}

}  // namespace selvage
