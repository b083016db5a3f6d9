#include "scheduler/jobs/device_run.hpp"

#include <utility>

namespace selvage {
namespace {

using detail::Clock;
using Stream = Device::Stream;

/// A replay takes two calls, one of them for the clock, so fewer launches go directly.
constexpr std::int64_t least_replayed_launches = 3;

constexpr std::int64_t clock_bytes(int count) { return count * std::int64_t{sizeof(Clock)}; }

}  // namespace

Stream stream_of(const Node& node, int position, const Plan& plan, Device& device) {
  if (plan.is_general(node)) return device.side_stream(position);
  return node.urgent ? Stream::urgent : Stream::bulk;
}

DeviceRun::DeviceRun(int device, Stream stream, Dispatcher& dispatcher, const JobContext& context)
    : number_(device),
      device_(context.backend.device(device)),
      stream_(stream),
      dispatcher_(dispatcher),
      context_(context),
      done_{device_.create_event(false), device_.create_event(false)} {}

void DeviceRun::append(BoundNode bound) {
  serves_ = serves_ | bound.node->serves;
  nodes_.push_back(std::move(bound));
  for (std::vector<NodeTimers>& timers : timers_) timers.push_back({{device_, number_}});
}

void DeviceRun::follow(const DeviceRun& earlier, bool across_steps) {
  if (earlier.number_ == number_ && earlier.stream_ == stream_) return;
  waits_.push_back({&earlier, across_steps ? 1 : 0});
}

void DeviceRun::allow_replay(int batch) {
  if (!device_.can_replay() || device_.room() < clock_bytes(batch)) return;
  batch_ = batch;
  const Backend& backend = context_.backend;
  clocks_ = std::reinterpret_pointer_cast<Clock>(device_.allocate("clock", clock_bytes(batch)));
  for (auto& clocks : clocks_on_host_) {
    clocks =
        std::reinterpret_pointer_cast<Clock>(backend.allocate_shared("clock", clock_bytes(batch)));
  }
}

bool DeviceRun::start(const Step& step, int worker) {
  for (const Wait& wait : waits_)
    device_.wait(stream_, wait.run->done_[(step.round + wait.lag) % 2]);
  for (const BoundNode& bound : nodes_) dispatcher_.invalidate(*bound.node, step.side());
  if (!replay(step)) {
    for (Step each = step; each.count > 0; each = each.next()) launch(each, worker);
  }
  device_.record(stream_, done_[step.round % 2]);
  if (context_.options.synchronous) device_.finish(stream_);
  // The first launch on either side does some things once, and therefore cannot be captured.
  if (step.round == 1 && batch_ > 0) capture();
  return false;
}

bool DeviceRun::test(const Step& step) {
  if (!device_.reached(done_[step.round % 2])) return false;
  for (std::size_t n = 0; step.timed && n < nodes_.size(); ++n) {
    const auto& [whole, ghosts] = timers_[step.round % 2][n];
    Span span = whole.span(step.number, nodes_[n].label, nodes_[n].node);
    if (ghosts) {
      Span tail = ghosts->span(step.number, context_.timeline.number_of(filling_ghosts()));
      if (tail.begin >= span.begin) {  // Otherwise the node has skipped this step.
        tail.end = std::exchange(span.end, tail.begin);
        context_.timeline.add(tail);
      }
    }
    context_.timeline.add(span);
  }
  return true;
}

void DeviceRun::launch(const Step& step, int worker) {
  for (std::size_t n = 0; n < nodes_.size(); ++n) {
    const BoundNode& bound = nodes_[n];
    if (!step.timed) {
      bound.launch(step, lane_on(device_, stream_));
      continue;
    }
    std::optional<WorkerSpan> span;
    if (bound.is_general) span.emplace(context_.timeline, step, bound.label, worker);
    NodeTimers& timers = timers_[step.round % 2][n];
    const std::function<void()> before_ghosts = [&] {
      if (!timers.ghosts) timers.ghosts.emplace(device_, number_);
      timers.ghosts->stop(stream_);
    };
    launch_timed(device_, stream_, timers.whole, bound.is_general, [&](Lane lane) {
      lane.before_ghosts = &before_ghosts;
      bound.launch(step, lane);
    });
  }
}

bool DeviceRun::replay(const Step& first) {
  const Device::Recording& recording = (first.count == 1 ? one_step_ : one_batch_)[first.side()];
  if (first.timed || !recording.graph || (first.count != 1 && first.count != batch_)) return false;
  if ((first.saves & serves_).any()) return false;
  Clock* clocks = clocks_on_host_[first.round % 2].get();
  for (Step step = first; step.count > 0; step = step.next()) {
    clocks[step.number - first.number] = {step.time, step.dt, step.number};
  }
  device_.copy(stream_, clocks_.get(), clocks, clock_bytes(first.count));
  device_.replay(stream_, recording);
  return true;
}

void DeviceRun::capture() {
  for (const int side : {0, 1}) {
    one_step_[side] = capture_steps(side, 1);
    // Several kernels may have become one launch.
    const std::int64_t kernels = std::ranges::count_if(nodes_, [](const BoundNode& bound) {
      return bound.node->kind == Node::Kind::task && !bound.node->serves.any();
    });
    if (std::max(one_step_[side].launches, kernels) < least_replayed_launches) one_step_[side] = {};
    if (batch_ > 1) one_batch_[side] = capture_steps(side, batch_);
  }
}

Device::Recording DeviceRun::capture_steps(int side, int count) {
  return device_.capture([&] {
    Lane lane = lane_on(device_, Stream::capture);
    for (int n = 0; n < count; ++n) {
      lane.clock = clocks_.get() + n;
      for (const BoundNode& bound : nodes_) bound.launch({.number = side + n, .saves = {}}, lane);
    }
  });
}

}  // namespace selvage
