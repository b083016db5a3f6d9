// Uintah's <DataAnalysis>, as probes, means and saved reductions.
#pragma once

#include "core/settings/sampling_rules.hpp"
#include "taskgraph/model/declarations.hpp"

namespace selvage {

struct Analysis {
  std::vector<ProbeRule> probes;
  std::vector<StatisticRule> statistics;
  std::map<std::string, SamplingWindow> extremes;  ///< The reductions to save, by name.
};

/// Adds what a <Module> asks for. It declares the tasks of the extremes itself.
void read_analysis_module(const Input& module, detail::Declarations& declarations,
                          Analysis& analysis);

}  // namespace selvage
