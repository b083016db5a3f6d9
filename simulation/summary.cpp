#include "summary.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <set>

#include "console.hpp"
#include "text.hpp"

namespace selvage {
namespace {

constexpr int most_ranks_listed = 8;

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

double peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024 * static_cast<double>(usage.ru_maxrss);
}

void print_grid(const RunFacts& facts, int ranks) {
  const Level& level = facts.problem.level();
  std::vector<std::int64_t> cells(ranks);
  for (const Block& block : facts.layout.blocks()) cells[block.owner] += block.cells.volume();
  const double imbalance = static_cast<double>(*std::max_element(cells.begin(), cells.end())) *
                           ranks / static_cast<double>(level.cells().volume());
  const auto idle = std::count(cells.begin(), cells.end(), 0);
  say(fmt::format("grid: {}, {}, {}; imbalance {:.3f}{}", count_of(level.cells().volume(), "cell"),
                  count_of(level.patch_count(), "patch"),
                  count_of(std::ssize(facts.layout.blocks()), "block"), imbalance,
                  idle == 0 ? "" : fmt::format(", {} without a patch", count_of(idle, "rank"))));
}

}  // namespace

void print_opening(const RunFacts& facts, const Communicator& ranks) {
  const std::vector<std::string> lines = ranks.gather_all(
      fmt::format("{} on CPUs {} of {}, {}, {} of fields", count_of(facts.threads, "thread"),
                  facts.cpu_mask, host_name(), facts.device.empty() ? "no GPU" : facts.device,
                  format_bytes(static_cast<double>(facts.field_bytes))));
  const std::vector<std::string> devices =
      ranks.gather_all(facts.device.empty() ? "" : host_name() + facts.device);
  if (!ranks.is_root()) return;

  std::set<std::string> gpus(devices.begin(), devices.end());
  gpus.erase("");
  say(fmt::format("Selvage {} with {}: {} on {}, {}", SELVAGE_VERSION, Backend::name(),
                  facts.problem.component_name(), count_of(ranks.size(), "rank"),
                  count_of(std::ssize(gpus), "GPU device")));
  for (int rank = 0; rank < std::min(ranks.size(), most_ranks_listed); ++rank) {
    say(fmt::format("rank {}: {}", rank, lines[rank]));
  }
  if (ranks.size() > most_ranks_listed) {
    say(fmt::format("and {} more", count_of(ranks.size() - most_ranks_listed, "rank")));
  }
  if (!gpus.empty() && ranks.size() > 1) say("halos: staged through pinned host memory");
  print_grid(facts, ranks.size());
  if (!gpus.empty() && std::ssize(gpus) < ranks.size()) {
    warn("some ranks share a GPU, and will take turns on it. One rank for each GPU is faster.");
  }
}

void print_closing(const RunFacts& facts, const Outcome& outcome, const std::string& written,
                   const Communicator& ranks) {
  const double seconds = ranks.max(outcome.seconds_per_step);
  const double memory = ranks.max(peak_resident_bytes());
  if (!ranks.is_root()) return;
  say(fmt::format("{}: {} to time {:g}",
                  outcome.out_of_wall_time ? "stopped by max_wall_time" : "done",
                  count_of(outcome.steps, "step"), outcome.time));
  if (seconds > 0) {
    const auto cells = static_cast<double>(facts.problem.level().cells().volume());
    say(fmt::format("speed: {} a step, {:.3g} cells a second; peak memory {} a rank",
                    format_duration(seconds), cells / seconds, format_bytes(memory)));
  }
  say("output: " + written);
}

std::string make_report(const RunFacts& facts, const Outcome& outcome, const Communicator& ranks) {
  const auto most = [&](auto count) {
    return static_cast<std::int64_t>(ranks.max(static_cast<double>(count)));
  };
  nlohmann::ordered_json report;
  report["component"] = facts.problem.component_name();
  report["backend"] = Backend::name();
  report["device"] = facts.device;
  report["ranks"] = ranks.size();
  report["threads"] = most(facts.threads);
  report["cells"] = facts.problem.level().cells().volume();
  report["patches"] = facts.problem.level().patch_count();
  report["blocks"] = facts.layout.blocks().size();
  report["steps"] = outcome.steps;
  report["time"] = outcome.time;
  report["timed_steps"] = outcome.timed_steps;
  report["seconds_per_step"] = ranks.max(outcome.seconds_per_step);
  report["compile_seconds"] = ranks.max(facts.compile_seconds);
  report["launches_per_step"] = ranks.max(outcome.launches_per_step);
  report["messages_per_step"] = most(facts.messages_per_step);
  report["field_bytes"] = most(facts.field_bytes);
  report["peak_rss_bytes"] = most(peak_resident_bytes());
  return report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace selvage
