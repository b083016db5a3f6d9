#include "scheduler/executor/ready_queues.hpp"

namespace selvage {

ReadyQueues::ReadyQueues(int workers, std::optional<unsigned> shuffle_seed)
    : workers_(workers),
      shuffled_(shuffle_seed.has_value()),
      deques_(priorities * static_cast<std::size_t>(workers)) {
  if (!shuffle_seed) return;
  for (Deque& deque : deques_) deque.shuffler.emplace(++*shuffle_seed);
}

void ReadyQueues::push(const Ticket& ticket, Priority priority) {
  const int level = ticket->urgent || shuffled_ ? 0 : static_cast<int>(priority);
  Deque& deque = deques_[level * workers_ + ticket->worker % workers_];
  const std::scoped_lock lock(deque.mutex);
  deque.tickets.push_back(ticket);
  deque.occupied = true;
  ++counts_[level];
}

std::optional<ReadyQueues::Ticket> ReadyQueues::Deque::take(bool newest) {
  if (!occupied) return std::nullopt;
  const std::scoped_lock lock(mutex);
  if (tickets.empty()) return std::nullopt;
  Ticket& end = newest ? tickets.back() : tickets[oldest];
  if (shuffler) std::swap(end, tickets[oldest + (*shuffler)() % (tickets.size() - oldest)]);
  const Ticket ticket = end;
  if (newest) {
    tickets.pop_back();
  } else {
    ++oldest;
  }
  if (2 * oldest >= tickets.size()) {
    tickets.erase(tickets.begin(), tickets.begin() + static_cast<std::ptrdiff_t>(oldest));
    oldest = 0;
  }
  occupied = !tickets.empty();
  return ticket;
}

std::optional<ReadyQueues::Ticket> ReadyQueues::take(int worker) {
  for (int level = 0; level < priorities; ++level) {
    // Workers with near numbers sit on near cores, so a thief tries those first.
    for (int distance = 0; distance < workers_ && counts_[level] > 0; ++distance) {
      Deque& deque = deques_[level * workers_ + (worker + distance) % workers_];
      if (const std::optional<Ticket> ticket = deque.take(distance == 0)) {
        --counts_[level];
        return ticket;
      }
    }
  }
  return std::nullopt;
}

}  // namespace selvage
