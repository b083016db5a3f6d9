#include "scheduler/flow/engine.hpp"

#include "scheduler/backend/backend.hpp"

namespace selvage {

FlowEngine::FlowEngine(Errands& errands, const FlowSetting& setting, const Step& step)
    : errands_(errands),
      setting_(setting),
      step_(step),
      devices_(setting.backend != nullptr ? setting.backend->device_count() : 0),
      stock_(std::make_shared<HostStock>(setting.backend)),
      chores_(errands, step.number, devices_),
      post_office_(chores_, setting, step) {
  if (devices_ > 0) offload_.emplace(chores_, setting, step, *stock_);
}

void FlowEngine::advance() {
  const std::scoped_lock lock(mutex_);
  // The caller may go on to a long task, so all that can start must start now.
  for (bool has_moved = !is_halted_; has_moved;) {
    chores_.take_news(news_);
    has_moved = offload_ && offload_->advance(news_);
    for (Chore* chore : news_.ready) {
      chore->kind == Chore::Kind::task ? chores_.run_on_cores(*chore) : post_office_.start(*chore);
    }
    has_moved = post_office_.advance() || has_moved;
    if (has_moved) errands_.note_progress();
  }
}

std::string FlowEngine::awaited() const {
  const std::scoped_lock lock(mutex_);
  return post_office_.awaited();
}

std::int64_t FlowEngine::device_memory() const {
  const std::scoped_lock lock(mutex_);
  return offload_ ? offload_->device_memory() : 0;
}

void FlowEngine::halt() {
  chores_.skip();
  {
    const std::scoped_lock lock(mutex_);
    is_halted_ = true;
    if (offload_) offload_->finish();
  }
  Errands::await([this] { return chores_.on_cores() == 0; });
}

}  // namespace selvage
