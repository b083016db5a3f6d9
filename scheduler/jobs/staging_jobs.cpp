#include "scheduler/jobs/staging_jobs.hpp"

#include "scheduler/jobs/device_run.hpp"
#include "taskgraph/model/parameters.hpp"

namespace selvage {
namespace {

using detail::Binding;
using Stream = Device::Stream;

/// What the three jobs share. A staged task is in one step at a time, so they need no lock.
struct StagingState {
  const Plan& plan;
  StagedTask& staged;
  Dispatcher& dispatcher;
  const JobContext& context;
  /// Of the block's own device, whose streams do all the copying.
  DeviceTimer timer;

  const Node& node() const { return *staged.node; }
  Device& own_device() const { return context.backend.device(node().device); }

  Binding bind_copy(const Pool::Claim& claim) const {
    return shape_of(plan.subarrays[claim.subarray], context.program, context.layout)
        .bind(claim.data);
  }

  void copy(const Pool::Claim& claim, const Box& box, Stream stream) {
    const Subarray& subarray = plan.subarrays[claim.subarray];
    const Slot& slot = context.program.slots[subarray.slot];
    timer.start(stream);
    for (int component = 0; component < slot.components; ++component) {
      Binding from = context.storage.array(subarray.slot, subarray.block, component);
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

class FetchJob final : public Job {
 public:
  explicit FetchJob(std::shared_ptr<StagingState> state)
      : state_(std::move(state)),
        label_(state_->context.timeline.number_of({"fetch", Activity::copy})) {}

  bool start(const Step& step, int /*worker*/) override {
    const StagedTask& staged = state_->staged;
    bool has_all = true;
    for (std::size_t n = 0; n < staged.claims.size() && !staged.at_home; ++n) {
      const Pool::Claim& claim = staged.claims[n];
      if (claim.is_current || !staged.node->accesses[step.side()][n].fetched) continue;
      state_->copy(claim, state_->plan.subarrays[claim.subarray].box, Stream::fetch);
      has_all = false;
    }
    if (!has_all) state_->timer.stop(Stream::fetch);
    return has_all;
  }
  bool test(const Step& step) override { return state_->has_copied(step, label_); }

 private:
  std::shared_ptr<StagingState> state_;
  int label_;
};

class ComputeJob final : public Job {
 public:
  explicit ComputeJob(std::shared_ptr<StagingState> state)
      : state_(std::move(state)),
        context_(state_->context),
        staged_(state_->staged),
        task_(state_->plan.phase->tasks[staged_.node->task]),
        label_(context_.timeline.number_of({task_.name, Activity::task})),
        on_copies_(staged_launcher(context_, task_, *staged_.node)),
        parameters_(parameters_of(task_)),
        bindings_(parameters_.size()) {
    if (takes_a_list(task_)) {
      listed_ = context_.backend.allocate_shared(
          "list of fields", std::ssize(task_.uses) * std::int64_t{sizeof(Binding)});
    }
    const int block = staged_.node->pieces.front().block;
    for (const int side : {0, 1}) {
      for (const Use& use : task_.uses) {
        slots_[side].push_back(context_.program.place_of(use, context_.layout, {block}, side).slot);
      }
    }
    const bool is_streamed = context_.layout[block].home.streamed;
    if (!task_.on_host && !is_streamed) at_home_ = task_launcher(context_, task_, *staged_.node);
    for (int device = 0; device < context_.backend.device_count() && !task_.on_host; ++device) {
      streams_.push_back(stream_of(*staged_.node, staged_.position, state_->plan,
                                   context_.backend.device(device)));
    }
  }

  bool start(const Step& step, int worker) override {
    std::optional<WorkerSpan> span;
    if (task_.on_host || task_.general) {
      span.emplace(context_.timeline, step, label_, worker, task_.on_host ? staged_.node : nullptr);
    }
    if (staged_.place == host) {
      run(step, {context_.host_queues[worker].get()});
      state_->dispatcher.finish_work(staged_);
      return true;
    }
    Device& device = context_.backend.device(staged_.place);
    launch_timed(device, streams_[staged_.place], *staged_.timer, task_.general != nullptr,
                 [&](const Lane& lane) { run(step, lane); });
    return false;
  }

  bool test(const Step& step) override {
    if (!staged_.timer->is_over()) return false;
    const Span span = staged_.timer->span(step.number, label_, staged_.node);
    staged_.measured_seconds = span.end - span.begin;
    if (step.timed) context_.timeline.add(span);
    state_->dispatcher.finish_work(staged_);
    return true;
  }

 private:
  void run(const Step& step, const Lane& lane) {
    if (!state_->plan.runs_in(*staged_.node, step.number, step.saves_now())) return;
    if (staged_.at_home) {
      at_home_(step, lane);
      return;
    }
    for (std::size_t n = 0; n < parameters_.size(); ++n) bindings_[n] = bind(parameters_[n], step);
    on_copies_(step, lane, bindings_.data());
  }

  Binding bind(const TaskParameter& parameter, const Step& step) const {
    if (parameter.table != nullptr) return context_.storage.table(*parameter.table, staged_.place);
    const auto first = static_cast<std::size_t>(parameter.uses.data() - task_.uses.data());
    if (!parameter.is_list) return bind(first, step);
    Binding* list = reinterpret_cast<Binding*>(listed_.get()) + first;
    for (std::size_t n = 0; n < parameter.uses.size(); ++n) list[n] = bind(first + n, step);
    return {.data = list, .components = static_cast<int>(parameter.uses.size())};
  }

  Binding bind(std::size_t n, const Step& step) const {
    const Use& use = task_.uses[n];
    const int slot = slots_[step.side()][n];
    for (const Pool::Claim& claim : staged_.claims) {
      if (!use.whole && state_->plan.subarrays[claim.subarray].slot == slot) {
        return as_seen_by(use, context_.program, state_->bind_copy(claim));
      }
    }
    return bind_shared(context_, task_, use, step.side(), staged_.place);
  }

  std::shared_ptr<StagingState> state_;
  const JobContext& context_;
  StagedTask& staged_;
  const Task& task_;
  int label_;
  StagedLauncher on_copies_;
  Launcher at_home_;
  std::vector<Stream> streams_;            // by device
  std::array<std::vector<int>, 2> slots_;  // by side and use
  std::vector<TaskParameter> parameters_;
  std::vector<Binding> bindings_;
  Memory listed_;  // by use: the bindings in lists, where any device can read them
};

class StoreJob final : public Job {
 public:
  explicit StoreJob(std::shared_ptr<StagingState> state)
      : state_(std::move(state)),
        label_(state_->context.timeline.number_of({"store", Activity::copy})),
        fill_ghosts_(transfer_launcher(state_->context, state_->node(), nullptr)) {}

  bool start(const Step& step, int /*worker*/) override {
    StagedTask& staged = state_->staged;
    const std::vector<StagedAccess>& accesses = staged.node->accesses[step.side()];
    if (staged.at_home ||
        std::none_of(accesses.begin(), accesses.end(), std::mem_fn(&StagedAccess::stored))) {
      state_->dispatcher.finish(staged, step.side());
      return true;
    }
    for (std::size_t n = 0; n < accesses.size(); ++n) {
      if (accesses[n].stored) store(staged.claims[n]);
    }
    fill_ghosts_(step, lane_on(state_->own_device(), Stream::store));
    state_->timer.stop(Stream::store);
    return false;
  }

  bool test(const Step& step) override {
    if (!state_->has_copied(step, label_)) return false;
    state_->dispatcher.finish(state_->staged, step.side());
    return true;
  }

 private:
  void store(const Pool::Claim& claim) {
    const Subarray& subarray = state_->plan.subarrays[claim.subarray];
    const bool is_line = state_->context.program.slots[subarray.slot].kind == VariableKind::line;
    for (const Piece& piece : state_->node().pieces) {
      state_->copy(claim, is_line ? subarray.box : piece.box, Stream::store);
    }
  }

  std::shared_ptr<StagingState> state_;
  int label_;
  Launcher fill_ghosts_;
};

}  // namespace

std::array<std::unique_ptr<Job>, 3> make_staging_jobs(const Plan& plan, StagedTask& staged,
                                                      Dispatcher& dispatcher,
                                                      const JobContext& context) {
  const int device = staged.node->device;
  const auto state = std::make_shared<StagingState>(
      StagingState{plan, staged, dispatcher, context, {context.backend.device(device), device}});
  return {std::make_unique<FetchJob>(state), std::make_unique<ComputeJob>(state),
          std::make_unique<StoreJob>(state)};
}

}  // namespace selvage
