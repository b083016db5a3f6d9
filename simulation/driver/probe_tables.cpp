#include "simulation/driver/probe_tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "simulation/io/files.hpp"
#include "simulation/io/table_file.hpp"

namespace selvage {

ProbeTables::ProbeTables(std::filesystem::path folder, const Problem& problem, bool is_root)
    : folder_(std::move(folder)),
      rules_(problem.output()),
      probes_(problem.added_tasks().probes()),
      is_root_(is_root) {}

void ProbeTables::write_positions(const ProbeRule& rule) {
  const std::filesystem::path path = folder_ / (rule.name + "_points.csv");
  if (rule.positions.size() == 1 || !paths_.insert(path).second) return;
  std::string text = "x,y,z\n";
  for (const Vec3& at : rule.positions) text += fmt::format("{},{},{}\n", at[0], at[1], at[2]);
  replace_text(path, text);
}

void ProbeTables::add(Runtime& runtime, std::int64_t step, double before, double time,
                      bool is_due) {
  if (probes_.empty()) return;
  runtime_ = &runtime;
  noted_.push_back({step, before, time, is_due});
  if (std::ssize(noted_) >= interval_) flush();
}

bool ProbeTables::has_line(const Probe& probe, const NotedStep& noted) const {
  const std::optional<SamplingWindow>& window = probe.rule().window;
  return (!window || window->takes(noted.before, noted.time)) && probe.samples(noted.step) &&
         (noted.step > 0 || rules_.initial_step) &&
         (noted.is_due || probe.rule().period.has_value());
}

void ProbeTables::flush() {
  constexpr double seconds_between_flushes = 1;
  if (noted_.empty()) return;
  runtime_->wait(noted_.back().step);
  const double pace = since_flush_.seconds() / static_cast<double>(noted_.size());
  const double steps =
      std::min(seconds_between_flushes / pace, 2.0 * static_cast<double>(interval_));
  std::vector<std::int64_t> agreed{-std::llround(steps), runtime_->fused_steps()};
  for (const auto& probe : probes_) {
    for (const NotedStep& noted : noted_) {
      if (!has_line(*probe, noted)) continue;
      const Probe::Record record = probe->take(noted.step);
      agreed.insert(agreed.end(), record.begin(), record.end());
    }
    probe->forget(noted_.back().step);
  }
  runtime_->agree_on_max(agreed);
  if (is_root_) write_lines(std::span(agreed).subspan(2));
  noted_.clear();
  choose_interval(-agreed[0], agreed[1]);
  since_flush_ = {};
}

void ProbeTables::write_lines(std::span<const std::int64_t> records) {
  for (const auto& probe : probes_) {
    std::string lines;
    for (const NotedStep& noted : noted_) {
      if (!has_line(*probe, noted)) continue;
      lines += table_line(rules_, noted.step, noted.time, probe->interpolate(records, noted.time));
      records = records.subspan(probe->record_size());
    }
    if (lines.empty()) continue;
    write_positions(probe->rule());
    std::ofstream table;  // There may be more probes than a process can have open files.
    append_to_table(table, *paths_.insert(folder_ / (probe->rule().name + ".dat")).first, lines);
  }
}

void ProbeTables::choose_interval(std::int64_t by_wall_time, std::int64_t fused_steps) {
  constexpr std::int64_t most_held_values = 1 << 22;
  constexpr std::int64_t least_fused_groups = 8;
  std::int64_t values_per_step = 16;  // for the step itself
  for (const auto& probe : probes_)
    values_per_step += probe->record_size() / probe->rule().period.value_or(1);
  const std::int64_t least = fused_steps > 1 ? least_fused_groups * fused_steps : 1;
  interval_ = std::min(std::max(by_wall_time, least), most_held_values / values_per_step);
  interval_ = std::max<std::int64_t>(interval_ / fused_steps, 1) * fused_steps;
}

}  // namespace selvage
