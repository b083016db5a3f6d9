#pragma once

#include <selvage/flow.hpp>

#include <unordered_map>

#include "scheduler/executor/errands.hpp"
#include "scheduler/flow/replica.hpp"

namespace selvage {

/// What the tasks of one name share.
struct TaskKind {
  const std::string* name;
  const std::string* title;  ///< For messages.
  Account account;
};

/// The seconds that tasks of one kind and size take, or 0 while that is not known.
struct TaskTimes {
  std::atomic<double> on_core = 0;
  double on_device = 0;
  int ready = 0;  ///< How many wait for a device.
};

/// One rank's part in an insertion: the task itself, or a message, or packing for one.
struct Chore {
  /// A device runs tasks on so many streams, of which the last is the urgent one.
  static constexpr int lanes = 3;

  enum class Kind : std::uint8_t { task, send, receive };
  struct Need {
    std::shared_ptr<Replica> replica;
    bool reads;
    bool writes;
  };

  Kind kind;
  std::vector<Need> needs;     ///< Each replica once.
  std::int64_t insertion = 0;  ///< All ranks count these alike, and the data too.
  std::int64_t datum = 0;      ///< That it sends, or that decides where it runs.
  std::int64_t data = 1;       ///< How many had been created.

  const TaskKind* task = nullptr;
  detail::InsertedBody body = nullptr;
  std::vector<int> parameters = {};  ///< Indices of needs.
  int priority = 0;
  Runs runs = Runs::on_cores;
  bool urgent = false;

  int peer = 0;
  std::int64_t sequence = 0;  ///< Among the messages from its sender to its receiver.

  // `Chores` sets these.
  std::int64_t number = 0;
  int waiting = 0;
  std::vector<Chore*> successors = {};
  int lane = 0;
  std::int64_t place = 0;                       ///< In that lane, from 1, once it is on a device.
  std::array<std::int64_t, lanes> behind = {};  ///< The last place in each that it must follow.

  TaskTimes* times = nullptr;

  Errand::Order order() const { return {!urgent, -std::int64_t{priority}, number}; }
  void follow(const Chore& earlier) {
    behind[earlier.lane] = std::max(behind[earlier.lane], earlier.place);
  }
  /// Its kind and what it writes.
  std::string description() const;
};

/// The unfinished chores of one flow on one rank, and the order that their needs put them in. It
/// gives ready tasks to the cores, unless there are devices to consider. Any thread may call.
class Chores {
 public:
  /// What has happened since the last look.
  struct News {
    std::vector<Chore*> added;  ///< Only those that may run on devices.
    std::vector<Chore*> ready;  ///< That have not gone to the cores.
  };
  struct Failure {
    std::int64_t insertion;
    std::string task;
    std::string cause;
  };

  Chores(Errands& errands, std::int64_t step, int devices)
      : errands_(errands), step_(step), devices_(devices) {}

  void add(Chore chore);
  void take_news(News& news);

  /// Its data must be on the host.
  void run_on_cores(Chore& chore);
  /// Calls the body, with an address for each need. What it throws becomes the failure.
  void call(Chore& chore, Site site, std::span<void* const> addresses);
  /// It is on a device. Its successors may follow at once, if that is sure to be theirs too.
  void started(Chore& chore, int lane, std::int64_t place);
  /// The chore is gone after this.
  void complete(Chore& chore);

  int workers() const { return errands_.workers(); }
  int unfinished() const { return unfinished_; }
  int on_cores() const { return on_cores_; }

  void fail(const Chore& chore, const std::string& cause);
  /// From now on, chores pass without doing anything.
  void skip() { skips_ = true; }
  bool skips() const { return skips_ || errands_.is_stopped(); }
  /// The earliest.
  std::optional<Failure> failure();

 private:
  bool may_follow(const Chore& earlier, const Chore& later) const;
  void link(std::int64_t earlier, Chore& later);
  void note_reader(Replica& replica, std::int64_t number) const;
  void release(Chore& chore);
  void run(Chore& chore, int worker);

  Errands& errands_;
  std::int64_t step_;
  int devices_;

  std::mutex mutex_;
  std::unordered_map<std::int64_t, Chore> chores_;  // by number
  std::int64_t added_ = 0;
  News news_;
  std::optional<Failure> failure_;

  std::atomic<bool> has_news_ = false;
  std::atomic<int> unfinished_ = 0;
  std::atomic<int> on_cores_ = 0;
  std::atomic<bool> skips_ = false;
};

}  // namespace selvage
