#include "simulation/driver/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <set>

#include "core/util/printable.hpp"
#include "core/util/text.hpp"
#include "simulation/setup/console.hpp"
#include "taskgraph/locality/fusible_tasks.hpp"

namespace selvage {
namespace {

constexpr int most_ranks_listed = 8;  // Their lines are sorted as text.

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

/// All ranks call it together.
std::string describe_grid(const RunFacts& facts, const Communicator& ranks) {
  const Level& level = facts.problem.level();
  double cells = 0;
  for (const int block : facts.layout.owned_by(ranks.rank()))
    cells += static_cast<double>(facts.layout[block].cells.volume());
  const double imbalance =
      ranks.max(cells) * ranks.size() / static_cast<double>(level.cells().volume());
  const std::int64_t idle = std::llround(ranks.sum(cells == 0 ? 1 : 0));
  return fmt::format("grid: {}, {}, {}; imbalance {:.3f}{}",
                     count_of(level.cells().volume(), "cell"),
                     count_of(level.patch_count(), "patch"),
                     count_of(facts.layout.totals().blocks.front(), "block"), imbalance,
                     idle == 0 ? "" : fmt::format(", {} without a patch", count_of(idle, "rank")));
}

std::string describe_devices(const RunFacts& facts) {
  if (facts.device_set.devices() == 0) return "no GPU";
  if (facts.devices.empty()) return count_of(facts.device_set.devices(), "device");
  return fmt::to_string(fmt::join(facts.devices, ", "));
}

std::string describe_rank(const RunFacts& facts, int rank) {
  std::string line = fmt::format(
      "{} on CPUs {} of {}, {}, {} of fields", count_of(facts.threads, "thread"), facts.cpu_mask,
      host_name(), describe_devices(facts), format_bytes(static_cast<double>(facts.field_bytes)));
  const CellCounts counts = cell_counts_of(facts.layout, rank);
  if (facts.device_set.devices() > 0 && counts.host_cells > 0) {
    line += fmt::format("; {:.3g}% of its cells on the cores", 100 * counts.host_share());
  }
  if (counts.streamed_cells > 0) {
    line += fmt::format("; {:.3g}% of its cells streamed", 100 * counts.streamed_share());
  }
  return line;
}

/// What the component says that it will allocate on this rank.
std::string describe_needs(const RunFacts& facts, const Communicator& ranks) {
  double total = 0;
  std::vector<std::string> parts;
  for (const MemoryNeed& need :
       facts.problem.component().memory_needs(ranks.rank(), ranks.size())) {
    total += need.bytes;
    if (need.bytes == 0) continue;
    const bool is_on_gpus = need.prefers_gpus && !facts.device_set.gpus.empty();
    parts.push_back(fmt::format("{} for {}{}", format_bytes(need.bytes), printable(need.what),
                                is_on_gpus ? " (on the GPU, as far as it fits)" : ""));
  }
  if (parts.empty()) return "";
  return fmt::format("memory foreseen on rank {}: {}, with {}", ranks.rank(), format_bytes(total),
                     fmt::join(parts, ", "));
}

/// By the name of the node, since MPI may not know which ranks share one. One rank gets each.
std::map<std::string, std::vector<std::string>> gpus_by_node(const RunFacts& facts,
                                                             const Communicator& ranks) {
  const Communicator alike = ranks.split(
      static_cast<int>(std::hash<std::string>{}(host_name()) % std::numeric_limits<int>::max()));
  std::map<std::string, std::vector<std::string>> nodes;
  for (const std::string& each : alike.gather_all(host_name() + ' ' + facts.device_set.addresses)) {
    const std::size_t blank = each.find(' ');
    if (alike.is_root()) nodes[each.substr(0, blank)].push_back(each.substr(blank + 1));
  }
  return nodes;
}

/// Whole in the first group.
std::vector<GridBox> cover_of_level(const Layout& layout, int level, const RankGroups& groups) {
  if (!layout.has_shared_cover()) return layout.cover()[level];
  std::vector<GridBox> boxes;
  for (const auto& [group, its] : groups.exchange<GridBox>({{0, layout.cover()[level]}}))
    boxes.insert(boxes.end(), its.begin(), its.end());
  return boxes;
}

nlohmann::ordered_json refined_levels_of(const Layout& layout, const RankGroups& groups) {
  auto levels = nlohmann::ordered_json::array();
  for (int level = 1; level < std::ssize(layout.cover()); ++level) {
    const Box& domain = layout.level(level).grid().cells;
    auto boxes = nlohmann::ordered_json::array();
    for (const GridBox& box : cover_of_level(layout, level, groups)) {
      const Box cells = box.cells.shifted(-domain.lo);
      boxes.push_back({std::to_array(cells.lo.values), std::to_array(cells.hi.values)});
    }
    levels.push_back({{"extent", std::to_array(domain.extent().values)}, {"boxes", boxes}});
  }
  return levels;
}

void add_usage(const Usage& usage, nlohmann::ordered_json& report) {
  const auto seconds_of = [](const Usage::Row& row) {
    return nlohmann::ordered_json{{"cores", row.on_cores}, {"devices", row.on_devices}};
  };
  const auto or_null = [](std::optional<double> share) {
    return share ? nlohmann::ordered_json(*share) : nlohmann::ordered_json();
  };
  report["task_seconds"] = nlohmann::ordered_json::object();
  for (const Usage::Row& task : usage.tasks) report["task_seconds"][task.name] = seconds_of(task);
  report["ghost_seconds"] = seconds_of(usage.ghosts);
  report["cores_waiting"] = or_null(usage.cores_waiting);
  report["devices_waiting"] = or_null(usage.devices_waiting);
  report["overlap"] = or_null(usage.overlap);
  report["imbalance"] = usage.imbalance;
  report["tiles_per_step"] = usage.traffic.tiles;
  report["tile_transfers_per_step"] = usage.traffic.transfers;
  report["tile_bytes_per_step"] = usage.traffic.bytes;
  report["unavoidable_tile_bytes_per_step"] = usage.traffic.unavoidable_bytes;
  if (!usage.forecast) return;
  report["model_computing_seconds"] = usage.forecast->computing;
  report["model_transfer_seconds"] = usage.forecast->transferring;
}

void add_fusion(const Program& program, nlohmann::ordered_json& report) {
  report["unfused_chains"] = program.unfused_chains;
  nlohmann::ordered_json& groups = report["fusible_tasks"] = nlohmann::ordered_json::array();
  for (const auto& [names, bytes, saved_bytes] : find_fusible_tasks(program))
    groups.push_back({{"tasks", names}, {"bytes", bytes}, {"saved_bytes", saved_bytes}});
}

void add_flows(const FlowTally& tally, const Communicator& ranks, nlohmann::ordered_json& report) {
  const auto total = [&](std::int64_t own) {
    return std::llround(ranks.sum(static_cast<double>(own)));
  };
  report["inserted_tasks"] = total(tally.tasks);
  report["inserted_device_tasks"] = total(tally.device_tasks);
  report["flow_messages"] = total(tally.messages);
  report["flow_fetched_bytes"] = total(tally.fetched_bytes);
  report["flow_stored_bytes"] = total(tally.stored_bytes);
}

void add_balancing(const Balancer::Tally& tally, nlohmann::ordered_json& report) {
  report["rebalances"] = tally.moves;
  report["migrated_patches"] = tally.moved_patches;
  report["rebalance_seconds"] = tally.seconds;
  nlohmann::ordered_json& checks = report["load_checks"] = nlohmann::ordered_json::array();
  for (const auto& [step, imbalance, moved_patches] : tally.checks) {
    checks.push_back(
        {{"step", step}, {"imbalance", imbalance}, {"migrated_patches", moved_patches}});
  }
}

std::string describe_balancing(const Balancer::Tally& tally) {
  if (tally.moves == 0) return "balancing: no patch has moved";
  return fmt::format("balancing: {} of {} in all, which took {}", count_of(tally.moves, "move"),
                     count_of(tally.moved_patches, "patch"), format_duration(tally.seconds));
}

std::string describe_refinement(const RefinementRules& rules) {
  std::vector<std::string> ratios;
  ratios.reserve(rules.finer.size());
  for (const auto& level : rules.finer) ratios.push_back(to_string(level.ratio));
  return fmt::format("refinement: {}{} levels, by {}, {}", rules.regridder ? "up to " : "",
                     rules.levels(), fmt::join(ratios, " and "),
                     rules.lock_step ? "in lock step" : "with subcycling");
}

std::string describe_levels(const RunFacts& facts, const Outcome& outcome) {
  std::string line = fmt::format("levels: {} cells", fmt::join(cells_by_level(facts.layout), ", "));
  if (!facts.problem.refinement().regridder) return line;
  const double share =
      outcome.seconds_per_step > 0 ? outcome.regrid_seconds_per_step / outcome.seconds_per_step : 0;
  return line + " after " + describe(outcome.regridding, share);
}

/// All ranks call it together.
std::string describe_particles(const Outcome& outcome, double seconds, const Communicator& ranks) {
  const double particles = ranks.sum(static_cast<double>(outcome.particles));
  const double relocation = ranks.max(outcome.relocation_seconds_per_step);
  std::string line = fmt::format("particles: {:.0f}", particles);
  if (outcome.particles_outside > 0)
    line += fmt::format(", and {} have left the domain", outcome.particles_outside);
  if (outcome.particles_discarded > 0)
    line += fmt::format(", and {} have failed and been dropped", outcome.particles_discarded);
  if (seconds == 0) return line;
  return fmt::format("{}; {:.3g} particle-steps a second; relocation takes {} a step", line,
                     particles / seconds, format_duration(relocation));
}

}  // namespace

void print_opening(const RunFacts& facts, const Communicator& ranks) {
  std::set<std::string> lines;
  if (ranks.rank() < most_ranks_listed)
    lines = {fmt::format("rank {}: {}", ranks.rank(), describe_rank(facts, ranks.rank()))};
  lines = ranks.unite(std::move(lines));
  double own_gpus = 0;
  std::set<std::string> warnings;
  for (const auto& [node, addresses] : gpus_by_node(facts, ranks)) {
    own_gpus += static_cast<double>(users_by_gpu(addresses).size());
    warnings.insert(sharing_warning(addresses, facts.device_set.gpus_on_node));
  }
  warnings = ranks.unite(std::move(warnings));
  const std::int64_t gpus = std::llround(ranks.sum(own_gpus));
  const auto emulated = static_cast<std::int64_t>(ranks.sum(facts.device_set.emulated));
  const std::string grid = describe_grid(facts, ranks);
  if (!ranks.is_root()) return;

  say(fmt::format(
      "Selvage {} with {}: {} on {}, {}", SELVAGE_VERSION, Backend::name(),
      facts.problem.component_name(), count_of(ranks.size(), "rank"),
      emulated > 0 ? count_of(emulated, "emulated device") : count_of(gpus, "GPU device")));
  for (const std::string& line : lines) say(line);
  if (ranks.size() > most_ranks_listed) {
    say(fmt::format("and {} more", count_of(ranks.size() - most_ranks_listed, "rank")));
  }
  if (const std::string needs = describe_needs(facts, ranks); !needs.empty()) say(needs);
  if (facts.device_set.devices() > 1) say("device policy: " + facts.policy);
  if (facts.device_set.devices() > 0 && ranks.size() > 1) {
    say(facts.device_set.gpu_aware_mpi ? "halos: sent from device memory, by a GPU-aware MPI"
                                       : "halos: staged through pinned host memory");
  }
  if (!facts.problem.is_gridless()) say(grid);
  if (facts.problem.program().is_refined()) say(describe_refinement(facts.problem.refinement()));
  for (const auto& [chain, obstacle] : facts.problem.program().unfused_chains)
    say(printable(fmt::format("chain '{}' runs as separate tasks: {}", chain, obstacle)));
  for (const std::string& warning : warnings) {
    if (!warning.empty()) warn(warning);
  }
}

void print_closing(const RunFacts& facts, const Outcome& outcome, const Usage& usage,
                   const std::string& written, const Communicator& ranks) {
  const double seconds = ranks.max(outcome.seconds_per_step);
  const double memory = ranks.max(peak_resident_bytes());
  const double on_device = ranks.max(static_cast<double>(outcome.peak_device_bytes));
  const std::string particles = describe_particles(outcome, seconds, ranks);
  if (!ranks.is_root()) return;
  say(fmt::format("{}: {} to time {:g}",
                  outcome.stopped_by.empty() ? "done" : "stopped by " + outcome.stopped_by,
                  count_of(outcome.steps, "step"), outcome.time));
  if (outcome.end_reason) say("reason: " + printable(squeeze_blanks(*outcome.end_reason)));
  for (const std::string& line : outcome.reports) say(printable(line));
  for (const auto& [reason, count] : outcome.rejections) {
    say(fmt::format("{}: {}", count_of(count, "rejected step"), printable(squeeze_blanks(reason))));
  }
  if (seconds > 0) {
    const std::string rate = fmt::format(", {:.3g} {} a second", outcome.updates_per_step / seconds,
                                         facts.problem.program().speed_unit);
    say(fmt::format("speed: {} a step{}; peak memory {} a rank{}", format_duration(seconds),
                    facts.problem.is_gridless() ? "" : rate, format_bytes(memory),
                    on_device > 0 ? ", " + format_bytes(on_device) + " a device" : ""));
    for (const std::string& line : describe(usage)) say(line);
    for (const auto& [loop, passes] : outcome.passes_per_step) {
      say(fmt::format("loop '{}': {:.4g} {} a step", loop, passes,
                      passes == 1 ? "pass" : "passes"));
    }
  }
  if (!facts.problem.program().particles.empty()) say(particles);
  if (facts.problem.program().is_refined()) say(describe_levels(facts, outcome));
  if (outcome.balancing) say(describe_balancing(*outcome.balancing));
  say("output: " + written);
}

std::string make_report(const RunFacts& facts, const Outcome& outcome, const Usage& usage,
                        const Communicator& ranks, const RankGroups& groups) {
  const auto most = [&](auto count) {
    return static_cast<std::int64_t>(ranks.max(static_cast<double>(count)));
  };
  nlohmann::ordered_json report;
  report["component"] = facts.problem.component_name();
  report["backend"] = Backend::name();
  report["device"] = facts.devices.empty() ? "" : facts.devices.front();
  report["devices"] = most(facts.device_set.devices());
  report["device_policy"] = facts.policy;
  report["ranks"] = ranks.size();
  report["threads"] = most(facts.threads);
  report["cells"] = facts.problem.level().cells().volume();
  report["patches"] = facts.problem.level().patch_count();
  report["blocks"] = facts.layout.totals().blocks.front();
  report["cells_by_level"] = cells_by_level(facts.layout);
  report["refined_levels"] = refined_levels_of(facts.layout, groups);
  report["updates_per_step"] = outcome.updates_per_step;
  report["regrids"] = outcome.regridding.regrids;
  report["regrid_seconds_per_step"] = ranks.max(outcome.regrid_seconds_per_step);
  report["particles"] = std::llround(ranks.sum(static_cast<double>(outcome.particles)));
  report["particles_outside"] = outcome.particles_outside;
  report["particles_discarded"] = outcome.particles_discarded;
  report["relocation_seconds_per_step"] = ranks.max(outcome.relocation_seconds_per_step);
  report["steps"] = outcome.steps;
  report["time"] = outcome.time;
  report["stopped_by"] = outcome.stopped_by;
  report["end_reason"] = outcome.end_reason.value_or("");
  report["reports"] = outcome.reports;
  report["rejected_steps"] = outcome.rejections;
  report["timed_steps"] = outcome.timed_steps;
  report["seconds_per_step"] = ranks.max(outcome.seconds_per_step);
  report["compile_seconds"] = ranks.max(facts.compile_seconds);
  report["launches_per_step"] = ranks.max(outcome.launches_per_step);
  report["messages_per_step"] = ranks.max(facts.messages_per_step);
  report["passes_per_step"] = outcome.passes_per_step;
  report["fused_steps"] = most(facts.fused_steps);
  report["paired_steps"] = facts.paired_steps;
  report["replays_per_step"] = ranks.max(outcome.replays_per_step);
  report["copied_bytes_per_step"] = ranks.max(outcome.copied_bytes_per_step);
  const CellCounts counts = cell_counts_of(facts.layout, ranks.rank());
  report["host_share"] = ranks.max(counts.host_share());
  report["streamed_share"] = ranks.max(counts.streamed_share());
  report["field_bytes"] = most(facts.field_bytes);
  report["peak_rss_bytes"] = most(peak_resident_bytes());
  report["peak_device_bytes"] = most(outcome.peak_device_bytes);
  report["output_bytes"] = std::llround(ranks.sum(static_cast<double>(outcome.written.bytes)));
  report["output_seconds"] = ranks.max(outcome.written.seconds);
  report["output_stall_seconds_per_step"] = ranks.max(outcome.output_seconds_per_step);
  add_usage(usage, report);
  add_fusion(facts.problem.program(), report);
  add_flows(outcome.flows, ranks, report);
  add_balancing(outcome.balancing.value_or(Balancer::Tally{}), report);
  return report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace selvage
