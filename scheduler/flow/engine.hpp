#pragma once

#include "scheduler/flow/offload.hpp"
#include "scheduler/flow/post_office.hpp"

namespace selvage {

/// All that runs one flow on one rank.
class FlowEngine {
 public:
  FlowEngine(Errands& errands, const FlowSetting& setting, const Step& step);

  Errands& errands() { return errands_; }
  const FlowSetting& setting() const { return setting_; }
  const Step& step() const { return step_; }
  int devices() const { return devices_; }
  const std::shared_ptr<HostStock>& stock() const { return stock_; }
  Chores& chores() { return chores_; }
  /// For a collective, which MPI may still write to after a failure has unwound the caller.
  std::vector<std::int64_t>& agreement() { return agreement_; }

  /// Moves messages and devices on. The executor calls this between jobs, unless the flow is local.
  void advance();
  std::string awaited() const;
  /// The most that a pool can have on each of its devices.
  std::int64_t device_memory() const;
  /// For the flow's own errand. When it returns, no task is running and none will.
  void halt();

 private:
  Errands& errands_;
  const FlowSetting& setting_;
  Step step_;
  int devices_;
  std::shared_ptr<HostStock> stock_;
  Chores chores_;
  std::vector<std::int64_t> agreement_;

  mutable std::mutex mutex_;  // for the rest
  bool is_halted_ = false;
  Chores::News news_;
  PostOffice post_office_;
  std::optional<Offload> offload_;
};

}  // namespace selvage
