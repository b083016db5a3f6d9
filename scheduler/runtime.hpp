#pragma once

#include "scheduler/flow/saved_texts.hpp"
#include "scheduler/jobs/pair_trial.hpp"
#include "scheduler/jobs/step_runner.hpp"
#include "scheduler/migration.hpp"
#include "scheduler/profile/task_timings.hpp"
#include "scheduler/step_backup.hpp"

namespace selvage {

/// What the input says about a step that is redone with a smaller size.
struct RedoSettings {
  double least_dt = 0;
  /// What a step of that size saves. Without it, the same as before.
  std::function<Saves(double dt)> saves = nullptr;
};

/// Runs one rank's plans. All ranks make the same calls in the same order, from one thread.
class Runtime {
 public:
  Runtime(const Program& program, const Layout& layout, const Plans& plans,
          const Communicator& ranks, const Backend& backend, RuntimeOptions options);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  /// Runs step 0 to its end.
  void initialize(double time);
  /// In place of that: goes on after `step`, whose state has been written to the storage.
  /// Only the new cells of a regrid depend on the time, through the walls beside them.
  void resume(std::int64_t step, double time = 0);
  /// Starts the next step, while the one before may still be running. Steps that are replayed
  /// or fused are gathered, and start together. It works through the step's loops. If the
  /// component rejects the step, this redoes it. It returns the size that was taken, and may throw
  /// `StepFailed`, also for a particle of an earlier step.
  double submit(Step step, const RedoSettings& settings = {});
  /// The saves for which the newest step has run the diagnostics.
  Saves saves() const { return saves_; }
  /// Why the component ends the run after `step`, which is the newest, if it does.
  std::optional<std::string> reason_to_stop(std::int64_t step);
  /// The lines of the component's reports, for those whose reductions `step`, the newest, has.
  std::vector<std::string> reports(std::int64_t step);
  /// Works until this step, and so all before it, is complete.
  void wait(std::int64_t step);
  /// Throws `StepFailed` if a particle has failed in this step or before, and so may wait for it.
  void check_particles(std::int64_t step);
  /// The last step whose reductions can be had without holding up those that have been submitted.
  std::int64_t settling_step() const { return (paired_ ? newest_round_ : submitted_.load()) - 1; }
  /// Works until a reduction is complete. It lasts until `settling_step` has passed its step.
  std::span<const double> result(int variable, std::int64_t step);

  /// Works until the flows of this step have ended, and hands over what they have saved.
  SavedTexts::Files take_texts(std::int64_t step);

  /// The component's proposal for the next step. Infinite if it makes none.
  StepProposal proposed_step(const StepEnd& end);

  /// Completes `step`, which is the newest, and makes its saved fields ready for `Storage::read`.
  void prepare_output(std::int64_t step);
  /// Likewise for the fields in `Program::flags`. The step has ended at `time`.
  void flag(std::int64_t step, double time);
  const Storage& storage() const { return storage_; }

  /// These two take a run to the blocks of `next`, after `step`, which is the newest. In between,
  /// the runtime holds no fields itself, and the caller replaces the layout and the plans that it
  /// gave. `former` is its layout as `list_for_move` returns it.
  Migration move_out(std::int64_t step, const Layout& former, const Layout& next);
  void move_in(Migration migration, double time = 0);
  /// Likewise, but without the state, for a run that then initialises again.
  void release();
  void allocate(const Storage::Lasting& lasting = {});

  /// From now on, these threads share the work of moves and of host kernels. They must outlast it.
  void use_helpers(ThreadPool& threads) { context_.helpers = &threads; }
  /// With `RuntimeOptions::measures_costs`: completes `step`, and gives what has been timed.
  TaskTimings& timings_at(std::int64_t step);

  /// The largest of each value on any rank. Unlike a blocking call, this keeps the jobs running.
  void agree_on_max(std::span<std::int64_t> values);

  /// Any thread may call these three. The first makes the caller's next wait throw.
  void fail(const std::string& cause) { executor_->fail(cause); }
  /// It grows for as long as the run gets on.
  std::int64_t pulse() const { return executor_->pulse() + submitted_; }
  std::vector<std::string> awaited() const { return executor_->jobs_in_progress(); }

  /// For benchmarks: holds each send back for so many seconds. No step may be running.
  void delay_messages(double seconds) { context_.message_delay = seconds; }

