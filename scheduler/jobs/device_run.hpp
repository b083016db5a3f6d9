#pragma once

#include "scheduler/jobs/dispatcher.hpp"

namespace selvage {

inline Label filling_ghosts() { return {"fill ghosts", Activity::ghosts}; }

/// The stream for the node at `position` in its plan.
Device::Stream stream_of(const Node& node, int position, const Plan& plan, Device& device);

/// Calls `launch(lane)` and times what it starts. A general task's host work is left out.
template <class Launch>
void launch_timed(Device& device, Device::Stream stream, DeviceTimer& timer, bool is_general,
                  const Launch& launch) {
  struct {
    DeviceTimer& timer;
    Device::Stream stream;
    std::mutex mutex = {};  // The members of a group may launch at the same time.
  } mark{timer, stream};
  const std::function<void()> start = [&mark] {
    const std::scoped_lock lock(mark.mutex);
    mark.timer.start(mark.stream);
  };
  Lane lane = lane_on(device, stream);
  if (is_general) {
    lane.before_device_work = &start;
  } else {
    timer.start(stream);
  }
  launch(lane);
  timer.stop(stream);
}

/// Nodes that follow each other on one stream. It follows other runs by stream order or by their
/// events, without a round trip through the host. After its first step it is replayed, where that
/// pays.
class DeviceRun final : public Job {
 public:
  struct BoundNode {
    const Node* node;
    Launcher launch;
    int label;
    bool is_general;
  };

  DeviceRun(int device, Device::Stream stream, Dispatcher& dispatcher, const JobContext& context);

  void append(BoundNode bound);
  void follow(const DeviceRun& earlier, bool across_steps);
  /// For a run without general tasks that comes round again. A round of `batch` steps, which is 1
  /// or even, is then one replay.
  void allow_replay(int batch);

  bool start(const Step& step, int worker) override;
  bool test(const Step& step) override;

 private:
  struct Wait {
    const DeviceRun* run;
    int lag;
  };
  /// By the parity of the round.
  template <class T>
  using Alternating = std::array<T, 2>;

  struct NodeTimers {
    DeviceTimer whole;
    std::optional<DeviceTimer> ghosts = std::nullopt;  // if its kernel leaves some
  };

  bool replay(const Step& first);
  void launch(const Step& step, int worker);
  void capture();
  Device::Recording capture_steps(int side, int count);

  int number_;
  Device& device_;
  Device::Stream stream_;
  Dispatcher& dispatcher_;
  const JobContext& context_;

  std::vector<BoundNode> nodes_;
  Saves serves_;  // of its diagnostics, which a replay leaves out
  std::vector<Wait> waits_;
  Alternating<Device::Event> done_;
  Alternating<std::vector<NodeTimers>> timers_;

  int batch_ = 0;  // steps; none if it is never replayed
  std::shared_ptr<detail::Clock> clocks_;
  Alternating<std::shared_ptr<detail::Clock>> clocks_on_host_;
  std::array<Device::Recording, 2> one_step_;  // by side
  std::array<Device::Recording, 2> one_batch_;
};

}  // namespace selvage
