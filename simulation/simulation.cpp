#include "simulation.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "cacheless.hpp"
#include "console.hpp"
#include "dot.hpp"
#include "files.hpp"
#include "host_share.hpp"
#include "overlap.hpp"
#include "policies.hpp"
#include "text.hpp"
#include "trace.hpp"

namespace selvage {
namespace {

namespace fs = std::filesystem;

/// Only the root touches the file system, however many ranks there are.
FileReader broadcasting_reader(const Communicator& ranks) {
  return [&ranks](const fs::path& path) -> std::optional<std::string> {
    const std::optional<std::string> bytes = ranks.is_root() ? read_file(path) : std::nullopt;
    if (ranks.max(bytes ? 1 : 0) == 0) return std::nullopt;
    return ranks.broadcast(bytes.value_or(""));
  };
}

/// A long run must not end by finding that its report has nowhere to go.
void check_destination(std::string_view option, const fs::path& file, const fs::path& input) {
  std::error_code ignored;
  const bool writable = fs::exists(file, ignored)
                            ? access(file.c_str(), W_OK) == 0
                            : is_writable_folder(fs::absolute(file).parent_path());
  const bool is_input = fs::equivalent(file, input, ignored);
  if (is_input || fs::is_directory(file, ignored) || !writable) {
    throw InputError(fmt::format("{} {}: {}. Name another file.", option, file.string(),
                                 is_input ? "that is the input" : "that cannot be written"));
  }
}

void check_destinations(const RunOptions& options) {
  std::map<fs::path, std::string_view> taken;
  for (const auto& [option, file] :
       {std::pair("--report", options.report), std::pair("--graph", options.graph),
        std::pair("--trace", options.trace)}) {
    if (file.empty()) continue;
    check_destination(option, file, options.input);
    const auto [first, is_new] = taken.emplace(fs::weakly_canonical(fs::absolute(file)), option);
    if (is_new) continue;
    throw InputError(fmt::format("{} and {} both name {}. Give each its own file.", first->second,
                                 option, file.string()));
  }
}

/// Whether the cores have more to do than launching, which one thread does best.
bool keeps_cores_busy(const Program& program, const Census& census) {
  const auto& tasks = program.advance.tasks;
  return census.host_cells + census.streamed_cells > 0 ||
         std::any_of(tasks.begin(), tasks.end(),
                     [](const Task& task) { return task.general || task.on_host; });
}

void notify_of_cut_budget(const Program& program, const KernelOptions& kernels) {
  const std::int64_t granted = Backend::gpu_scratch_bytes();
  for (const Phase* phase : program.phases()) {
    for (const Task& task : phase->tasks) {
      if (task.on_host || budget_of(task, kernels.scratchpad).value_or(0) <= granted) continue;
      notify(
          fmt::format("on a GPU the scratchpad is cut to {}, the most that Kokkos grants a team.",
                      format_bytes(static_cast<double>(granted))));
      return;
    }
  }
}

std::vector<Offer> offers_of_all(const Offer& own, const Communicator& ranks) {
  const std::vector<double> mine{static_cast<double>(own.devices), own.host_share,
                                 static_cast<double>(own.cap.value_or(0)),
                                 own.emulated ? 1.0 : 0.0};
  const std::vector<double> numbers = ranks.gather_all(mine);
  std::vector<Offer> offers;
  for (auto its = numbers.begin(); its != numbers.end(); its += std::ssize(mine)) {
    offers.push_back({static_cast<int>(its[0]), its[1], std::nullopt, its[3] != 0});
    if (its[2] > 0) offers.back().cap = static_cast<std::int64_t>(its[2]);
  }
  return offers;
}

}  // namespace

Simulation::Simulation(RunOptions options, const std::vector<ComponentType>& components,
                       const std::vector<DevicePolicy>& policies, const Communicator& ranks)
    : options_(std::move(options)), ranks_(ranks), placement_(ranks, Backend::has_gpus()) {
  together(ranks_, [&] {
    read_input(components, with_built_in(policies));
    choose_kernel_options();
  });
  together(ranks_, [&] {
    if (!ranks_.is_root()) return;
    check_destinations(options_);
    check_output_folder(*problem_);
    for (const std::string& notice : problem_->document().notices()) notify(notice);
  });
  const std::vector<Task>& tasks = problem_->program().advance.tasks;
  if (options_.devices.request.count > 1 ||
      std::any_of(tasks.begin(), tasks.end(),
                  [](const Task& task) { return task.general && !task.on_host; })) {
    Backend::ask_for_many_streams();
  }
  equipment_ = choose_equipment(options_.devices, placement_, options_.check_only, ranks_);
  if (ranks_.is_root()) {
    for (const std::string& notice : equipment_.notices) notify(notice);
  }
  const double share = options_.devices.host_share.value_or(HostShare{}).fraction;
  compile(share);
  const Census census = census_of(*layout_, ranks_.rank());
  if (ranks_.is_root() && share > 0 && census.cells > 0 && census.host_cells == 0) {
    notify("the cores' share comes to less than half a patch, so they get none. Use more patches.");
  }
}

void Simulation::read_input(const std::vector<ComponentType>& components,
                            const std::vector<DevicePolicy>& policies) {
  Document document(options_.input, broadcasting_reader(ranks_));
  for (const std::string& assignment : options_.overrides) document.set(assignment);
  Problem::Context context{.ranks = ranks_.size(), .read_others = [&](Document& input) {
                             read_scheduler_block(input, policies, options_.devices);
                           }};
  if (!options_.check_only && placement_.node_memory() > 0) {
    context.memory = memory_beyond_reach(placement_.node_memory(), ranks_);
  }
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

void Simulation::compile(double host_share) {
  const std::vector<Offer> offers = offers_of_all(
      {equipment_.devices(), host_share, options_.devices.memory, equipment_.emulated > 0}, ranks_);
  const Stopwatch watch;
  const Program& program = problem_->program();
  together(ranks_, [&] {
    layout_ = std::make_unique<Layout>(problem_->level(), deploy(program, offers));

    int threads = placement_.share_of_cores();
    if (equipment_.devices() > 0) {
      const bool is_busy = keeps_cores_busy(program, census_of(*layout_, ranks_.rank()));
      threads = is_busy ? std::max(threads - 1, 1) : 1;  // The driver takes a core.
    }
    target_ = {
        .team = Backend::has_team(),
        .threads = options_.threads.value_or(threads),
        .cubic_pieces = kernels_.scratchpad.has_value(),
        .reuse_bytes = options_.reuse ? std::optional(placement_.cache_bytes()) : std::nullopt,
        .devices = equipment_.devices(),
        .streamed_bytes = streamed_piece_bytes(program, offers[ranks_.rank()]),
        .gpu_aware_mpi = equipment_.gpu_aware_mpi};
  });
  target_.overlapped_steps = static_cast<int>(
      -ranks_.max(-steps_worth_overlapping(program, *layout_, ranks_.rank(), target_)));
  together(ranks_, [&] {
    *layout_ = Layout(problem_->level(), with_margins(program, *layout_, target_.overlapped_steps));
    plans_ = std::make_unique<Plans>(selvage::compile(program, *layout_, ranks_.rank(), target_));
  });
  compile_seconds_ = analysis_seconds_ + watch.seconds();
}

MemoryCheck Simulation::memory_check() const {
  return {*problem_, *layout_, equipment_, ranks_, placement_.node_memory()};
}

void Simulation::start_backend() {
  together(ranks_, [&] {
    backend_ = std::make_unique<Backend>(Backend::Options{
        .threads = target_.threads,
        .pin_thread = [this](int thread) { placement_.pin(thread, target_.threads); },
        .gpus = equipment_.gpus,
        .emulated_devices = equipment_.emulated,
        .device_memory = options_.devices.memory});
  });
}

void Simulation::start_runtime(bool tracing) {
  memory_check().before_run(*backend_);
  RuntimeOptions options{.workers = workers(),
                         .policy = policy_,
                         .tracing = tracing,
                         .pairs_steps = options_.reuse,
                         .kernels = kernels_,
                         .synchronous = options_.devices.synchronous};
  if (!target_.team) {
    options.pin = [this](int thread, int threads) { placement_.pin(thread, threads); };
  }
  together(ranks_, [&] {
    runtime_ = std::make_unique<Runtime>(problem_->program(), *layout_, *plans_, ranks_, *backend_,
                                         options);
  });
}

void Simulation::start() {
  const HostShare asked = options_.devices.host_share.value_or(HostShare{});
  const bool measures = equipment_.devices() > 0 && asked.is_measured;
  const bool has_trial = ranks_.max(measures ? 1 : 0) > 0;
  const std::int64_t patches = census_of(*layout_, ranks_.rank()).patches;
  if (has_trial) compile(measures ? trial_host_share(patches) : asked.fraction);
  start_backend();
  if (!equipment_.gpus.empty() && ranks_.is_root()) {
    notify_of_cut_budget(problem_->program(), kernels_);
  }
  if (has_trial) {
    start_runtime(false);
    const double share =
        measure_host_share(*problem_, *layout_, ranks_.rank(), workers(), *runtime_);
    runtime_.reset();
    compile(measures ? share : asked.fraction);
  }
  start_runtime(!options_.trace.empty());
}

RunFacts Simulation::facts() const {
  std::vector<std::string> devices;
  for (int device = 0; backend_ && device < backend_->device_count(); ++device) {
    devices.push_back(backend_->device(device).name());
  }
  const Plan& steady = plans_->fused ? *plans_->fused : plans_->advance;
  return {*problem_,
          *layout_,
          equipment_,
          target_.threads,
          placement_.mask(),
          devices,
          policy_.value_or(affinity_policy()).name,
          field_bytes_of(problem_->program(), *layout_, ranks_.rank()),
          compile_seconds_,
          static_cast<double>(steady.count(Node::Kind::send)) / steady.steps,
          runtime_ ? runtime_->fused_steps() : steady.steps};
}

Outcome Simulation::step_through(const RunFacts& known, const fs::path& folder) {
  if (ranks_.is_root() && target_.threads > placement_.share_of_cores()) {
    warn(fmt::format("{} share {}. If mpirun has bound the rank, give it --bind-to none.",
                     count_of(target_.threads, "thread"),
                     count_of(placement_.share_of_cores(), "core")));
  }
  Archive archive(ranks_.broadcast(folder), *problem_, *layout_, ranks_);
  ranks_.barrier();
  const TraceLanes lanes{seconds_now(), workers(), known.devices};
  Outcome outcome = run_time_loop(*problem_, *runtime_, archive, ranks_.is_root());
  usage_ = gather_usage(problem_->program(), outcome, workers(),
                        census_of(*layout_, ranks_.rank()).host_cells > 0, ranks_);
  print_closing(
      known, outcome, usage_,
      fmt::format("{}, with {}", folder.string(), count_of(archive.files_written(), "field file")),
      ranks_);
  if (options_.trace.empty()) return outcome;
  together(ranks_, [&] { write_trace(options_.trace, runtime_->timeline(), lanes, ranks_); });
  if (ranks_.max(runtime_->timeline().trace_is_whole() ? 0 : 1) > 0 && ranks_.is_root()) {
    warn(fmt::format("the trace ends after {} spans of a rank. Trace fewer steps to see them all.",
                     Timeline::most_traced_spans));
  }
  return outcome;
}

void Simulation::run() {
  if (options_.check_only) {
    memory_check().without_run(*plans_, options_.devices.memory);
  } else {
    start();
  }
  fs::path folder;
  together(ranks_, [&] {
    if (!ranks_.is_root()) return;
    if (!options_.graph.empty()) write_text(options_.graph, to_dot(problem_->program()));
    if (!options_.check_only) folder = create_output_folder(*problem_);
  });
  const RunFacts known = facts();
  print_opening(known, ranks_);

  Outcome outcome;
  if (!options_.check_only) {
    outcome = step_through(known, folder);
  } else if (ranks_.is_root()) {
    if (!options_.trace.empty()) notify("--trace has no effect: --check runs nothing.");
    say(fmt::format("{} is valid", options_.input.string()));
  }
  if (options_.report.empty()) return;
  const std::string report = make_report(known, outcome, usage_, ranks_);
  together(ranks_, [&] {
    if (ranks_.is_root()) write_text(options_.report, report);
  });
}

}  // namespace selvage
