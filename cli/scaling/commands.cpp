#include "cli/scaling/commands.hpp"

#include <CLI/CLI.hpp>

#include "cli/scaling/prediction.hpp"
#include "cli/scaling/study.hpp"
#include "core/util/text.hpp"

namespace selvage::scaling {
namespace {

using Units = std::vector<std::pair<std::string, double>>;

void add_source(CLI::App& command, Source& source) {
  command.add_option("input", source.file, "The input file")->type_name("FILE")->required();
  command.add_option("--set", source.overrides, "Override an input value, as in Time/maxTime=2")
      ->type_name("PATH=VALUE")
      ->allow_extra_args(false);
}

/// CLI11 would take 010 for 8, and drop an empty item.
int count_in(const std::string& option, std::string_view text, int least, int most) {
  const std::int64_t count = parse_integer(text).value_or(-1);
  if (count >= least && count <= most) return static_cast<int>(count);
  throw CLI::ValidationError(option, "'" + abridged(text) + "' is not a whole number from " +
                                         std::to_string(least) + " to " + std::to_string(most));
}

template <class Count>
CLI::Option* add_count(CLI::App& command, const std::string& name, Count& count, int least,
                       int most, const std::string& help) {
  const auto take = [=, &count](const std::string& text) {
    count = count_in(name, text, least, most);
  };
  return command.add_option_function<std::string>(name, take, help)->type_name("N");
}

CLI::Option* add_counts(CLI::App& command, const std::string& name, std::vector<int>& counts,
                        int most, const std::string& help) {
  const auto take = [=, &counts](const std::string& text) {
    const auto items = split_list(text).value_or(std::vector<std::string_view>());
    if (items.empty()) throw CLI::ValidationError(name, "give a list such as 1,2,4");
    counts.clear();
    for (const std::string_view item : items) counts.push_back(count_in(name, item, 1, most));
  };
  return command.add_option_function<std::string>(name, take, help)->type_name("N,...");
}

/// The unit is required: a bare 2 could be meant as any of them.
CLI::Option* add_quantity(CLI::App& command, const std::string& name, std::optional<double>& value,
                          const Units& units, std::pair<double, double> range,
                          const std::string& help, const std::string& advice) {
  const auto take = [=, &value](const std::string& text) {
    for (const auto& [unit, size] : units) {
      if (!text.ends_with(unit)) continue;
      const std::string number = squeeze_blanks(text.substr(0, text.size() - unit.size()));
      const double quantity = parse_real(number).value_or(-1) * size;
      if (quantity < range.first || quantity > range.second) continue;
      value = quantity;
      return;
    }
    throw CLI::ValidationError(name, advice);
  };
  return command.add_option_function<std::string>(name, take, help);
}

Tool add_scale(CLI::App& app) {
  const auto options = std::make_shared<StudyOptions>();
  CLI::App& command = *app.add_subcommand("scale", "Measure how an input scales, run by run");
  add_source(command, options->source);
  add_counts(command, "--ranks", options->ranks, most_ranks, "Such as 1,2,4")->required();
  add_counts(command, "--threads", options->threads, most_threads_a_rank,
             "Workers per rank, each tried on all the ranks (default: 1)");
  command.add_flag("--weak", options->is_weak, "Grow the grid with the ranks");
  command
      .add_option("--launcher", options->launcher,
                  "mpirun (the default), srun, or a command with {ranks} and {threads} in it")
      ->type_name("COMMAND");
  add_count(command, "--repeat", options->repeats, 1, 1000, "Take the median of so many runs");
  command
      .add_option("-o,--output", options->prefix,
                  "Write PREFIX.csv and PREFIX.png (default: scaling.NNN, with a new number)")
      ->type_name("PREFIX");
  command.add_option("options", options->run_options, "After --, further options for each run");
  return {&command, [options](const auto& /*components*/) { return run_study(*options); }};
}

Tool add_plan(CLI::App& app, const std::vector<DevicePolicy>& policies) {
  const auto options = std::make_shared<PlanOptions>();
  CLI::App& command =
      *app.add_subcommand("plan", "Count and predict a run on many ranks, without making it");
  add_source(command, options->source);
  add_count(command, "--ranks", options->ranks, 1, most_ranks, "How many ranks")->required();
  add_count(command, "--threads", options->threads, 1, most_threads_a_rank,
            "Workers per rank (default: 1)");
  add_count(command, "--gpus", options->gpus, 0, most_gpus_a_rank,
            "GPUs per rank (default: as in --rates, or 1 if the build has any)");
  add_quantity(command, "--latency", options->latency,
               {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}}, {0, 100},
               "Of a message (default: 2us)", "give from 0s to 100s, in ns, us, ms or s, as in 2us")
      ->type_name("TIME");
  add_quantity(command, "--bandwidth", options->bandwidth,
               {{"MB/s", 1e6}, {"GB/s", 1e9}, {"TB/s", 1e12}, {"Gbit/s", 1e9 / 8}}, {1e3, 1e18},
               "Of a rank, each way (default: 10GB/s)",
               "give at least 0.001MB/s, in MB/s, GB/s, TB/s or Gbit/s, as in 10GB/s")
      ->type_name("RATE");
  command
      .add_option("--rates", options->rates,
                  "Take the kernels' rates from a run's --report (default: from a brief trial)")
      ->type_name("FILE");
  command.add_option("--report", options->report, "Write the figures as JSON")->type_name("FILE");
  return {&command, [options, policies](const auto& components) {
            run_plan(*options, {components, policies});
            return 0;
          }};
}

}  // namespace
}  // namespace selvage::scaling

namespace selvage {

std::vector<Tool> add_scaling_tools(CLI::App& app, const std::vector<DevicePolicy>& policies) {
  return {scaling::add_scale(app), scaling::add_plan(app, policies)};
}

}  // namespace selvage
