#pragma once

#include "scheduler/flow/residences.hpp"

namespace selvage {

/// On a rank with devices, places all the ready chores of a flow. Tasks go onto the streams in
/// their order and some way ahead, which prefetches them. Only one thread may call at a time.
class Offload {
 public:
  Offload(Chores& chores, const FlowSetting& setting, const Step& step, const HostStock& stock);

  /// Takes the news, and leaves in `ready` the chores for the host whose data is there.
  /// Returns whether anything has ended.
  bool advance(Chores::News& news);
  /// Waits for the streams, which still hold work if the flow has been given up.
  void finish();
  std::int64_t device_memory() const;

 private:
  struct Launch {
    Chore* chore;
    std::vector<Pool::Claim> claims;
  };
  using Line = std::map<Errand::Order, Chore*>;

  StreamLog<Launch>& log_of(int device, int lane) { return logs_[Chore::lanes * device + lane]; }
  int devices() const { return static_cast<int>(loads_.size()); }
  int home_of(const Chore& chore) const { return static_cast<int>(chore.datum % devices()); }

  void expect(Chore& chore);
  void join_line(Chore& chore);
  void leave_line(const Chore& chore);
  void give_to_host(Chore& chore);
  bool retire();
  bool place_one(Line& line);
  std::optional<int> choose_device(const Chore& chore);
  std::optional<int> choose_lane(const Chore& chore, int device);
  bool has_pool(int device);
  bool follows_nothing(const Chore& chore);
  void refuse(Chore& chore, int device);
  void launch(Chore& chore, int device, int lane, std::vector<Pool::Claim> claims);
  void share_with_cores();
  bool is_ready_on_host(const Chore& chore);

  Chores& chores_;
  const FlowSetting& setting_;
  Step step_;
  DevicePolicy policy_;
  Residences residences_;
  std::deque<StreamLog<Launch>> logs_;  // by device and lane
  std::vector<DeviceLoad> loads_;
  std::array<Line, 2> lines_;  // of tasks that wait for a device; the second is urgent
  std::vector<Chore*> for_host_;
  std::map<std::pair<const TaskKind*, std::int64_t>, TaskTimes> times_;  // by kind and bytes
  bool has_moved_ = false;  // a task out of a line, since the last look
};

}  // namespace selvage
