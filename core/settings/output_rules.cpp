#include "core/settings/output_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/input/refusal.hpp"
#include "core/settings/sampling_rules.hpp"
#include "core/util/text.hpp"

namespace selvage {
namespace {

/// Whether an index set such as "0,2" or "1-3" holds `index`. -1 is the last of `count`.
bool holds_index(const Input& set, int index, int count) {
  const auto text = set.value<std::string>();
  if (text == "all") return true;
  bool found = false;
  for (const std::string_view item : split_list(text).value_or(std::vector<std::string_view>{""})) {
    const std::size_t dash = item.find('-', 1);
    const auto first = parse_integer(item.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : parse_integer(item.substr(dash + 1));
    if (!first || !last) {
      refuse_value(set, fmt::format("'{}' is not a set of indices", text),
                   "Write, for example, 0,2 or 0-3");
    }
    const auto resolved = [&](std::int64_t number) { return number < 0 ? number + count : number; };
    found = found || index == resolved(*first) ||
            (resolved(*first) < index && index <= resolved(*last));
  }
  return found;
}

std::vector<OutputRules::Saved> read_saved(const Input& archiver) {
  std::vector<OutputRules::Saved> saved;
  for (const Input& save : archiver.children("save")) {
    saved.push_back({save.get<std::string>("@label"), save});
    // Their form is checked whatever the component and the grid are.
    saved.back().takes(0, 1);
    saved.back().takes_level(0, 1);
  }
  return saved;
}

Recurrence read_outputs(const Input& archiver, bool initial_step) {
  const bool by_time = archiver.find_child("outputInterval").has_value();
  if (by_time && archiver.find_child("outputTimestepInterval")) {
    refuse_element(archiver.child("outputTimestepInterval"),
                   "both <outputInterval> and <outputTimestepInterval> are given",
                   "Remove one of them");
  }
  if (by_time) return {{archiver.non_negative<double>("outputInterval"), 0}};
  return {{}, archiver.non_negative<std::int64_t>("outputTimestepInterval"), initial_step ? 0 : 1};
}

/// In seconds, from the attribute or from its form in hours.
std::optional<double> read_wall_time(const Input& checkpoint, const std::string& name) {
  const std::optional<Input> in_hours = checkpoint.find_child(name + "Hours");
  if (!checkpoint.find_child(name)) {
    if (!in_hours) return std::nullopt;
    return 3600 * checkpoint.non_negative<double>(name + "Hours");
  }
  if (in_hours) {
    refuse_element(*in_hours, fmt::format("both {0} and {0}Hours are given", name.substr(1)),
                   "Remove one of them");
  }
  return checkpoint.non_negative<double>(name);
}

void read_checkpoints(const Input& checkpoint, OutputRules& rules) {
  const auto interval = checkpoint.non_negative<double>("@interval", 0);
  // Some of Uintah's inputs give a time here, such as 0.001, which it reads as 0 steps.
  const auto given_steps = checkpoint.non_negative<double>("@timestepInterval", 0);
  const bool is_fraction = given_steps > 0 && given_steps < 1;
  if (is_fraction) checkpoint.ignore("@timestepInterval", "it is less than one step");
  const int steps = is_fraction ? 0 : checkpoint.non_negative<int>("@timestepInterval", 0);
  rules.checkpoints = {{interval, interval}, steps, std::int64_t{steps} + 1};
  const std::optional<double> given_interval = read_wall_time(checkpoint, "@walltimeInterval");
  const double wall_interval = given_interval.value_or(0);
  rules.automatic_checkpoints = !given_interval;
  const std::optional<double> wall_start = read_wall_time(checkpoint, "@walltimeStart");
  if (wall_interval > 0) {
    rules.wall_checkpoints = {wall_interval, wall_start.value_or(wall_interval)};
  } else if (wall_start) {
    checkpoint.notice("walltimeStart has no effect without a walltimeInterval");
  }
  rules.last_checkpoint = checkpoint.get("@lastTimestep", false);
  rules.kept_checkpoints = checkpoint.non_negative<int>("@cycle", rules.kept_checkpoints);
}

}  // namespace

bool OutputRules::Saved::takes_level(int level, int levels) const {
  const std::optional<Input> set = element.find_child("@levels");
  return !set || holds_index(*set, level, levels);
}

bool OutputRules::Saved::takes(int material, int materials) const {
  const std::optional<Input> set = element.find_child("@material");
  return !set || holds_index(*set, material, materials);
}

Recurrence::Phase Recurrence::Phase::after(double time) const {
  if (!due(time)) return *this;
  return {interval, (std::floor(time / interval) + 1) * interval};
}

double automatic_checkpoint_interval(double elapsed, double cost, bool urgent) {
  constexpr double run_over_checkpoints = 50;
  const double by_age = urgent ? 5 : std::clamp(elapsed / 10, 30.0, 1800.0);
  return std::max(by_age, run_over_checkpoints * cost);
}

std::filesystem::path read_filebase(const Input& archiver) {
  std::filesystem::path filebase = archiver.get<std::string>("filebase");
  if (!filebase.has_filename() || filebase.filename() == "." || filebase.filename() == "..") {
    refuse_value(archiver.child("filebase"), "<filebase> ends in no name",
                 "Use one such as run.uda");
  }
  return filebase;
}

OutputRules read_output_rules(const Input& archiver) {
  OutputRules rules;
  rules.filebase = read_filebase(archiver);
  rules.saved = read_saved(archiver);
  rules.initial_step = archiver.flag("outputInitTimestep");
  rules.last_step = archiver.flag("outputLastTimestep");
  rules.single_precision = archiver.flag("outputDoubleAsFloat");
  rules.outputs = read_outputs(archiver, rules.initial_step);
  const bool has_probes = !probe_elements(archiver).empty();
  if (rules.outputs.enabled() && rules.saved.empty() && !has_probes) {
    archiver.child(rules.outputs.step_interval > 0 ? "outputTimestepInterval" : "outputInterval")
        .fail("output is on but nothing is saved",
              "Add <save label=\"...\"/>, or set the output interval to 0");
  }

  for (const std::string_view extra :
       {"outputInitTimestep", "outputLastTimestep", "outputDoubleAsFloat"}) {
    if (has_probes && extra == "outputInitTimestep") continue;
    if (!rules.outputs.enabled() && archiver.flag(extra))
      archiver.ignore(extra, "an output interval of 0 turns all output off");
  }

  rules.step_column = archiver.get("timeStep", false);
  rules.time_column = archiver.get("simTime", true);
  rules.line_interval = archiver.get<std::int64_t>("frequency", 1);
  rules.line_phase = archiver.non_negative<std::int64_t>("onTimeStep", 0);
  if (rules.line_interval <= rules.line_phase) {
    archiver.child(rules.line_phase > 0 ? "onTimeStep" : "frequency")
        .fail("<frequency> is not above <onTimeStep>, which is 0 by default",
              "Lines are written when step mod frequency = onTimeStep");
  }

  if (const std::optional<Input> checkpoint = archiver.find_child("checkpoint")) {
    read_checkpoints(*checkpoint, rules);
  }
  const std::string compression = archiver.choice("compression", {"gzip", "blosc", "none"}, "none");
  if (compression != "none")
    rules.compression = compression == "gzip" ? FileCompression::gzip : FileCompression::blosc;
  return rules;
}

}  // namespace selvage
