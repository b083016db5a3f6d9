#include "cli/scaling/rate_sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/util/text.hpp"
#include "scheduler/backend/backend.hpp"
#include "scheduler/memory/storage.hpp"
#include "simulation/setup/console.hpp"

namespace selvage::scaling {
namespace {

constexpr int first_trial_side = 16;
constexpr double most_trial_bytes = 0x1p26;
constexpr double most_trial_seconds = 10;  // of all trials, after which one is ended
constexpr double quick_trial_seconds = 2;  // of the steps that a larger trial is expected to take
constexpr std::int64_t least_trial_steps = 13;

std::string grid_name(Int3 cells) {
  return fmt::format("{} x {} x {} cells", cells[0], cells[1], cells[2]);
}

std::string processor_name(const RunReport& run) {
  return run.devices > 0 ? count_of(run.devices, "device") : count_of(run.threads, "thread");
}

/// About so many cells, in the proportions of `extent`. An axis that is one cell thick stays so.
Int3 similar_extent(Int3 extent, std::int64_t cells) {
  const auto axes = 3 - std::count(extent.values, extent.values + 3, 1);
  const double volume = 1.0 * extent[0] * extent[1] * extent[2];
  const double factor =
      std::pow(static_cast<double>(cells) / volume, 1 / std::max(static_cast<double>(axes), 1.0));
  for (int axis = 0; axis < 3; ++axis) {
    if (extent[axis] == 1) continue;
    extent[axis] = static_cast<int>(std::clamp(std::round(extent[axis] * factor), 1.0, 1e9));
  }
  return extent;
}

Int3 at_most(Int3 counts, Int3 limits) {
  for (int axis = 0; axis < 3; ++axis) counts[axis] = std::min(counts[axis], limits[axis]);
  return counts;
}

Rates rates_on(const Problem& problem, const RunReport& run, std::int64_t cache_bytes) {
  return rates_of(run, divide(problem, run.ranks, {run.threads, run.devices, cache_bytes},
                              {run.passes, run.levels}));
}

void check_tasks(const Problem& problem, const RunReport& run, const std::filesystem::path& file) {
  if (run.component != problem.component_name()) {
    throw InputError(fmt::format("--rates {}: that is a run of {}, and the input is for {}.",
                                 file.string(), run.component, problem.component_name()));
  }
  if (std::ssize(run.levels) + 1 != problem.refinement().levels()) {
    throw InputError(fmt::format("--rates {}: that run had {}, and the input has {}.",
                                 file.string(), count_of(std::ssize(run.levels) + 1, "level"),
                                 problem.refinement().levels()));
  }
  for (const Task& task : problem.program().advance.tasks) {
    if (run.task_seconds.contains(task.name)) continue;
    throw InputError(
        fmt::format("--rates {}: that run had no task '{}'. Measure one with this input's settings "
                    "and saved variables.",
                    file.string(), task.name));
  }
}

/// The input on a small grid. A refined one stays as it is.
class Trial {
 public:
  Trial(const Subject& subject, Int3 cells) : subject_(subject), cells_(cells) {
    // General tasks are called for each patch, so those keep their size.
    const GridBox& box = subject.problem.level().boxes().front();
    const Int3 patch = box.cells_of({{}, Int3::filled(1)}).extent();
    Int3 patches{};
    for (int axis = 0; axis < 3; ++axis) patches[axis] = std::max(cells[axis] / patch[axis], 1);
    source_ = subject.source;
    if (!subject.problem.program().is_refined())
      source_ = source_.with(one_box_grid(subject.source, cells, patches));
    problem_ = subject.reader.read(source_, 1);
  }

  double field_bytes() const {
    const Block all{0, problem_->level().boxes().front().patches(), {{}, cells_}, 0};
    return static_cast<double>(Storage::field_bytes(problem_->program(), {&all, 1}));
  }

  RunReport run(std::int64_t steps, double most_seconds) const {
    const ScratchFolder folder(std::filesystem::temp_directory_path() / "selvage-trial");
    Source timed = source_.with(
        {"Time/maxTime=0", "Time/max_wall_time=0", "Time/max_Timesteps=" + std::to_string(steps)});
    if (const double stable = problem_->stable_step(); std::isfinite(stable)) {
      timed = timed.with({"Time/delt_min=0", fmt::format("Time/delt_max={}", stable)});
    }
    Child child{.command = confined_run(timed.file, timed.with(quiet()).overrides, 1, folder),
                .log = folder / "log",
                .logs_errors = true,
                .is_alone = true,
                .most_seconds = most_seconds};
    child.command.insert(child.command.end(),
                         {"--allow-non-finite", "--host-share", "0", "--devices",
                          subject_.shape.gpus > 0 ? "0" : "none"});
    const Stopwatch watch;
    const int status = run_to_end(child);
    if (watch.seconds() > most_seconds) {
      throw std::runtime_error(fmt::format("{} steps on {} took over {}", steps, grid_name(cells_),
                                           format_duration(most_seconds)));
    }
    if (status != 0) throw std::runtime_error(cause_in(child.log, status));
    return read_run_report(folder / report_name);
  }

  Rates rates(const RunReport& run) const {
    Rates rates = rates_on(*problem_, run, subject_.shape.cache_bytes);
    rates.origin =
        fmt::format("a trial of {} on {} grid of {}, with {}", count_of(run.timed_steps, "step"),
                    problem_->program().is_refined() ? "the input's" : "a stand-in",
                    grid_name(cells_), processor_name(run));
    rates.is_trial = true;
    return rates;
  }