  /// So far, over the host and all devices; the peak is the fullest's. No step may be running.
  Device::Tally tally() const;
  /// Likewise, on this rank.
  const FlowTally& flow_tally() const { return flow_tally_; }
  /// So far, by the name of the loop.
  const std::map<std::string, std::int64_t>& passes() const { return passes_; }
  /// So far, by their reason.
  const std::map<std::string, std::int64_t>& rejections() const { return rejections_; }
  const particles::Relocation& relocation() const { return relocation_; }
  /// Those of a set on all ranks, which call it together.
  std::int64_t particle_count(int set) const;
  /// What one step moves through scratchpads.
  detail::Traffic traffic() { return modes_.traffic_of(stepping_->plan()); }
  double tile_kernel_seconds() const { return modes_.tile_kernel_seconds(); }
  Timeline& timeline() { return timeline_; }
  /// The calling thread's lane on the timeline.
  int caller() const { return executor_->caller(); }
  /// How many steps run as one, where nothing intervenes.
  int fused_steps() { return paired_ ? PairTrial::round_steps : fusing().plan().steps; }
  /// So far.
  std::int64_t paired_steps() const { return paired_steps_; }
  bool has_driver() const { return driver_ != Executor::Driver::none; }
  /// Whether pieces may leave their device by now.
  bool runs_relocatable_plan() const { return stepping_ != advance_.get(); }

 private:
  Pools make_pools() const;
  void bind_plans();
  std::unique_ptr<Jobs> bind(const Plan& plan);
  void open_with(const Plan& plan, const Step& step);
  void forget_launches();
  void launch(Jobs& jobs, const Step& step);
  Jobs& fusing() { return fused_ ? *fused_ : *stepping_; }
  void gather(Step step);
  /// Starts a step, and works until it is known whether the component rejects it.
  std::optional<StepRejected> attempt(const Step& step);
  StepChecks checks_of(std::int64_t step);
  void undo(std::int64_t step);
  void launch_gathered();
  void launch_singly(const Step& first);
  void launch_round_of_trial(const Step& first);
  void launch_pairs(const Step& first);
  void launch_steps(Jobs& jobs, const Step& first);
  void run_to_end(Jobs& jobs, Step step);
  void consider_relocatable_plan();
  void relocate(const Step& step, bool has_births);

  const Program& program_;
  const Layout& layout_;
  const Plans& plans_;
  const Backend& backend_;
  RuntimeOptions options_;
  Executor::Driver driver_;
  Communicator for_jobs_;
  Communicator for_caller_;  // so that its collectives cannot get between those of the jobs
  Communicator for_flows_;
  particles::Relocation relocation_;
  int ranks_on_node_;  // Collective calls come before all that may fail on one rank.
  Storage storage_;
  KernelModes modes_;
  TableCache tables_;
  Pools pools_;
  Timeline timeline_;
  TaskTimings timings_;
  std::vector<std::shared_ptr<Queue>> host_queues_;
  FlowTally flow_tally_;
  SavedTexts saved_texts_;
  RecentResults recent_results_{program_};
  JobContext context_;
  StepBackup backup_;

  std::unique_ptr<Jobs> opening_;  // step 0, or what resumes a later one
  std::unique_ptr<Jobs> advance_;
  std::unique_ptr<Jobs> output_;
  std::unique_ptr<Jobs> flagging_;
  std::unique_ptr<Jobs> relocatable_;
  std::unique_ptr<Jobs> fused_;
  std::unique_ptr<Jobs> paired_;
  std::unique_ptr<Jobs> before_pairs_;
  Jobs* stepping_ = nullptr;  // for single steps
  Jobs* running_ = nullptr;   // which had the newest step
  const Jobs* launched_last_ = nullptr;

  std::optional<Step> gathered_;
  Step after_gathered_;
  PairTrial trial_;
  std::int64_t paired_steps_ = 0;
  std::int64_t newest_round_ = 0;  // its first step
  std::int64_t finished_step_ = 0;
  std::atomic<std::int64_t> submitted_ = 0;  // the newest step
  int uneven_windows_ = 0;
  std::map<std::string, std::int64_t> passes_;
  std::map<std::string, std::int64_t> rejections_;
  Saves saves_ = Saves::all();
  Request agreement_;
  std::unique_ptr<Executor> executor_;
};

}  // namespace selvage
