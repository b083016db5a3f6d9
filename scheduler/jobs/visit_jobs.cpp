#include "scheduler/jobs/visit_jobs.hpp"

#include "scheduler/jobs/device_run.hpp"

namespace selvage {
namespace {

using detail::Binding;
using Stream = Device::Stream;

/// What the three jobs share. A trip is in one step at a time, so they need no lock.
struct Journey {
  const Plan& plan;
  Trip& trip;
  Dispatcher& dispatcher;
  const JobContext& context;
  /// Of the block's own device, whose streams do all the copying.
  DeviceTimer timer;

  const Node& node() const { return *trip.node; }
  Device& own_device() const { return context.backend.device(node().device); }

  Binding bind_copy(const Pool::Claim& claim) const {
    return shape_of(plan.excerpts[claim.excerpt], context.program, context.layout).bind(claim.data);
  }

  void copy(const Pool::Claim& claim, const Box& box, Stream stream) {
    const Excerpt& excerpt = plan.excerpts[claim.excerpt];
    const Slot& slot = context.program.slots[excerpt.slot];
    timer.start(stream);
    for (int component = 0; component < slot.components; ++component) {
      Binding from = context.storage.array(excerpt.slot, excerpt.block, component);
      Binding to = one_component(bind_copy(claim), slot, component);
      if (stream == Stream::store) std::swap(from, to);
      own_device().copy_box(stream, to, from, box, slot.scalar_bytes);
    }
  }

  bool has_copied(const Step& step, int label) const {
    if (!timer.is_over()) return false;
    if (step.timed) context.timeline.add(timer.span(step.number, label));
    return true;
  }
};

class Arrival final : public Job {
 public:
  explicit Arrival(std::shared_ptr<Journey> journey)
      : journey_(std::move(journey)),
        label_(journey_->context.timeline.number_of({"fetch", Activity::copy})) {}

  bool start(const Step& step, int /*worker*/) override {
    const Trip& trip = journey_->trip;
    bool has_all = true;
    for (std::size_t n = 0; n < trip.claims.size() && !trip.at_home; ++n) {
      const Pool::Claim& claim = trip.claims[n];
      if (claim.is_current || !trip.node->cargo[step.side()][n].fetched) continue;
      journey_->copy(claim, journey_->plan.excerpts[claim.excerpt].box, Stream::fetch);
      has_all = false;
    }
    if (!has_all) journey_->timer.stop(Stream::fetch);
    return has_all;
  }
  bool test(const Step& step) override { return journey_->has_copied(step, label_); }

 private:
  std::shared_ptr<Journey> journey_;
  int label_;
};

class Work final : public Job {
 public:
  explicit Work(std::shared_ptr<Journey> journey)
      : journey_(std::move(journey)),
        context_(journey_->context),
        trip_(journey_->trip),
        task_(journey_->plan.phase->tasks[trip_.node->task]),
        label_(context_.timeline.number_of({task_.name, Activity::task})),
        as_guest_(guest_launcher(context_, task_, *trip_.node)),
        bindings_(task_.uses.size()) {
    const int block = trip_.node->pieces.front().block;
    for (const int side : {0, 1}) {
      for (const Use& use : task_.uses) {
        slots_[side].push_back(context_.program.place_of(use, context_.layout, block, side).slot);
      }
    }
    const bool is_streamed = context_.layout[block].home.streamed;
    if (!task_.on_host && !is_streamed) at_home_ = task_launcher(context_, task_, *trip_.node);
    for (int device = 0; device < context_.backend.device_count() && !task_.on_host; ++device) {
      streams_.push_back(
          stream_of(*trip_.node, trip_.position, journey_->plan, context_.backend.device(device)));
    }
  }

  bool start(const Step& step, int worker) override {
    std::optional<WorkerSpan> span;
    if (task_.on_host || task_.general) {
      span.emplace(context_.timeline, step, label_, worker, task_.on_host ? trip_.node : nullptr);
    }
    if (trip_.place == host) {
      run(step, {context_.host_queues[worker].get()});
      journey_->dispatcher.finish_work(trip_);
      return true;
    }
    Device& device = context_.backend.device(trip_.place);
    launch_timed(device, streams_[trip_.place], *trip_.timer, task_.general != nullptr,
                 [&](const Lane& lane) { run(step, lane); });
    return false;
  }

