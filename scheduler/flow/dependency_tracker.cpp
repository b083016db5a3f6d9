#include "scheduler/flow/dependency_tracker.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scheduler/flow/site_memory.hpp"

namespace selvage {

void FlowTask::add_parameter(const Need& need) {
  auto known = std::ranges::find(needs, need.local_copy, &Need::local_copy);
  if (known == needs.end()) known = needs.insert(known, need);
  known->reads = known->reads || need.reads;
  known->writes = known->writes || need.writes;
  parameters.push_back(static_cast<int>(known - needs.begin()));
}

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
  return devices_ == 1 && later.runs != Runs::on_cores && later.urgent == earlier.urgent &&
         !later.when_ready;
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
  if (flow_task.when_ready) flow_task.when_ready();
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
    detail::SiteMemory memory;
    call(std::array{&flow_task}, {.memory = &memory}, addresses);
    if (flow_task.times != nullptr) flow_task.times->on_core = seconds_now() - start;
  }
  complete(flow_task);
  --on_cores_;  // The flow may end with this.
}

void DependencyTracker::call(std::span<FlowTask* const> flow_tasks, Site site,
                             std::span<void* const> addresses) {
  if (skips()) return;
  const detail::BatchKind* batch = flow_tasks.front()->body.batch.get();
  const FlowTask* blamed = flow_tasks.front();
  try {
    const std::shared_ptr<void> items = batch != nullptr ? batch->new_items() : nullptr;
    std::vector<detail::UsedMemory> memory;
    for (FlowTask* flow_task : flow_tasks) {
      blamed = flow_task;
      memory.clear();
      for (const int need : flow_task->parameters) {
        const LocalCopy& local_copy = *flow_task->needs[need].local_copy;
        memory.push_back({addresses[need], local_copy.bytes, local_copy.new_size.get()});
      }
      flow_task->body.call(site, memory, items.get());
      addresses = addresses.subspan(flow_task->needs.size());
    }
    blamed = flow_tasks.front();
    if (batch != nullptr) batch->run(site, items.get());
  } catch (const std::exception& error) {
    fail(*blamed, error.what());
  } catch (...) {
    fail(*blamed, "an exception of unknown type");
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
