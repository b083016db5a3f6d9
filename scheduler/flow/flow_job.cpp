#include "scheduler/flow/flow_job.hpp"

#include <fmt/format.h>

#include "scheduler/flow/inserter.hpp"

namespace selvage {
namespace {

class FlowJob final : public Job {
 public:
  FlowJob(std::string name, std::function<void(Flow&)> function, const FlowSetting& setting)
      : name_(std::move(name)), function_(std::move(function)), setting_(setting) {}

  bool start(const Step& step, int /*worker*/) override {
    FiberTasks& fiber_tasks = *FiberTasks::present();
    engine_ = std::make_unique<FlowEngine>(fiber_tasks, setting_, step);
    has_ended_ = false;
    const int label = setting_.timeline->number_of({name_, Activity::task});
    const auto insert = [this, label](int worker) {
      if (engine_->fiber_tasks().is_stopped()) return;
      {
        const WorkerSpan span(*setting_.timeline, engine_->step(), label, worker);
        detail::Inserter::run(*engine_, function_);
      }
      has_ended_ = true;
    };
    fiber_tasks.post({insert, fiber_tasks.lasting(fmt::format("task '{}'", name_)), step.number});
    return false;
  }

  bool test(const Step& /*step*/) override {
    if (!has_ended_) {
      engine_->advance();
      return false;
    }
    engine_.reset();
    return true;
  }

  std::string awaited() const override { return engine_ ? engine_->awaited() : ""; }

 private:
  std::string name_;
  std::function<void(Flow&)> function_;
  const FlowSetting& setting_;
  std::unique_ptr<FlowEngine> engine_;
  std::atomic<bool> has_ended_ = false;
};

}  // namespace

std::unique_ptr<Job> make_flow_job(const std::string& name, std::function<void(Flow&)> function,
                                   const FlowSetting& setting) {
  return std::make_unique<FlowJob>(name, std::move(function), setting);
}

}  // namespace selvage
