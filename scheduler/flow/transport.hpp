#pragma once

#include <list>

#include "core/parallel/communicator.hpp"
#include "scheduler/flow/dependency_tracker.hpp"
#include "scheduler/flow/setting.hpp"

namespace selvage {

/// Carries a flow's messages. A sender announces each with its size and a free tag. The receiver
/// takes memory for it only then, and only once it has itself inserted the task that needs it, so
/// no rank is flooded. Only one thread may call at a time.
class FlowTransport {
 public:
  /// Each takes a tag, and 0 is for the announcements.
  static constexpr int most_sends = 32767;

  FlowTransport(DependencyTracker& tracker, const FlowSetting& setting, const Step& step);
  FlowTransport(const FlowTransport&) = delete;
  FlowTransport& operator=(const FlowTransport&) = delete;
  ~FlowTransport();

  /// A send or a receive, whose data is on the host.
  void start(FlowTask& flow_task);
  /// Returns whether any has ended.
  bool advance();
  /// In words: the earliest that has not.
  std::string awaited() const;

 private:
  struct Notice {
    std::int64_t sender;
    std::int64_t sequence;
    std::int64_t datum;
    std::int64_t bytes;
    std::int64_t tag;  // 0 if the sender skips its tasks, and nothing follows
  };
  struct Delivery {
    FlowTask* flow_task;
    Notice notice;
    std::shared_ptr<void> memory = nullptr;
    Request announcement = {};
    Request payload = {};
    double start = seconds_now();
  };
  using Key = std::pair<std::int64_t, std::int64_t>;  // sender and sequence

  void send(FlowTask& flow_task);
  void receive(FlowTask& flow_task, const Notice& notice);
  void take_notices();
  void finish(const Delivery& delivery);

  DependencyTracker& tracker_;
  const FlowSetting& setting_;
  Step step_;
  std::map<Key, FlowTask*> unannounced_;
  std::map<Key, Notice> unexpected_;
  std::list<Delivery> under_way_;
  std::vector<int> free_tags_;
  int tags_ = 0;
};

}  // namespace selvage