 private:
  /// Output is made rare and not turned off, which would drop the tasks that only it needs.
  Words quiet() const {
    const Input archiver = problem_->document().root().child("DataArchiver");
    Words overrides;
    if (archiver.find_child("checkpoint")) overrides.emplace_back("DataArchiver/checkpoint=");
    if (!problem_->output().outputs.enabled()) return overrides;
    if (archiver.find_child("outputInterval"))
      overrides.emplace_back("DataArchiver/outputInterval=");
    overrides.emplace_back("DataArchiver/outputTimestepInterval=1000000000");
    return overrides;
  }

  static std::string cause_in(const std::filesystem::path& log, int status) {
    const std::string text = read_file(log).value_or("");
    const std::string mark = "error: ";
    const std::size_t at = text.find(mark);
    if (at == std::string::npos) return fmt::format("it ended with status {}", status);
    std::string line = text.substr(at + mark.size(), text.find('\n', at) - at - mark.size());
    if (line.ends_with('.')) line.pop_back();
    return line;
  }

  const Subject& subject_;
  Int3 cells_;
  Source source_;
  std::unique_ptr<Problem> problem_;
};

/// Enough to time each task after the warm-up, unless it is very rare.
std::int64_t fewest_trial_steps(const Program& program) {
  constexpr std::int64_t longest_period = 1000;
  std::int64_t steps = least_trial_steps;
  for (const Task& task : program.advance.tasks) {
    if (task.period <= longest_period) steps = std::max(steps, task.period);
  }
  return steps;
}

}  // namespace

Rates rates_from_report(const Subject& subject, const RunReport& run,
                        const std::filesystem::path& file) {
  check_tasks(subject.problem, run, file);
  if ((run.devices > 0) != (subject.shape.gpus > 0)) {
    throw InputError(
        fmt::format("--rates {}: that run had {}, so it tells nothing about --gpus {}.",
                    file.string(), count_of(run.devices, "device"), subject.shape.gpus));
  }
  const Level& level = subject.problem.level();
  std::unique_ptr<Problem> other;
  if (run.cells != level.cells().volume() || run.patches != level.patch_count()) {
    if (subject.problem.program().is_refined() && !subject.problem.refinement().regridder) {
      throw InputError(fmt::format(
          "--rates {}: that run had another grid. With static levels, measure this input's own.",
          file.string()));
    }
    const Int3 cells = similar_extent(level.grid().cells.extent(), run.cells);
    const Int3 patches = at_most(similar_extent(cells, run.patches), cells);
    other =
        subject.reader.read(subject.source.with(one_box_grid(subject.source, cells, patches)), 1);
  }
  Rates rates = rates_on(other ? *other : subject.problem, run, subject.shape.cache_bytes);
  rates.origin =
      fmt::format("{}, a run of {} on {} with {} each", file.string(), count_of(run.cells, "cell"),
                  count_of(run.ranks, "rank"), processor_name(run));
  return rates;
}

Rates rates_from_trial(const Subject& subject) {
  if (subject.shape.gpus > 0 && !Backend::has_gpus()) {
    throw std::runtime_error("this build has no GPU backend");
  }
  const Interruption interruption;
  const Stopwatch watch;
  const Int3 whole = subject.problem.level().grid().cells.extent();
  const std::int64_t fewest = fewest_trial_steps(subject.problem.program());
  const bool is_refined = subject.problem.program().is_refined();
  Int3 cells = is_refined ? whole : at_most(Int3::filled(first_trial_side), whole);
  const Trial first(subject, cells);
  if (is_refined && first.field_bytes() > most_trial_bytes)
    throw std::runtime_error("the refined grid is too large for a trial");
  RunReport run = first.run(fewest, most_trial_seconds);
  Rates rates = first.rates(run);
  double cell_bytes = first.field_bytes() / static_cast<double>(run.cells);

  // The largest that is expected to be quick, since a small grid stays in cache and is mostly wall.
  while (cells != whole && !Interruption::has_come()) {
    const auto seconds_on = [&](Int3 extent) {
      const double growth =
          1.0 * extent[0] * extent[1] * extent[2] / static_cast<double>(run.cells);
      return growth * (run.seconds_per_step - run.output_seconds_per_step);
    };
    const auto is_small = [&](Int3 extent) {
      return cell_bytes * extent[0] * extent[1] * extent[2] <= most_trial_bytes &&
             seconds_on(extent) * static_cast<double>(fewest) <= quick_trial_seconds;
    };
    const Int3 before = cells;
    for (int doubling = 0; doubling < 2 && is_small(at_most(cells * 2, whole)); ++doubling) {
      cells = at_most(cells * 2, whole);
    }
    if (cells == before) break;
    const double steps = std::clamp(quick_trial_seconds / 8 / seconds_on(cells), 1.0, 100.0);
    try {
      const Trial larger(subject, cells);
      run = larger.run(std::max<std::int64_t>(fewest, std::llround(steps)),
                       most_trial_seconds - watch.seconds());
      rates = larger.rates(run);
      cell_bytes = larger.field_bytes() / static_cast<double>(run.cells);
    } catch (const std::runtime_error&) {
      break;  // The smaller grid's rates stand, and say where they are from.
    }
  }
  return rates;
}

}  // namespace selvage::scaling
