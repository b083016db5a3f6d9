// A restart skips `initialize`, so a changed setting acts in full only if it leaves the initial
// state as it was. That is found by computing the state under both inputs.
#pragma once

#include "scheduler/runtime.hpp"
#include "simulation/setup/step_schedule.hpp"

namespace selvage::checkpoint {

class InitialState {
 public:
  /// Of a runtime that has just initialised. All ranks call it together, and get the same result
  /// on any decomposition.
  InitialState(const Program& program, const Layout& layout, Runtime& runtime,
               const StepSchedule& schedule, const Communicator& ranks);

  /// The variables of both that have other values, by their plain names.
  std::set<std::string> differences_from(const InitialState& other) const;
  /// What a reduction proposes for the first step, or 0.
  double proposed_step() const { return proposed_step_; }

 private:
  std::map<std::pair<std::string, int>, double> hashes_;  // by name and level
  double proposed_step_ = 0;
};

}  // namespace selvage::checkpoint
