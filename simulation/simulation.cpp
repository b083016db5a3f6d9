#include "simulation.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "console.hpp"
#include "dot.hpp"
#include "files.hpp"
#include "partition.hpp"
#include "text.hpp"

namespace selvage {
namespace {

namespace fs = std::filesystem;

/// Runs one stage of the set-up, so that all ranks pass it or all fail, with one message.
template <class Stage>
void together(const Communicator& ranks, const Stage& stage) {
  int status = 0;
  std::string cause;
  try {
    stage();
  } catch (const InputError& error) {
    std::tie(status, cause) = std::pair(2, error.what());
  } catch (const std::exception& error) {
    std::tie(status, cause) = std::pair(1, error.what());
  }
  const double failures = ranks.sum(status != 0 ? 1 : 0);
  if (failures == 0) return;
  const double first = -ranks.max(status != 0 ? -ranks.rank() : -ranks.size());
  if (ranks.rank() == first) {
    report_error(failures == ranks.size() ? cause : fmt::format("rank {}: {}", first, cause));
  }
  throw SetUpFailed(static_cast<int>(ranks.max(status)));
}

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
  if (file.empty()) return;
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

}  // namespace

Simulation::Simulation(RunOptions options, const std::vector<ComponentType>& components,
                       const Communicator& ranks)
    : options_(std::move(options)), ranks_(ranks), placement_(ranks) {
  target_.processor = Backend::processor(options_.use_gpu);
  // A GPU takes one launch at a time, so more workers would only wait.
  const bool on_gpu = target_.processor == Target::Processor::device;
  target_.threads = options_.threads.value_or(on_gpu ? 1 : placement_.share_of_cores());

  together(ranks_,
           [&] { compile(components, Document(options_.input, broadcasting_reader(ranks_))); });
  together(ranks_, [&] {
    if (!ranks_.is_root()) return;
    check_destination("--report", options_.report, options_.input);
    check_destination("--graph", options_.graph, options_.input);
    check_output_folder(*problem_);
    for (const std::string& notice : problem_->document().notices()) notify(notice);
  });
}

void Simulation::compile(const std::vector<ComponentType>& components, Document document) {
  for (const std::string& assignment : options_.overrides) document.set(assignment);
  const Stopwatch watch;
  problem_ = std::make_unique<Problem>(std::move(document), components, ranks_.size());
  layout_ =
      std::make_unique<Layout>(problem_->level(), partition(problem_->level(), ranks_.size()));
  const Program& program = problem_->program();
  plans_ = std::make_unique<Plans>(selvage::compile(program, *layout_, ranks_.rank(), target_));
  compile_seconds_ = watch.seconds();
  field_bytes_ = Storage::bytes_needed(program, *layout_, ranks_.rank(), target_.processor);
}

void Simulation::check_memory() const {
  const Device* device = backend_ ? backend_->device() : nullptr;
  const double on_node = ranks_.node().sum(static_cast<double>(field_bytes_));
  together(ranks_, [&] {
    const double needed = device != nullptr ? static_cast<double>(field_bytes_) : on_node;
    const double room =
        device != nullptr ? static_cast<double>(device->free_bytes()) : placement_.node_memory();
    if (room == 0 || needed <= room) return;
    const char* where = device != nullptr ? "GPU" : "node";
    const std::string cause = fmt::format("the fields need {} on a {} that has {}",
                                          format_bytes(needed), where, format_bytes(room));
    if (!options_.check_only) {
      problem_->document().root().child("Grid").fail(
          cause, fmt::format("Use a coarser grid, or more {}s", where));
    }
    // An input is often checked on a smaller machine than it is meant for.
    if (ranks_.is_root()) warn(cause + ", so it cannot run here.");
  });
}

void Simulation::start_runtime() {
  const bool has_team = target_.processor == Target::Processor::team;
  const auto pin = [this](int thread) { placement_.pin(thread, target_.threads); };
  together(ranks_, [&] {
    Backend::Options options{target_.threads, pin, 0, options_.use_gpu};
    if (Backend::has_gpus()) {
      options.gpu =
          choose_gpu(placement_.rank_on_node(), launchers_local_rank(), Backend::visible_gpus());
    }
    backend_ = std::make_unique<Backend>(options);
  });
  check_memory();
  together(ranks_, [&] {
    runtime_ = std::make_unique<Runtime>(
        problem_->program(), *layout_, *plans_, ranks_, *backend_,
        has_team ? RuntimeOptions{} : RuntimeOptions{target_.threads, pin});
  });
}

RunFacts Simulation::facts() const {
  const Device* device = backend_ ? backend_->device() : nullptr;
  return {*problem_,
          *layout_,
          target_.threads,
          placement_.mask(),
          device != nullptr ? device->name() : "",
          field_bytes_,
          compile_seconds_,
          plans_->advance.count(Node::Kind::send)};
}

void Simulation::run() {
  if (options_.check_only) {
    check_memory();
  } else {
    start_runtime();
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
  if (options_.check_only) {
    if (ranks_.is_root()) say(fmt::format("{} is valid", options_.input.string()));
  } else {
    if (ranks_.is_root() && target_.threads > placement_.share_of_cores()) {
      warn(fmt::format("{} share {}. If mpirun has bound the rank, give it --bind-to none.",
                       count_of(target_.threads, "thread"),
                       count_of(placement_.share_of_cores(), "core")));
    }
    Archive archive(ranks_.broadcast(folder), *problem_, *layout_, ranks_);
    outcome = run_time_loop(*problem_, *runtime_, archive, ranks_.is_root());
    print_closing(known, outcome,
                  fmt::format("{}, with {}", folder.string(),
                              count_of(archive.files_written(), "field file")),
                  ranks_);
  }
  if (options_.report.empty()) return;
  const std::string report = make_report(known, outcome, ranks_);
  together(ranks_, [&] {
    if (ranks_.is_root()) write_text(options_.report, report);
  });
}

}  // namespace selvage
