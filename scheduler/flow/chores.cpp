#include "scheduler/flow/chores.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace selvage {

std::string Chore::description() const {
  const auto written = std::find_if(needs.begin(), needs.end(), std::mem_fn(&Need::writes));
  if (written == needs.end()) return *task->title;
  return fmt::format("{} of '{}'", *task->title, written->replica->name);
}

void Chores::add(Chore chore) {
  const std::scoped_lock lock(mutex_);
  chore.number = added_++;
  chore.waiting = 1;
  Chore& added = chores_.emplace(chore.number, std::move(chore)).first->second;
  ++unfinished_;
  for (const Chore::Need& need : added.needs) {
    Replica& replica = *need.replica;
    link(replica.writer, added);
    if (!need.writes) {
      note_reader(replica, added.number);
      continue;
    }
    for (const std::int64_t reader : replica.readers) link(reader, added);
    replica.readers.clear();
    replica.writer = added.number;
  }
  if (added.runs != Runs::on_cores) {
    news_.added.push_back(&added);
    has_news_ = true;
  }
  release(added);
}

void Chores::note_reader(Replica& replica, std::int64_t number) const {
  std::vector<std::int64_t>& readers = replica.readers;
  if (readers.size() == readers.capacity()) {
    std::erase_if(readers, [this](std::int64_t reader) { return !chores_.contains(reader); });
    readers.reserve(2 * readers.size());
  }
  readers.push_back(number);
}

/// With several devices, the policy places a task only once it is ready. Between the urgent stream
/// and the others, a task that waited on its stream would hold up those that need not.
bool Chores::may_follow(const Chore& earlier, const Chore& later) const {
  return devices_ == 1 && later.runs != Runs::on_cores && later.urgent == earlier.urgent;
}

void Chores::link(std::int64_t earlier, Chore& later) {
  const auto found = chores_.find(earlier);
  if (found == chores_.end()) return;
  Chore& first = found->second;
  if (first.place > 0 && may_follow(first, later)) {
    later.follow(first);
  } else if (first.successors.empty() || first.successors.back() != &later) {
    first.successors.push_back(&later);
    ++later.waiting;
  }
}

void Chores::release(Chore& chore) {
  if (--chore.waiting > 0) return;
  if (devices_ == 0 && chore.kind == Chore::Kind::task) {
    run_on_cores(chore);
    return;
  }
  news_.ready.push_back(&chore);
  has_news_ = true;
}

void Chores::take_news(News& news) {
  news.added.clear();
  news.ready.clear();
  if (!has_news_) return;
  const std::scoped_lock lock(mutex_);
  std::swap(news, news_);
  has_news_ = false;
}

void Chores::run_on_cores(Chore& chore) {
  ++on_cores_;
  errands_.post({[this, &chore](int worker) { run(chore, worker); }, chore.task->title, step_,
                 chore.order()});
}

void Chores::run(Chore& chore, int worker) {
  if (!skips()) {
    const WorkerSpan span(chore.task->account, worker);
    const double start = chore.times != nullptr ? seconds_now() : 0;
    std::vector<void*> addresses;
    try {
      addresses.reserve(chore.needs.size());
      for (const Chore::Need& need : chore.needs) {
        if (!need.reads) need.replica->make_room_on_host();
        addresses.push_back(need.replica->on_host.get());
      }
    } catch (const std::exception& error) {
      fail(chore, error.what());
    }
    call(chore, {}, addresses);
    if (chore.times != nullptr) chore.times->on_core = seconds_now() - start;
  }
  complete(chore);
  --on_cores_;  // The flow may end with this.
}

void Chores::call(Chore& chore, Site site, std::span<void* const> addresses) {
  if (skips()) return;
  try {
    std::vector<void*> parameters(chore.parameters.size());
    std::transform(chore.parameters.begin(), chore.parameters.end(), parameters.begin(),
                   [&](int need) { return addresses[need]; });
    chore.body(site, parameters.data());
  } catch (const std::exception& error) {
    fail(chore, error.what());
  } catch (...) {
    fail(chore, "an exception of unknown type");
  }
}

void Chores::started(Chore& chore, int lane, std::int64_t place) {
  const std::scoped_lock lock(mutex_);
  chore.lane = lane;
  chore.place = place;
  std::erase_if(chore.successors, [&](Chore* later) {
    if (!may_follow(chore, *later)) return false;
    later->follow(chore);
    release(*later);
    return true;
  });
}

void Chores::complete(Chore& chore) {
  {
    std::unique_lock lock(mutex_);
    for (Chore* later : chore.successors) release(*later);
    const auto extracted = chores_.extract(chore.number);
    lock.unlock();  // Freeing its data may take long.
  }
  --unfinished_;
}

void Chores::fail(const Chore& chore, const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  if (!failure_ || chore.insertion < failure_->insertion) {
    failure_ = {chore.insertion, chore.description(), cause};
  }
  skip();
}

std::optional<Chores::Failure> Chores::failure() {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

}  // namespace selvage
