#include "tools/benchmarks/harness.hpp"

#include <algorithm>

#include "loadbalancer/partition.hpp"
#include "taskgraph/analysis/analyse.hpp"
#include "taskgraph/planning/compiler.hpp"

namespace selvage::bench {
namespace {

Document empty_input() {
  return Document("none", [](const std::filesystem::path& /*path*/, std::size_t /*most*/) {
    return std::optional<std::string>("<Uintah_specification/>");
  });
}

}  // namespace

Machine::Machine() : placement(ranks, false), kokkos({}) {}

Backend::Options Machine::one_device() {
  return Backend::has_gpus() ? Backend::Options{.gpus = {0}}
                             : Backend::Options{.emulated_devices = 1};
}

Run::Run(const Machine& machine, const Setting& setting)
    : ranks_(machine.ranks),
      level_(Grid{{}, {1, 1, 1}, {}, {}, {}}, {{{{}, setting.cells}, setting.patches}}),
      no_input_(empty_input()),
      conditions_(no_input_.root(), level_),
      declarations_(Hierarchy(level_), conditions_, setting.initialize, setting.advance),
      program_(analyse(declarations_, setting.saved)),
      backend_(setting.devices),
      layout_(level_, give_homes(program_,
                                 std::vector(ranks_.size(), RankResources{backend_.device_count(),
                                                                          setting.host_share}),
                                 Costs(level_), partition(level_, ranks_.size()))),
      plans_(plans_for(setting)),
      runtime_(program_, layout_, plans_, ranks_, backend_, setting.runtime) {
  runtime_.initialize(0);
}

Plans Run::plans_for(const Setting& setting) const {
  Plans plans = compile(program_, layout_, ranks_.rank(),
                        {.threads = setting.runtime.workers, .devices = backend_.device_count()});
  if (setting.alter_plan) setting.alter_plan(plans.advance);
  return plans;
}

double Run::seconds_per_step(int steps) {
  ranks_.barrier();
  const double start = seconds_now();
  for (int n = 0; n < steps; ++n, ++step_)
    runtime_.submit({step_ + 1, static_cast<double>(step_), 1});
  runtime_.wait(step_);
  return ranks_.max(seconds_now() - start) / steps;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace selvage::bench
