#include "tools/benchmarks/benchmarks.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>

#include <numeric>
#include <random>

#include "scheduler/device/policies.hpp"
#include "tools/benchmarks/workloads.hpp"

namespace selvage::bench {
namespace {

constexpr int task_count = 128;

/// As a run with a device has by default.
int workers_beside_driver(const Machine& machine) {
  return std::max(machine.placement.share_of_cores() - 1, 1);
}

/// Gamma-distributed, and seeded.
std::vector<double> costs_with(double mean, double variation, unsigned seed) {
  std::mt19937 engine(seed);
  std::gamma_distribution<double> gamma(1 / (variation * variation), mean * variation * variation);
  std::vector<double> costs(task_count);
  for (double& cost : costs) cost = gamma(engine);
  return costs;
}

/// Computing and communicating take turns, as in a loop that is written by hand.
void make_bulk_synchronous(Plan& plan) {
  for (Node& later : plan.nodes) {
    for (int index = 0; index < std::ssize(plan.nodes); ++index) {
      const bool computes = plan.nodes[index].kind == Node::Kind::task;
      if (computes != (later.kind == Node::Kind::task))
        later.predecessors.push_back({index, !computes});
    }
  }
}

}  // namespace

void uneven_tasks(const Machine& machine) {
  constexpr int devices = 8;
  constexpr double mean_seconds = 0.01;
  constexpr unsigned samples = 5;
  prctl(PR_SET_TIMERSLACK, 1);  // The devices' threads inherit it, and then wake on time.
  fmt::print("| Variation | Best possible, ms | Longest task, ms |");
  for (const DevicePolicy& policy : built_in_policies()) fmt::print(" `{}` |", policy.name);
  fmt::print(
      " `dynamic` over the best, in longest tasks |\n|---|---|---|---|---|---|---|---|---|\n");
  for (const double variation : {0.2, 0.5, 1.0, 1.5}) {
    std::map<std::string, double> means;
    double worst_excess = 0;
    for (unsigned seed = 0; seed < samples; ++seed) {
      const std::vector<double> costs = costs_with(mean_seconds, variation, seed);
      const double longest = *std::max_element(costs.begin(), costs.end());
      const double best = std::max(std::reduce(costs.begin(), costs.end()) / devices, longest);
      means["best"] += 1e3 * best / samples;
      means["longest"] += 1e3 * longest / samples;
      for (const DevicePolicy& policy : built_in_policies()) {
        Setting setting = independent_tasks(0, costs);
        setting.devices = {.emulated_devices = devices};
        setting.runtime.policy = policy;
        Run run(machine, setting);
        run.seconds_per_step(1);  // so that each task has a forecast
        const double seconds = run.seconds_per_step(1);
        means[policy.name] += 1e3 * seconds / samples;
        if (policy.name == "dynamic")
          worst_excess = std::max(worst_excess, (seconds - best) / longest);
      }
    }
    fmt::print("| {} | {:.0f} | {:.0f} |", variation, means["best"], means["longest"]);
    for (const DevicePolicy& policy : built_in_policies())
      fmt::print(" {:.0f} |", means[policy.name]);
    fmt::print(" at most {:.2f} |\n", worst_excess);
  }
}

void busy_waits(const Machine& machine) {
  const int workers = workers_beside_driver(machine);
  const int streams = std::max(Backend(Machine::one_device()).device(0).side_streams(), 1);
  fmt::print(
      "| Host, device, ms | Critical resource | Its time, ms | Selvage, ms | Ratio | Waiting on "
      "each "
      "launch, ms | Speed-up |\n|---|---|---|---|---|---|---|\n");
  for (const double on_host : {1.0, 10.0}) {
    const double on_device = 10 / on_host;
    const auto milliseconds = [&](bool synchronous) {
      Setting setting = independent_tasks(on_host / 1e3, std::vector(task_count, on_device / 1e3));
      setting.devices = Machine::one_device();
      setting.runtime = {.workers = workers, .synchronous = synchronous};
      Run run(machine, setting);
      run.seconds_per_step(2);
      return 1e3 * run.seconds_per_step(10);
    };
    const double ours = milliseconds(false);
    const double waiting = milliseconds(true);
    const bool host_binds = on_host / workers > on_device / streams;
    const double bound = task_count * std::max(on_host / workers, on_device / streams);
    fmt::print("| {}, {} | {} {} | {:.1f} | {:.1f} | {:.2f} | {:.1f} | {:.2f} |\n", on_host,
               on_device, host_binds ? workers : streams, host_binds ? "workers" : "streams", bound,
               ours, ours / bound, waiting, waiting / ours);
  }
}

void shared_stencil(const Machine& machine) {
  fmt::print(
      "| Patches on the GPU | Selvage, ms | Waiting on each launch, ms | Speed-up | A launch and a "
      "wait "
      "for each task, ms | Speed-up |\n|---|---|---|---|---|---|\n");
  for (const double on_device : {0.0, 0.25, 0.5, 0.75, 0.875, 0.96875, 1.0}) {
    const auto milliseconds = [&](bool synchronous, bool by_patch) {
      Setting setting = flat_stencil(by_patch);
      setting.host_share = 1 - on_device;
      setting.runtime = {.workers = workers_beside_driver(machine), .synchronous = synchronous};
      Run run(machine, setting);
      run.seconds_per_step(4);
      return 1e3 *
             median({run.seconds_per_step(10), run.seconds_per_step(10), run.seconds_per_step(10)});
    };
    const double ours = milliseconds(false, false);
    const double waiting = milliseconds(true, false);
    const double by_patch = milliseconds(true, true);
    fmt::print("| {:.0f}% | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} |\n", 100 * on_device, ours,
               waiting, waiting / ours, by_patch, by_patch / ours);
  }
}

void delayed_messages(const Machine& machine) {
  constexpr int steps = 60;
  constexpr int rounds = 21;
  if (machine.ranks.size() != 2) throw std::invalid_argument("this needs two ranks");
  if (machine.ranks.is_root()) {
    fmt::print(
        "| Schedule | Step, ms | Delay, ms | Step with it, ms | Delay hidden "
        "|\n|---|---|---|---|---|\n");
  }
  for (const bool in_bulk : {false, true}) {
    Setting setting = tall_stencil();
    if (in_bulk) setting.alter_plan = make_bulk_synchronous;
    Run run(machine, setting);
    std::vector<double> plain(rounds);
    for (double& seconds : plain) seconds = run.seconds_per_step(steps);
    const double half_step = median(plain) / 2;

    // In pairs, since the machine's speed drifts by more than the effect.
    std::vector<double> added(rounds);
    for (int round = 0; round < rounds; ++round) {
      run.runtime().delay_messages(0);
      plain[round] = run.seconds_per_step(steps);
      run.runtime().delay_messages(half_step);
      added[round] = run.seconds_per_step(steps) - plain[round];
    }
    if (!machine.ranks.is_root()) continue;
    fmt::print("| {} | {:.2f} | {:.2f} | {:.2f} | {:.0f}% |\n",
               in_bulk ? "Bulk-synchronous" : "Selvage", 1e3 * median(plain), 1e3 * half_step,
               1e3 * (median(plain) + median(added)), 100 * (1 - median(added) / half_step));
  }
}

}  // namespace selvage::bench
