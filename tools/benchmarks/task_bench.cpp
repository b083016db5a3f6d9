// Prints the smallest task, in microseconds, that keeps a system at half its peak rate.
#include "tools/benchmarks/task_bench.hpp"

#include <fmt/format.h>
#include <selvage/selvage.hpp>

#include <cmath>

#include "tools/benchmarks/harness.hpp"

namespace selvage::bench {

[[gnu::noinline]] double run_task(int turns, double left, double centre, double right) {
  double value = (left + 2 * centre + 3 * right) / 8;
  for (int turn = 0; turn < turns; ++turn) value = value * 0.9999999 + 1e-7;
  asm volatile("");  // So that no call is merged with another.
  return value + 1;
}

namespace {

Timing with_selvage(const Machine& machine, int turns, int steps) {
  const CellField<double> result{"result", walls::constant(0)};
  const auto start = [](Patch& patch, Out<double> out) {
    out[patch.cells().lo] = patch.cells().lo[0] + 1;
  };
  const auto task = [turns](Patch& patch, In<double> in, Out<double> out) {
    const Int3 p = patch.cells().lo;
    out[p] = run_task(turns, in[p - unit(0)], in[p], in[p + unit(0)]);
  };
  Run run(machine,
          {.cells = {columns, 1, 1},
           .patches = {columns, 1, 1},
           .initialize = [&](Tasks& tasks) { tasks.general("start", start, computes(result)); },
           .advance =
               [&](Tasks& tasks) {
                 tasks.general("task", task, reads(old(result), halo::faces({1, 0, 0})),
                               computes(result));
               },
           .runtime = {.workers = columns / machine.ranks.size()}});
  const double seconds = steps * run.seconds_per_step(steps);

  std::array<double, columns> values{};
  const int block = run.layout().owned_by(machine.ranks.rank()).front();
  run.runtime().storage().read(run.program().variables.front(), steps, block,
                               run.layout()[block].cells, 0, values.data());
  return {seconds, machine.ranks.sum(values[0] + values[1])};
}

Timing on_one_core(int turns, int steps) {
  std::array<double, columns> values{1, 2};
  const double start = seconds_now();
  for (int step = 0; step < steps; ++step) {
    values = {run_task(turns, 0, values[0], values[1]), run_task(turns, values[0], values[1], 0)};
  }
  return {seconds_now() - start, values[0] + values[1]};
}

/// Halves the task until the efficiency is under a half, and interpolates. As in Task Bench, a
/// task's size is the wall time of a step, overhead included.
double smallest_efficient_task(const Communicator& ranks,
                               const std::function<Timing(int, int)>& run) {
  constexpr int largest = 1 << 21;
  constexpr int repeats = 5;
  std::vector<double> times(repeats);
  for (double& seconds : times) seconds = on_one_core(largest, 4).seconds / (4 * columns * largest);
  const double seconds_per_turn = ranks.max(median(times));

  double larger_task = INFINITY;
  double its_efficiency = 1;
  for (int turns = largest; turns > 0; turns /= 2) {
    const int steps = std::clamp(8 * largest / turns, 8, 2000);
    const double expected = on_one_core(turns, steps).sum;
    for (double& seconds : times) {
      const Timing timing = run(turns, steps);
      if (timing.sum != expected) throw std::logic_error("the result is wrong");
      seconds = ranks.max(timing.seconds) / steps;
    }
    const double task = median(times);
    const double efficiency = turns * seconds_per_turn / task;
    if (efficiency < 0.5) {
      return task + (larger_task - task) * (0.5 - efficiency) / (its_efficiency - efficiency);
    }
    std::tie(larger_task, its_efficiency) = std::pair(task, efficiency);
  }
  return larger_task;
}

void measure(const std::string& system) {
  const Machine machine;
  const int ranks = machine.ranks.size();
  std::optional<StarpuSession> starpu;
  std::function<Timing(int, int)> run;
  if (system == "selvage")
    run = [&](int turns, int steps) { return with_selvage(machine, turns, steps); };
  if (system == "openmp" && ranks == 1) run = with_openmp_tasks;
  if (system == "mpi" && ranks == columns) run = with_plain_mpi;
  if (system == "starpu") run = with_starpu;
  if (!run || ranks > columns) {
    throw std::invalid_argument(
        "usage: task_bench selvage|starpu (1 or 2 ranks), openmp (1) or mpi (2)");
  }
  if (system == "starpu") starpu.emplace();
  const double seconds = smallest_efficient_task(machine.ranks, run);
  if (machine.ranks.is_root()) fmt::print("{:.3g}\n", 1e6 * seconds);
}

}  // namespace
}  // namespace selvage::bench

int main(int argc, char** argv) try {
  const selvage::MpiSession mpi(argc, argv);
  selvage::bench::measure(argc == 2 ? argv[1] : "");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
