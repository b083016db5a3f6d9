#include "cli/scaling/run_report.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <selvage/errors.hpp>

#include "core/input/xml_reader.hpp"

namespace selvage::scaling {
namespace {

double figure_of(const nlohmann::json& object, const std::string& name, double least, double most) {
  const auto found = object.find(name);
  if (found == object.end() || !found->is_number() || *found < least || *found > most) {
    throw std::runtime_error(fmt::format("'{}' is missing or out of range", name));
  }
  return *found;
}

Int3 triple_of(const std::array<int, 3>& values) { return {values[0], values[1], values[2]}; }

ReportedLevel level_from(const nlohmann::json& json) {
  ReportedLevel level{triple_of(json.at("extent")), {}};
  for (const nlohmann::json& corners : json.at("boxes")) {
    const Box box{triple_of(corners.at(0)), triple_of(corners.at(1))};
    if (box.empty() || !Box{{}, level.extent}.contains(box))
      throw std::runtime_error("a box of 'refined_levels' is out of range");
    level.boxes.push_back(box);
  }
  return level;
}

RunReport report_from(const nlohmann::json& json) {
  constexpr double most_seconds = 1e9;
  const auto count = [&](const std::string& name, double least, double most) {
    return static_cast<int>(figure_of(json, name, least, most));
  };
  const auto large_count = [&](const std::string& name, double least) {
    return static_cast<std::int64_t>(figure_of(json, name, least, 0x1p62));
  };
  RunReport report;
  report.ranks = count("ranks", 1, most_ranks);
  report.threads = count("threads", 1, most_threads_a_rank);
  report.devices = count("devices", 0, most_gpus_a_rank);
  report.cells = large_count("cells", 1);
  report.patches = large_count("patches", 1);
  report.updates = figure_of(json, "updates_per_step", 0, 0x1p62);
  for (const nlohmann::json& level : json.value("refined_levels", nlohmann::json::array()))
    report.levels.push_back(level_from(level));
  report.steps = large_count("steps", 0);
  report.was_signalled = json.value("stopped_by", std::string()).starts_with("SIG");
  report.timed_steps = large_count("timed_steps", 0);
  report.seconds_per_step = figure_of(json, "seconds_per_step", 0, most_seconds);
  report.output_seconds_per_step =
      figure_of(json, "output_stall_seconds_per_step", 0, most_seconds);
  report.component = json.at("component");

  // OpenMP's team is timed as one worker.
  const bool has_team = json.at("backend").get<std::string>().ends_with("OpenMP");
  const auto seconds_of = [&](const nlohmann::json& row) {
    const double on_cores = figure_of(row, "cores", 0, most_seconds);
    if (report.devices == 0) return on_cores * (has_team ? report.threads : 1);
    // What only the cores can do holds up all of their rank's devices.
    return figure_of(row, "devices", 0, most_seconds) + on_cores / report.threads * report.devices;
  };
  for (const auto& [name, row] : json.at("task_seconds").items()) {
    report.task_seconds[name] = seconds_of(row);
  }
  report.ghost_seconds = seconds_of(json.at("ghost_seconds"));
  const nlohmann::json passes = json.value("passes_per_step", nlohmann::json::object());
  for (const auto& loop : passes.items()) {
    report.passes[loop.key()] = figure_of(passes, loop.key(), 1, 0x1p62);
  }
  return report;
}

}  // namespace

RunReport read_run_report(const std::filesystem::path& file) {
  const std::optional<std::string> text = read_file(file);
  if (!text) throw InputError(fmt::format("cannot read the report {}.", file.string()));
  RunReport report;
  try {
    const auto json = nlohmann::json::parse(*text, nullptr, false);
    if (!json.is_object()) throw std::runtime_error("it is not a JSON object");
    report = report_from(json);
  } catch (const std::exception& error) {
    throw InputError(
        fmt::format("{} is not the --report of a run: {}.", file.string(), error.what()));
  }
  if (report.timed_steps == 0 || report.seconds_per_step == 0) {
    throw InputError("the run took no step, so it measured nothing. Let it run for longer.");
  }
  return report;
}

}  // namespace selvage::scaling
