#include <selvage/flow.hpp>

#include "scheduler/launch/launchers.hpp"

namespace selvage {

std::function<void(Flow&)> bind_flow(const LaunchContext& context, const Task& task) {
  return [&task, &variables = context.program.variables, &storage = context.storage](Flow& flow) {
    const auto reduced = [&](const Use& use) -> const Storage::Reduced& {
      return storage.reduced(variables[use.variable].slot_at(flow.step(), use.old), host);
    };
    std::vector<std::vector<double>> values(task.uses.size());
    std::vector<double*> addresses;
    addresses.reserve(values.size());
    for (std::size_t n = 0; n < values.size(); ++n) {
      const Use& use = task.uses[n];
      const int components = variables[use.variable].components;
      values[n].resize(components);
      addresses.push_back(use.writes()
                              ? values[n].data()
                              : reduced(use).result + (use.is_superseded ? components : 0));
    }
    task.flow(flow, addresses.data());
    for (std::size_t n = 0; n < values.size(); ++n) {
      const Use& use = task.uses[n];
      for (std::size_t component = 0; use.writes() && component < values[n].size(); ++component) {
        detail::Accumulator own(variables[use.variable].combine);
        own.add(values[n][component]);
        own.merge_into(reduced(use).partial + component * detail::accumulator_words);
      }
    }
  };
}

}  // namespace selvage
