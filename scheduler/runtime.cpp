#include "scheduler/runtime.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "scheduler/device/policies.hpp"
#include "scheduler/jobs/relocation_jobs.hpp"

namespace selvage {
namespace {

using Driver = Executor::Driver;

/// Of a rank. A smaller grid stays in a GPU's cache, and its steps are replayed instead.
constexpr std::int64_t least_paired_cells = std::int64_t{1} << 22;

Driver driver_for(const Plans& plans, const Backend& backend, const RuntimeOptions& options) {
  if (backend.device_count() == 0 || !has_host_work(plans.advance) || options.synchronous) {
    return Driver::none;
  }
  // Kokkos takes a team's launches only from the thread that started it.
  return Backend::has_team() ? Driver::thread : Driver::caller;
}

/// What all of one device's pieces would take along in a step.
std::int64_t relocatable_bytes(const Plan& plan, int device, const JobContext& context) {
  std::int64_t bytes = 0;
  for (const Node& node : plan.nodes) {
    if (node.device != device || node.staging != Node::Staging::to_device) continue;
    for (const StagedAccess& item : node.accesses[0]) {
      bytes += shape_of(plan.subarrays[item.subarray], context.program, context.layout).bytes();
    }
  }
  return bytes;
}

}  // namespace

Runtime::Runtime(const Program& program, const Layout& layout, const Plans& plans,
                 const Communicator& ranks, const Backend& backend, RuntimeOptions options)
    : program_(program),
      layout_(layout),
      plans_(plans),
      backend_(backend),
      options_(std::move(options)),
      driver_(driver_for(plans, backend, options_)),
      for_jobs_(ranks.handle()),
      for_caller_(ranks.handle()),
      for_flows_(ranks.handle()),
      relocation_(ranks),
      ranks_on_node_(for_flows_.node().size()),
      storage_(program, layout, for_jobs_.rank(), backend, options_.shuffle_seed.has_value()),
      modes_(program, backend, options_.kernels),
      pools_(make_pools()),
      timeline_(options_.workers + 1, backend.device_count(), options_.tracing),
      timings_(program.advance),
      host_queues_(options_.workers + 1),
      context_{
          {program, layout, storage_, backend, modes_, tables_,
           options_.workers == 1 && !Backend::has_team()},
          for_jobs_,
          host_queues_,
          pools_,
          timeline_,
          relocation_,
          recent_results_,
          options_,
          {&for_flows_, &backend, &timeline_, options_.policy, &flow_tally_, options_.synchronous,
           &saved_texts_, ranks_on_node_, options_.show_progress, options_.users_of_gpu}},
      backup_(context_) {
  bind_plans();
  if (options_.measures_costs) {
    timeline_.listen([this](const Timeline::Settled& steps) { timings_.add(steps); },
                     timings_.needs_all_steps());
  }
  for (auto& queue : host_queues_) queue = Backend::make_host_queue();
  const auto pin = [this](int worker) {
    if (options_.pin) options_.pin(worker, options_.workers + (has_driver() ? 1 : 0));
  };
  executor_ = std::make_unique<Executor>(
      Executor::Options{options_.workers, driver_, pin, options_.shuffle_seed});
}

Runtime::~Runtime() {
  executor_.reset();
  // After a failure, kernels may still be using the memory that is about to go.
  for (int index = 0; index < backend_.device_count(); ++index) {
    Device& device = backend_.device(index);
    for (int stream = 0; stream < device.stream_count(); ++stream) {
      try {
        device.finish(static_cast<Device::Stream>(stream));
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it runs nothing more
      }
    }
  }
}

Pools Runtime::make_pools() const {
  return {program_, layout_, plans_, backend_, options_.workers, options_.policy.has_value()};
}

std::unique_ptr<Jobs> Runtime::bind(const Plan& plan) {
  std::unique_ptr<Jobs> jobs;
  backend_.upload_together([&] { jobs = std::make_unique<Jobs>(plan, context_); });
  return jobs;
}

void Runtime::bind_plans() {
  advance_ = bind(plans_.advance);
  output_ = bind(plans_.output);
  if (!program_.flags.empty()) flagging_ = bind(plans_.flagging);
  if (plans_.relocatable) relocatable_ = bind(*plans_.relocatable);
  if (plans_.fused) fused_ = bind(*plans_.fused);
  const bool is_large = layout_.level().cells().volume() >= least_paired_cells * for_caller_.size();
  if (plans_.paired && (options_.pairing == Pairing::always ||
                        (options_.pairing == Pairing::if_faster && is_large))) {
    paired_ = bind(*plans_.paired);
    before_pairs_ = bind(plans_.before_pairs);
  }
  running_ = advance_.get();
  stepping_ = relocatable_ && options_.policy ? relocatable_.get() : advance_.get();
  uneven_windows_ = 0;
}

void Runtime::launch(Jobs& jobs, const Step& step) {
  // Each plan numbers its own subarrays, and knows only of its own writes.
  if (std::exchange(launched_last_, &jobs) != &jobs) pools_.reset(jobs.plan().subarrays.size());
  StepRunner(jobs, step, *executor_, context_).run(passes_, [&] { relocate(step, false); });
}

void Runtime::run_to_end(Jobs& jobs, Step step) {
  step.timed = options_.tracing;
  launch(jobs, step);
  executor_->work_until([&] { return jobs.graph().finished(jobs.graph().rounds() - 1); });
}

/// Such a plan runs once, and its buffers may be as large as the level.
void Runtime::open_with(const Plan& plan, const Step& step) {
  opening_ = bind(plan);
  run_to_end(*opening_, step);
  forget_launches();
  opening_.reset();
  tables_.trim();
  backend_.trim();
}

void Runtime::forget_launches() {
  executor_->forget_graphs();
  launched_last_ = nullptr;
}

void Runtime::initialize(double time) {
  const Step step{0, time, 0};
  relocate(step, true);
  open_with(plans_.initialize, step);
  checks_of(0).enforce([] {});
  relocate(step, false);
}

void Runtime::relocate(const Step& step, bool has_births) {
  if (program_.particles.empty()) return;
  relocate_now(step, has_births, caller(), context_,
               [this](const std::function<bool()>& done) { executor_->poll_until(done); });
  if (relocation_.has_failed_by(step.number)) throw StepFailed(relocation_.failure(), false);
}

void Runtime::check_particles(std::int64_t step) {
  if (!program_.relocates_within_steps()) return;
  wait(step);
  if (!relocation_.has_failed_by(step)) return;
  wait(submitted_);  // After this, a blocking call holds up no messages.
  throw StepFailed(relocation_.failure(), false);
}

std::int64_t Runtime::particle_count(int set) const {
  return std::llround(for_caller_.sum(static_cast<double>(storage_.particles().count(set))));
}

void Runtime::resume(std::int64_t step, double time) {
  timeline_.skip_to(step);
  finished_step_ = step;
  timings_.reopen(step);
  relocate({step}, false);
  open_with(plans_.resume, {step, time});
}

Migration Runtime::move_out(std::int64_t step, const Layout& former, const Layout& next) {
  wait(step);
  timeline_.settle_all();
  Migration migration(program_, former, next, for_caller_.rank(), storage_, backend_, step,
                      *context_.helpers);
  migration.send(for_caller_);
  executor_->poll_until([&] { return migration.has_arrived(); });
  release();
  return migration;
}

void Runtime::release() {
  timeline_.settle_all();
  forget_launches();
  for (auto* jobs :
       {&advance_, &output_, &flagging_, &relocatable_, &fused_, &paired_, &before_pairs_})
    jobs->reset();
  backup_.release();
  pools_.release();
  storage_.release();
  // Under a cap, the new fields may need the room of the old tables.
  if (backend_.device_count() > 0 && backend_.device(0).has_cap()) tables_.trim();
}

void Runtime::allocate(const Storage::Lasting& lasting) {
  storage_.allocate(lasting);
  pools_ = make_pools();
  bind_plans();
}

void Runtime::move_in(Migration migration, double time) {
  allocate(migration.lasting());
  migration.unpack(storage_);
  const std::int64_t step = Migration(std::move(migration)).step();  // Its buffers go first.
  resume(step, time);
}

TaskTimings& Runtime::timings_at(std::int64_t step) {
  wait(step);
  timeline_.settle_all();
  return timings_;
}

double Runtime::submit(Step step, const RedoSettings& settings) {
  check_particles(step.number - JobGraph::rounds_in_flight);
  submitted_.store(step.number, std::memory_order_relaxed);
  if (!program_.backups.empty()) {
    wait(step.number - 1);
    backup_.save(*executor_, step.number);
  }
  int redos = 0;
  try {
    while (const std::optional<StepRejected> rejection = attempt(step)) {
      undo(step.number);
      step.dt = size_of_redo(step, *rejection, redos++, settings.least_dt);
      if (settings.saves) step.saves = settings.saves(step.dt);
      ++rejections_[rejection->reason];
    }
  } catch (StepFailed& failure) {
    if (program_.may_undo_steps) undo(step.number);
    failure.is_undone = program_.may_undo_steps;
    throw;
  }
  // Nothing could tell in advance that this step would be the last, and so be saved.
  if ((program_.diagnostics & ~step.saves).any() && reason_to_stop(step.number)) {
    undo(step.number);
    step.saves = Saves::all();
    gather(step);
  }
  saves_ = step.saves;
  if (!program_.particles.empty() && !program_.relocates_within_steps()) {
    wait(step.number);
    relocate(step, true);
  }
  return step.dt;
}

std::optional<StepRejected> Runtime::attempt(const Step& step) {
  try {
    gather(step);
    if (!program_.advance.checks.empty()) {
      checks_of(step.number).enforce([&] { wait(step.number); });
    }
  } catch (const StepRejected& rejection) {
    return rejection;
  }
  return std::nullopt;
}

StepChecks Runtime::checks_of(std::int64_t step) {
  const Phase& phase = step == 0 ? program_.initialize : program_.advance;
  return {program_, phase, step, phase.segments(),
          [this, step](int reduction) { return result(reduction, step).data(); }};
}

std::optional<std::string> Runtime::reason_to_stop(std::int64_t step) {
  return checks_of(step).reason_to_stop();
}

std::vector<std::string> Runtime::reports(std::int64_t step) {
  if (program_.diagnostics.reports && !saves_.reports) return {};
  wait(step);
  return checks_of(step).reports();
}

/// Particles have not been relocated yet, and what a step computes anew lies beside the old values.
void Runtime::undo(std::int64_t step) {
  wait(step);
  finished_step_ = step - 1;
  backup_.restore(*executor_, step);
  saved_texts_.take(step);
  storage_.particles().discard_newborn();
  launched_last_ = nullptr;  // The pools hold copies of what has been undone.
  if (program_.advance.loops.empty()) return;
  // A step that was left at a loop may have begun reductions that it has not completed.
  for (const Variable& variable : program_.variables) {
    if (variable.kind != VariableKind::reduction || !variable.swaps) continue;
    for (int device = host; device < backend_.device_count(); ++device) {
      const Storage::Reduced& reduced = storage_.reduced(variable.slot_at(step), device);
      backend_.fill(device, reduced.partial, std::byte{0}, reduced.partial_bytes);
    }
  }
}

void Runtime::gather(Step step) {
  if (gathered_ && (step.dt != gathered_->dt || step.time != after_gathered_.time)) {
    launch_gathered();
  }
  if (gathered_) {
    ++gathered_->count;
    gathered_->saves = step.saves;
    if (gathered_->timed) timeline_.times_too(step.number);
  } else {
    if (timeline_.settle(finished_step_)) consider_relocatable_plan();
    step.timed = timeline_.times(step.number);
    gathered_ = step;
  }
  const Step gathered = *gathered_;
  after_gathered_ = step.next();
  const int replayed = gathered.timed ? 1 : stepping_->batch();
  const int fused = fused_steps();
  const bool has_diagnostics = paired_ && (step.saves & program_.diagnostics).any();
  if (has_diagnostics || gathered.count == (fused > 1 ? fused : replayed)) launch_gathered();
}

void Runtime::launch_gathered() {
  if (!gathered_) return;
  const Step first = *gathered_;
  gathered_.reset();
  newest_round_ = first.number;
  const bool is_whole = fused_steps() == 1 || first.count == fused_steps();
  const bool can_pair = is_whole && paired_ && !(first.saves & program_.diagnostics).any();
  if (is_whole && !paired_) {
    launch_steps(fusing(), first);
  } else if (can_pair && options_.pairing == Pairing::if_faster && !trial_.is_over()) {
    launch_round_of_trial(first);
  } else if (can_pair && (options_.pairing == Pairing::always || trial_.pairs())) {
    launch_pairs(first);
  } else {
    launch_singly(first);
  }
}

void Runtime::launch_singly(const Step& first) {
  for (Step step = first; step.count > 0; step = step.next()) {
    launch_steps(*stepping_, {step.number, step.time, step.dt, 1, step.timed, 0, step.saves_now()});
  }
}

void Runtime::launch_round_of_trial(const Step& first) {
  std::int64_t nanoseconds = 0;
  if (trial_.is_timed()) wait(first.number - 1);
  const Stopwatch watch;
  if (trial_.pairs()) {
    launch_pairs(first);
  } else {
    launch_singly(first);
  }
  if (trial_.is_timed()) {
    wait(first.number + first.count - 1);
    nanoseconds = std::llround(watch.seconds() * 1e9);
    agree_on_max({&nanoseconds, 1});
  }
  trial_.end_round(nanoseconds);
}

/// After two pairs, old and new lie as they do after four single steps.
void Runtime::launch_pairs(const Step& first) {
  if (running_ != paired_.get()) {
    wait(first.number - 1);
    run_to_end(*before_pairs_, {first.number - 1, first.time});
  }
  const Step third = first.next().next();
  launch_steps(*paired_, {first.number, first.time, first.dt, 1, first.timed, 0, {}});
  launch_steps(*paired_, {third.number, third.time, first.dt, 1, first.timed, 0, {}, true});
  paired_steps_ += first.count;
}

void Runtime::launch_steps(Jobs& jobs, const Step& first) {
  // No edges join two plans.
  if (&jobs != running_) wait(first.number - 1);
  running_ = &jobs;
  launch(jobs, first);
  const JobGraph& graph = jobs.graph();
  if (graph.rounds() < JobGraph::rounds_in_flight) return;
  const std::int64_t oldest = graph.step(graph.rounds() - JobGraph::rounds_in_flight).number;
  finished_step_ = std::max(finished_step_, oldest - 1);
}

/// Pieces that may move are smaller and need the host between them, so that must be worth a lot.
void Runtime::consider_relocatable_plan() {
  constexpr double least_gap_seconds = 1e-3;
  constexpr double least_gap_share = 0.2;
  constexpr double least_work_per_move = 4;
  constexpr int least_windows = 2;  // The first pays for loading the kernels.
  if (!relocatable_ || runs_relocatable_plan()) return;
  const std::vector<double>& load = timeline_.recent_load();
  const auto [idlest, busiest] = std::minmax_element(load.begin(), load.end());
  const std::int64_t bytes =
      relocatable_bytes(relocatable_->plan(), static_cast<int>(busiest - load.begin()), context_);
  const bool pays = *busiest - *idlest > std::max(least_gap_seconds, least_gap_share * *busiest) &&
                    *busiest > least_work_per_move * seconds_to_move(bytes);
  uneven_windows_ = pays ? uneven_windows_ + 1 : 0;
  if (uneven_windows_ == least_windows) stepping_ = relocatable_.get();
}

void Runtime::wait(std::int64_t step) {
  if (gathered_ && gathered_->number <= step) launch_gathered();
  const JobGraph& graph = running_->graph();
  for (std::int64_t round = std::max<std::int64_t>(graph.rounds() - JobGraph::rounds_in_flight, 0);
       round < graph.rounds() && graph.step(round).number <= step; ++round) {
    executor_->work_until([&] { return graph.finished(round); });
  }
  finished_step_ = std::max(finished_step_, step);
}

SavedTexts::Files Runtime::take_texts(std::int64_t step) {
  const std::vector<Task>& tasks = (step == 0 ? program_.initialize : program_.advance).tasks;
  if (std::none_of(tasks.begin(), tasks.end(),
                   [](const Task& task) { return task.flow != nullptr; }))
    return {};
  wait(step);
  return saved_texts_.take(step);
}

std::span<const double> Runtime::result(int variable, std::int64_t step) {
  const int last_segment = program_.advance.segments() - 1;  // The others end before `submit` does.
  if (paired_ && program_.variables[variable].swaps) {
    wait(step);
    if (const auto kept = recent_results_.find(variable, step); !kept.empty()) return kept;
  } else if (const auto vertex = running_->reducing_vertex(variable, last_segment);
             vertex && step > finished_step_) {
    // With a reduction in it, each round is one step.
    const JobGraph& graph = running_->graph();
    const std::int64_t newest = graph.rounds() - 1;
    const std::int64_t round = newest - (graph.step(newest).number - step);
    executor_->work_until([&] { return graph.finished(round, *vertex); });
  }
  const Variable& reduction = program_.variables[variable];
  return {storage_.reduced(reduction.slot_at(step), host).result,
          static_cast<std::size_t>(reduction.components)};
}

StepProposal Runtime::proposed_step(const StepEnd& end) {
  StepProposal least{program_.constant_step.value_or(std::numeric_limits<double>::infinity())};
  for (const auto& [reduction, rule] : program_.step_rules) {
    const StepProposal proposal = rule(end, result(reduction, end.step));
    least = {lesser_step(least.size, proposal.size), std::min(least.stable, proposal.stable)};
  }
  return least;
}

void Runtime::prepare_output(std::int64_t step) {
  wait(step);
  run_to_end(*output_, {step});
}

void Runtime::flag(std::int64_t step, double time) {
  wait(step);
  run_to_end(*flagging_, {step, time});
}

void Runtime::agree_on_max(std::span<std::int64_t> values) {
  // A rank that gathers fewer steps needs this one's halos before it can get here.
  if (for_caller_.size() > 1) launch_gathered();
  for_caller_.start_max(values, agreement_);
  executor_->poll_until([&] { return agreement_.test(); });
}

Device::Tally Runtime::tally() const {
  Device::Tally total;
  for (const auto& queue : host_queues_) total.launches += Backend::launches(*queue);
  for (int device = 0; device < backend_.device_count(); ++device) {
    const Device::Tally its = backend_.device(device).tally();
    total.launches += its.launches;
    total.replays += its.replays;
    total.copied_bytes += its.copied_bytes;
    total.allocations += its.allocations;
    total.waits += its.waits;
    total.peak_bytes = std::max(total.peak_bytes, its.peak_bytes);
  }
  return total;
}

}  // namespace selvage
