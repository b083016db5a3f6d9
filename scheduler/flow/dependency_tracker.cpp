#include "scheduler/flow/dependency_tracker.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace selvage {

std::string FlowTask::description() const {
  const auto written = std::find_if(needs.begin(), needs.end(), std::mem_fn(&Need::writes));
  if (written == needs.end()) return *task->title;
  return fmt::format("{} of '{}'", *task->title, written->local_copy->name);
}

void DependencyTracker::add(FlowTask flow_task) {
  const std::scoped_lock lock(mutex_);
  flow_task.number = added_++;
  flow_task.waiting = 1;
  FlowTask& added = tasks_.emplace(flow_task.number, std::move(flow_task)).first->second;
  ++unfinished_;
  for (const FlowTask::Need& need : added.needs) {
    LocalCopy& local_copy = *need.local_copy;
    link(local_copy.writer, added);
    if (!need.writes) {
      note_reader(local_copy, added.number);
      continue;
    }
    for (const std::int64_t reader : local_copy.readers) link(reader, added);
    local_copy.readers.clear();
    local_copy.writer = added.number;
  }
  if (added.runs != Runs::on_cores) {
    news_.added.push_back(&added);
    has_news_ = true;
  }
  release(added);
}

void DependencyTracker::note_reader(LocalCopy& local_copy, std::int64_t number) const {
  std::vector<std::int64_t>& readers = local_copy.readers;
  if (readers.size() == readers.capacity()) {
    std::erase_if(readers, [this](std::int64_t reader) { return !tasks_.contains(reader); });
    readers.reserve(2 * readers.size());
  }
  readers.push_back(number);
}

/// With several devices, the policy places a task only once it is ready. Between the urgent stream
/// and the others, a task that waited on its stream would hold up those that need not.
bool DependencyTracker::may_follow(const FlowTask& earlier, const FlowTask& later) const {
  return devices_ == 1 && later.runs != Runs::on_cores && later.urgent == earlier.urgent;
}

void DependencyTracker::link(std::int64_t earlier, FlowTask& later) {
  const auto found = tasks_.find(earlier);
  if (found == tasks_.end()) return;
  FlowTask& first = found->second;
  if (first.place > 0 && may_follow(first, later)) {
    later.follow(first);
  } else if (first.successors.empty() || first.successors.back() != &later) {
    first.successors.push_back(&later);
    ++later.waiting;
  }
}

void DependencyTracker::release(FlowTask& flow_task) {
  if (--flow_task.waiting > 0) return;
  if (devices_ == 0 && flow_task.kind == FlowTask::Kind::task) {
    run_on_cores(flow_task);
    return;
  }
  news_.ready.push_back(&flow_task);
  has_news_ = true;
}

void DependencyTracker::take_news(News& news) {
  news.added.clear();
  news.ready.clear();
  if (!has_news_) return;
  const std::scoped_lock lock(mutex_);
  std::swap(news, news_);
  has_news_ = false;
}

void DependencyTracker::run_on_cores(FlowTask& flow_task) {
  ++on_cores_;
  fiber_tasks_.post({[this, &flow_task](int worker) { run(flow_task, worker); },
                     flow_task.task->title, step_, flow_task.order()});
}

void DependencyTracker::run(FlowTask& flow_task, int worker) {
  if (!skips()) {
    const WorkerSpan span(flow_task.task->account, worker);
    const double start = flow_task.times != nullptr ? seconds_now() : 0;
    std::vector<void*> addresses;
    try {
      addresses.reserve(flow_task.needs.size());
      for (const FlowTask::Need& need : flow_task.needs) {
        if (!need.reads) need.local_copy->make_room_on_host();
        addresses.push_back(need.local_copy->on_host.get());
      }
    } catch (const std::exception& error) {
      fail(flow_task, error.what());
    }
    call(flow_task, {}, addresses);
    if (flow_task.times != nullptr) flow_task.times->on_core = seconds_now() - start;
  }
  complete(flow_task);
  --on_cores_;  // The flow may end with this.
}

void DependencyTracker::call(FlowTask& flow_task, Site site, std::span<void* const> addresses) {
  if (skips()) return;
  try {
    std::vector<void*> parameters(flow_task.parameters.size());
    std::transform(flow_task.parameters.begin(), flow_task.parameters.end(), parameters.begin(),
                   [&](int need) { return addresses[need]; });
    flow_task.body(site, parameters.data());
  } catch (const std::exception& error) {
    fail(flow_task, error.what());
  } catch (...) {
    fail(flow_task, "an exception of unknown type");
  }
}

void DependencyTracker::started(FlowTask& flow_task, int lane, std::int64_t place) {
  const std::scoped_lock lock(mutex_);
  flow_task.lane = lane;
  flow_task.place = place;
  std::erase_if(flow_task.successors, [&](FlowTask* later) {
    if (!may_follow(flow_task, *later)) return false;
    later->follow(flow_task);
    release(*later);
    return true;
  });
}

void DependencyTracker::complete(FlowTask& flow_task) {
  {
    std::unique_lock lock(mutex_);
    for (FlowTask* later : flow_task.successors) release(*later);
    const auto extracted = tasks_.extract(flow_task.number);
    lock.unlock();  // Freeing its data may take long.
  }
  --unfinished_;
}

void DependencyTracker::fail(const FlowTask& flow_task, const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  if (!failure_ || flow_task.insertion < failure_->insertion) {
    failure_ = {flow_task.insertion, flow_task.description(), cause};
  }
  skip();
}

std::optional<DependencyTracker::Failure> DependencyTracker::failure() {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

}  // namespace selvage