  bool test(const Step& step) override {
    if (!trip_.timer->is_over()) return false;
    const Span span = trip_.timer->span(step.number, label_, trip_.node);
    trip_.measured_seconds = span.end - span.begin;
    if (step.timed) context_.timeline.add(span);
    journey_->dispatcher.finish_work(trip_);
    return true;
  }

 private:
  void run(const Step& step, const Lane& lane) {
    if (!journey_->plan.runs_in(*trip_.node, step.number)) return;
    if (trip_.at_home) {
      at_home_(step, lane);
      return;
    }
    for (std::size_t n = 0; n < task_.uses.size(); ++n) bindings_[n] = bind(n, step);
    as_guest_(step, lane, bindings_.data());
  }

  Binding bind(std::size_t n, const Step& step) const {
    const Use& use = task_.uses[n];
    const int slot = slots_[step.side()][n];
    for (const Pool::Claim& claim : trip_.claims) {
      if (!use.whole && journey_->plan.excerpts[claim.excerpt].slot == slot) {
        return journey_->bind_copy(claim);
      }
    }
    return bind_shared(context_, task_, use, step.side(), trip_.place);
  }

  std::shared_ptr<Journey> journey_;
  const JobContext& context_;
  Trip& trip_;
  const Task& task_;
  int label_;
  GuestLauncher as_guest_;
  Launcher at_home_;
  std::vector<Stream> streams_;            // by device
  std::array<std::vector<int>, 2> slots_;  // by side and use
  std::vector<Binding> bindings_;
};

class Departure final : public Job {
 public:
  explicit Departure(std::shared_ptr<Journey> journey)
      : journey_(std::move(journey)),
        label_(journey_->context.timeline.number_of({"store", Activity::copy})),
        fill_ghosts_(transfer_launcher(journey_->context, journey_->node(), nullptr)) {}

  bool start(const Step& step, int /*worker*/) override {
    Trip& trip = journey_->trip;
    const std::vector<Cargo>& cargo = trip.node->cargo[step.side()];
    if (trip.at_home || std::none_of(cargo.begin(), cargo.end(), std::mem_fn(&Cargo::stored))) {
      journey_->dispatcher.finish(trip, step.side());
      return true;
    }
    for (std::size_t n = 0; n < cargo.size(); ++n) {
      if (cargo[n].stored) store(trip.claims[n]);
    }
    fill_ghosts_(step, lane_on(journey_->own_device(), Stream::store));
    journey_->timer.stop(Stream::store);
    return false;
  }

  bool test(const Step& step) override {
    if (!journey_->has_copied(step, label_)) return false;
    journey_->dispatcher.finish(journey_->trip, step.side());
    return true;
  }

 private:
  void store(const Pool::Claim& claim) {
    const Excerpt& excerpt = journey_->plan.excerpts[claim.excerpt];
    const bool is_line = journey_->context.program.slots[excerpt.slot].kind == VariableKind::line;
    for (const Piece& piece : journey_->node().pieces) {
      journey_->copy(claim, is_line ? excerpt.box : piece.box, Stream::store);
    }
  }

  std::shared_ptr<Journey> journey_;
  int label_;
  Launcher fill_ghosts_;
};

}  // namespace

std::array<std::unique_ptr<Job>, 3> make_visit_jobs(const Plan& plan, Trip& trip,
                                                    Dispatcher& dispatcher,
                                                    const JobContext& context) {
  const int device = trip.node->device;
  const auto journey = std::make_shared<Journey>(
      Journey{plan, trip, dispatcher, context, {context.backend.device(device), device}});
  return {std::make_unique<Arrival>(journey), std::make_unique<Work>(journey),
          std::make_unique<Departure>(journey)};
}

}  // namespace selvage
