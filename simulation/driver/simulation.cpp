// The set-up of a simulation: from the command line to a runtime that stands ready.
#include "simulation/driver/simulation.hpp"

#include <fmt/format.h>

#include "core/util/text.hpp"
#include "scheduler/device/policies.hpp"
#include "simulation/checkpoint/choice.hpp"
#include "simulation/driver/destinations.hpp"
#include "simulation/resources/cacheless.hpp"
#include "simulation/resources/host_share.hpp"
#include "simulation/setup/console.hpp"
#include "taskgraph/locality/overlap.hpp"
#include "taskgraph/planning/compiler.hpp"

namespace selvage {
namespace {

namespace fs = std::filesystem;

/// Only the root touches the file system, however many ranks there are.
FileReader broadcasting_reader(const Communicator& ranks) {
  return [&ranks](const fs::path& path, std::size_t most) -> std::optional<std::string> {
    const std::optional<std::string> bytes =
        ranks.is_root() ? read_from_disk(path, most) : std::nullopt;
    if (ranks.max(bytes ? 1 : 0) == 0) return std::nullopt;
    return ranks.broadcast(bytes.value_or(""));
  };
}

/// Whether the cores have more to do than launching, which one thread does best.
bool keeps_cores_busy(const Program& program, const CellCounts& counts) {
  const auto& tasks = program.advance.tasks;
  return counts.host_cells + counts.streamed_cells > 0 ||
         std::any_of(tasks.begin(), tasks.end(),
                     [](const Task& task) { return task.general || task.on_host; });
}

void notify_of_cut_budget(const Program& program, const KernelOptions& kernels) {
  const std::int64_t granted = detail::ThreadGrid::most_scratch_bytes;
  for (const Phase* phase : program.phases()) {
    for (const Task& task : phase->tasks) {
      if (task.on_host || budget_of(task, kernels.scratchpad).value_or(0) <= granted) continue;
      notify(fmt::format("on a GPU the scratchpad is cut to {}, the most that a team gets.",
                         format_bytes(static_cast<double>(granted))));
      return;
    }
  }
}

std::vector<RankResources> resources_of_all(const RankResources& own, const Communicator& ranks) {
  const std::vector<double> mine{static_cast<double>(own.devices), own.host_share,
                                 static_cast<double>(own.cap.value_or(0)),
                                 own.emulated ? 1.0 : 0.0};
  const std::vector<double> numbers = ranks.gather_all(mine);
  std::vector<RankResources> resources;
  for (auto its = numbers.begin(); its != numbers.end(); its += std::ssize(mine)) {
    resources.push_back({static_cast<int>(its[0]), its[1], std::nullopt, its[3] != 0});
    if (its[2] > 0) resources.back().cap = static_cast<std::int64_t>(its[2]);
  }
  return resources;
}

}  // namespace

Simulation::Simulation(RunOptions options, const std::vector<ComponentType>& components,
                       const std::vector<DevicePolicy>& policies, const Communicator& ranks)
    : options_(std::move(options)),
      ranks_(ranks),
      groups_(ranks, options_.ranks_per_group),
      placement_(ranks, Backend::has_gpus()),
      async_writer_(ranks) {
  run_collectively(ranks_, [&] {
    fs::path checkpoint;
    if (!options_.restart.empty())
      checkpoint = checkpoint::choose(options_.restart, options_.checkpoint, ranks_);
    Document document(options_.input, broadcasting_reader(ranks_));
    for (const std::string& assignment : options_.overrides) document.set(assignment);
    if (options_.resumes_if_due) checkpoint = due_checkpoint(document);
    read_input(std::move(document), components, with_built_in(policies));
    has_finished_before_ = options_.resumes_if_due && finds_run_finished();
    if (has_finished_before_) return;
    restart_point_ =
        std::make_unique<RestartPoint>(find_restart_point(*problem_, checkpoint, groups_));
    choose_kernel_options();
  });
  if (has_finished_before_) return;
  run_collectively(ranks_, [&] {
    if (!ranks_.is_root()) return;
    check_destinations(options_, *problem_);
    for (const std::string& notice : options_.notices) notify(notice);
    for (const std::string& notice : problem_->document().notices()) notify(notice);
  });
  const std::vector<Task>& tasks = problem_->program().advance.tasks;
  if (options_.devices.request.count > 1 ||
      std::any_of(tasks.begin(), tasks.end(),
                  [](const Task& task) { return task.general && !task.on_host; })) {
    Backend::ask_for_many_streams();
  }
  device_set_ = choose_device_set(options_.devices, placement_, options_.check_only, ranks_);
  if (ranks_.is_root()) {
    for (const std::string& notice : device_set_.notices) notify(notice);
  }
  const double share = options_.devices.host_share.value_or(HostShare{}).fraction;
  memory_ = std::make_unique<MemoryCheck>(*problem_, device_set_, ranks_);
  partition(share);
  const CellCounts counts = cell_counts_of(*layout_, ranks_.rank());
  if (ranks_.is_root() && share > 0 && counts.cells > 0 && counts.host_cells == 0) {
    notify("the cores' share comes to less than half a patch, so they get none. Use more patches.");
  }
}

void Simulation::read_input(Document document, const std::vector<ComponentType>& components,
                            const std::vector<DevicePolicy>& policies) {
  Problem::Context context{.ranks = ranks_.size(), .read_others = [&](Document& input) {
                             read_scheduler_block(input, policies, options_.devices);
                           }};
  context.resumes = !options_.restart.empty();
  context.fuses_chains = !options_.check_access.value_or(false);  // Each stage has its own halos.
  if (!options_.check_only) context.memory = memory_beyond_reach(ranks_);
  const Stopwatch watch;
  problem_ = std::make_unique<Problem>(std::move(document), components, context);
  analysis_seconds_ = watch.seconds();
  for (const DevicePolicy& policy : policies) {
    if (policy.name == options_.devices.policy && policy.name != affinity_policy().name) {
      policy_ = policy;
    }
  }
}

void Simulation::choose_kernel_options() {
  using Asked = DeviceRequest::Kind;
  Asked& kind = options_.devices.request.kind;
  kernels_ = {options_.scratchpad, options_.check_access.value_or(kind == Asked::cacheless),
              kind == Asked::cacheless};
  if (kind == Asked::cacheless && !kernels_.scratchpad)
    kernels_.scratchpad = cacheless::scratchpad_bytes;
  check_scratchpad(problem_->program(), kernels_.scratchpad);
  if (!kernels_.check_access) return;
  if (kind == Asked::listed || kind == Asked::logical) {
    throw InputError(
        "--check-access cannot watch a GPU. Leave out --devices, and it uses the cores.");
  }
  if (kind == Asked::all) kind = Asked::none;
}

void Simulation::partition(double host_share) {
  resources_ = resources_of_all(
      {device_set_.devices(), host_share, options_.devices.memory, device_set_.emulated > 0},
      groups_.members());
  const Stopwatch watch;
  const Program& program = problem_->program();
  const double time = restart_point_->schedule.now().time;
  run_collectively(ranks_, [&] {
    layout_ = std::make_unique<Layout>(
        with_levels(deploy(*problem_, groups_, resources_, time), restart_point_->cover, time));
    if (would_stream_particles(program, *layout_)) {
      throw InputError(
          "the fields exceed --device-memory, and particles cannot be streamed. Raise it, or use "
          "more devices.");
    }
    int threads = placement_.share_of_cores();
    if (device_set_.devices() > 0) {
      const bool is_busy = keeps_cores_busy(program, cell_counts_of(*layout_, ranks_.rank()));
      threads = is_busy ? std::max(threads - 1, 1) : 1;  // The driver takes a core.
    }
    target_ = {
        .team = Backend::has_team(),
        .threads = options_.threads.value_or(threads),
        .cubic_pieces = kernels_.scratchpad.has_value(),
        .reuse_bytes = options_.reuse ? std::optional(placement_.cache_bytes()) : std::nullopt,
        .devices = device_set_.devices(),
        .streamed_bytes = streamed_piece_bytes(program, own_resources()),
        .gpu_aware_mpi = device_set_.gpu_aware_mpi};
  });
  *layout_ = with_deep_halos(std::move(*layout_), target_);
  compile_seconds_ = analysis_seconds_ + watch.seconds();
}

void Simulation::compile() {
  const Stopwatch watch;
  run_collectively(ranks_, [&] {
    compiler_ = std::make_unique<Compiler>(problem_->program(), ranks_.rank());
    plans_ = std::make_unique<Plans>(compiler_->compile(*layout_, target_));
  });
  compile_seconds_ += watch.seconds();
}

/// All ranks agree on the steps that overlap, and note them in `target`.
Layout Simulation::with_deep_halos(Layout layout, Target& target) const {
  const Program& program = problem_->program();
  target.overlapped_steps = static_cast<int>(
      -ranks_.max(-steps_worth_overlapping(program, layout, ranks_.rank(), target)));
  if (target.overlapped_steps == 1) return layout;
  return lay_out(program, layout.given_blocks(), target.overlapped_steps, layout.cover(), groups_);
}

/// By default, a quarter of what the run leaves free.
std::int64_t Simulation::output_memory() const {
  constexpr double least = 0x1p24;
  const double share = memory_->spare_bytes() / 4;
  return options_.output_memory.value_or(static_cast<std::int64_t>(std::max(share, least)));
}

bool Simulation::check() {
  memory_->count(*layout_, *restart_point_, target_.threads);
  const bool fits = memory_->warn_of_shortage();
  if (!fits) {  // Small pieces would take long to link, and show no further fault.
    target_.piece_cells = problem_->level().cells().volume();
    target_.reuse_bytes.reset();
  }
  compile();
  run_collectively(ranks_, [&] {
    if (options_.devices.memory) memory_->check_cap(*layout_, *plans_, *options_.devices.memory);
  });
  return fits;
}

void Simulation::check_initial_values() {
  const auto& fields = problem_->added_tasks().initial_fields();
  if (fields.empty()) return;
  double spare_bytes = options_.check_only ? 0 : memory_->spare_bytes() / 2;
  run_collectively(ranks_, [&] {
    for (const auto& field : fields) field->check_values(*layout_, ranks_.rank(), spare_bytes);
  });
}

void Simulation::start_backend() {
  run_collectively(ranks_, [&] {
    backend_ = std::make_unique<Backend>(Backend::Options{
        .threads = target_.threads,
        .pin_thread = [this](int thread) { placement_.pin(thread, target_.threads); },
        .gpus = device_set_.gpus,
        .emulated_devices = device_set_.emulated,
        .device_memory = options_.devices.memory});
  });
}

void Simulation::start_runtime(bool tracing) {
  const bool sees_each_step =
      !options_.reuse || policy_ || kernels_.scratchpad || Backend::has_tool();
  const bool takes_single_steps = ranks_.max(sees_each_step ? 1 : 0) > 0;
  RuntimeOptions options{.workers = workers(),
                         .policy = policy_,
                         .tracing = tracing,
                         .measures_costs = needs_balancer(),
                         .pairing = takes_single_steps ? Pairing::never : Pairing::if_faster,
                         .kernels = kernels_,
                         .synchronous = options_.devices.synchronous,
                         .users_of_gpu = memory_->users_of_gpu()};
  options.show_progress = [progress = std::make_shared<WorkProgress>()](const std::string& what,
                                                                        double fraction) {
    if (const auto line = progress->line(what, fraction, seconds_now())) say(*line);
  };
  if (!target_.team) {
    options.pin = [this](int thread, int threads) { placement_.pin(thread, threads); };
  }
  run_collectively(ranks_, [&] {
    runtime_ = std::make_unique<Runtime>(problem_->program(), *layout_, *plans_, ranks_, *backend_,
                                         options);
    runtime_->use_helpers(helpers_for(*layout_));
  });
}

void Simulation::start() {
  const HostShare asked = options_.devices.host_share.value_or(HostShare{});
  const bool measures = device_set_.devices() > 0 && asked.is_measured;
  const bool has_trial = ranks_.max(measures ? 1 : 0) > 0;
  const std::int64_t patches = cell_counts_of(*layout_, ranks_.rank()).patches;
  const auto compile_what_fits = [&] {
    memory_->count(*layout_, *restart_point_, target_.threads);
    memory_->require_room_on_host();
    if (!backend_) start_backend();
    memory_->require_room_on_devices(*backend_);
    compile();
  };
  if (has_trial) partition(measures ? trial_host_share(patches) : asked.fraction);
  compile_what_fits();
  if (!device_set_.gpus.empty() && ranks_.is_root()) {
    notify_of_cut_budget(problem_->program(), kernels_);
  }
  if (has_trial) {
    start_runtime(false);
    const double share =
        measure_host_share(*problem_, *layout_, ranks_.rank(), workers(), *runtime_);
    runtime_.reset();
    partition(measures ? share : asked.fraction);
    compile_what_fits();
  }
  start_runtime(!options_.trace.empty());
}

}  // namespace selvage
