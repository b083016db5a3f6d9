#include "scheduler/flow/engine.hpp"

#include "scheduler/backend/backend.hpp"

namespace selvage {

FlowEngine::FlowEngine(FiberTasks& fiber_tasks, const FlowSetting& setting, const Step& step)
    : fiber_tasks_(fiber_tasks),
      setting_(setting),
      step_(step),
      devices_(setting.backend != nullptr ? setting.backend->device_count() : 0),
      allocator_(std::make_shared<HostAllocator>(setting.backend)),
      tracker_(fiber_tasks, step.number, devices_),
      transport_(tracker_, setting, step) {
  if (devices_ > 0) offload_.emplace(tracker_, setting, step, *allocator_);
}

void FlowEngine::advance() {
  const std::scoped_lock lock(mutex_);
  // The caller may go on to a long task, so all that can start must start now.
  for (bool has_moved = !is_halted_; has_moved;) {
    tracker_.take_news(news_);
    has_moved = offload_ && offload_->advance(news_);
    for (FlowTask* flow_task : news_.ready) {
      flow_task->kind == FlowTask::Kind::task ? tracker_.run_on_cores(*flow_task)
                                              : transport_.start(*flow_task);
    }
    has_moved = transport_.advance() || has_moved;
    if (has_moved) fiber_tasks_.note_progress();
  }
}

std::string FlowEngine::awaited() const {
  const std::scoped_lock lock(mutex_);
  return transport_.awaited();
}

std::int64_t FlowEngine::device_memory() const {
  const std::scoped_lock lock(mutex_);
  return offload_ ? offload_->device_memory() : 0;
}

void FlowEngine::halt() {
  tracker_.skip();
  {
    const std::scoped_lock lock(mutex_);
    is_halted_ = true;
    if (offload_) offload_->finish();
  }
  FiberTasks::await([this] { return tracker_.on_cores() == 0; });
}

}  // namespace selvage
