#include "cli/scaling/study.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/options/command_line.hpp"
#include "cli/scaling/launcher.hpp"
#include "cli/scaling/study_results.hpp"
#include "simulation/io/files.hpp"
#include "simulation/setup/console.hpp"

namespace selvage::scaling {
namespace {

namespace fs = std::filesystem;

struct Case {
  int ranks;
  int threads;
  Source source;
  std::vector<RunReport> reports = {};
};

struct Setback {
  int status;
  std::string cause;
};

void check_run_options(const Words& words) {
  std::vector<const char*> arguments{"selvage", "input.ups"};
  for (const std::string& word : words) arguments.push_back(word.c_str());
  const Command command = parse_command_line(static_cast<int>(arguments.size()), arguments.data());
  const auto* run = std::get_if<RunOptions>(&command);
  if (run == nullptr) {
    const auto* reply = std::get_if<Reply>(&command);
    throw InputError(fmt::format("a run cannot take '{}'{}", fmt::join(words, " "),
                                 reply != nullptr && reply->is_error ? ": " + reply->text : "."));
  }
  const auto refuse_if = [](bool is_given, std::string_view option, std::string_view why) {
    if (is_given) throw InputError(fmt::format("{} cannot follow --: {}.", option, why));
  };
  refuse_if(run->threads.has_value(), "--threads", "put it before");
  refuse_if(!run->overrides.empty(), "--set", "put it before");
  refuse_if(!run->report.empty(), "--report", "the study reads each run's report itself");
  refuse_if(!run->trace.empty(), "--trace", "each run would overwrite the file");
  refuse_if(run->check_only, "--check", "it measures nothing");
}

/// In ascending order. A fault of any one's grid shows now, and not hours into the study.
std::vector<Case> list_cases(StudyOptions& options) {
  for (std::vector<int>* counts : {&options.ranks, &options.threads}) {
    std::sort(counts->begin(), counts->end());
    counts->erase(std::unique(counts->begin(), counts->end()), counts->end());
  }
  const int fewest = options.ranks.front();
  std::vector<Case> cases;
  for (const int ranks : options.ranks) {
    if (options.is_weak && ranks % fewest != 0) {
      throw InputError(
          fmt::format("--weak cannot grow the grid from {0} ranks to {1}. Use multiples of {0}.",
                      fewest, ranks));
    }
    const Source source =
        options.source.with(grown_grid(options.source, options.is_weak ? ranks / fewest : 1));
    read_level(source.read().root().child("Grid"), ranks);
    for (const int threads : options.threads) cases.push_back({ranks, threads, source});
  }
  return cases;
}

fs::path with_ending(const fs::path& prefix, const char* ending) {
  return prefix.string() + ending;
}

fs::path unused_prefix() {
  for (int number = 0;; ++number) {
    fs::path prefix = fmt::format("scaling.{:03}", number);
    if (!fs::exists(with_ending(prefix, ".csv")) && !fs::exists(with_ending(prefix, ".png"))) {
      return prefix;
    }
  }
}

/// Only the files of an earlier study may be replaced.
void check_prefix(const fs::path& prefix) {
  if (!prefix.has_filename() || !is_writable_folder(fs::absolute(prefix).parent_path())) {
    throw InputError(
        fmt::format("--output {}: no file can be written there. Give a name such as study, in a "
                    "folder that exists.",
                    prefix.string()));
  }
  const fs::path table = with_ending(prefix, ".csv");
  if (fs::exists(table) && !is_study_csv(read_file(table).value_or(""))) {
    throw InputError(table.string() + " exists and is not a study's. Give --output another name.");
  }
  if constexpr (inspect::has_plots) inspect::check_png_destination(with_ending(prefix, ".png"));
}

class Study {
 public:
  explicit Study(StudyOptions& options)
      : options_(options),
        launcher_(options.launcher),
        cases_(list_cases(options)),
        prefix_(options.prefix.value_or(unused_prefix())) {
    check_prefix(prefix_);
  }

  /// The repeats go round all cases, so that a slow spell of the machine hits them alike.
  int run() {
    const Interruption interruption;
    const std::int64_t runs = std::ssize(cases_) * options_.repeats;
    for (std::int64_t done = 0; done < runs; ++done) {
      Case& next = cases_[done % cases_.size()];
      const std::string name =
          fmt::format("run {} of {}, on {} of {}", done + 1, runs, count_of(next.ranks, "rank"),
                      count_of(next.threads, "thread"));
      if (const std::optional<Setback> setback = measure(next)) {
        if (done > 0) print_results();
        report_error(fmt::format("{}: {}\n{}", name, setback->cause, what_is_kept(done)));
        return setback->status;
      }
      say(fmt::format("{}: {} a step", name,
                      format_duration(next.reports.back().seconds_per_step)));
    }
    print_results();
    return 0;
  }

 private:
  std::optional<Setback> measure(Case& next) {
    // Beside the results, since the nodes of a cluster share no temporary folder.
    const ScratchFolder folder(with_ending(prefix_, ".part"));
    Child child{launcher_.words_for(next.ranks, next.threads), folder / "log"};
    const std::string launch = fmt::to_string(fmt::join(child.command, " "));
    for (const Words& words :
         {confined_run(next.source.file, next.source.overrides, next.threads, folder),
          options_.run_options}) {
      child.command.insert(child.command.end(), words.begin(), words.end());
    }
    Setback cut_short{1, "it was interrupted."};
    try {
      const int status = Interruption::has_come() ? 1 : run_to_end(child);
      if (Interruption::has_come()) return cut_short;
      if (status != 0) {
        return Setback{status == 2 ? 2 : 1,
                       fmt::format("'{}' ended with status {}.", launch, status)};
      }
      const RunReport report = read_run_report(folder / report_name);
      if (report.was_signalled) return cut_short;  // Its status is 0 all the same.
      if (report.ranks != next.ranks) {
        return Setback{1, fmt::format("'{}' started a job of {}. Use the launcher of the MPI that "
                                      "this program was built with.",
                                      launch, count_of(report.ranks, "rank"))};
      }
      next.reports.push_back(report);
    } catch (const InputError& error) {
      return Setback{2, error.what()};
    }
    save(folder);
    return std::nullopt;
  }

  StudyResults results() const {
    StudyResults results{options_.is_weak};
    for (const Case& each : cases_) {
      if (!each.reports.empty()) results.add(each.reports);
    }
    return results;
  }

  /// After each run, and each file in one stroke, so that even a kill loses no measurement.
  void save(const ScratchFolder& folder) const {
    const StudyResults so_far = results();
    write_text(folder / "study.csv", to_csv(so_far));
    fs::rename(folder / "study.csv", with_ending(prefix_, ".csv"));
    if constexpr (inspect::has_plots) {
      plot_study(so_far).save(folder / "study.png");
      fs::rename(folder / "study.png", with_ending(prefix_, ".png"));
    }
  }

  std::string written_files() const {
    const std::string table = prefix_.string() + ".csv";
    return inspect::has_plots ? fmt::format("{}, {}.png", table, prefix_.string()) : table;
  }

  void print_results() const {
    say(fmt::format("\n{}\nwritten: {}", to_table(results()), written_files()));
  }

  std::string what_is_kept(std::int64_t done) const {
    if (done == 0) return "Nothing was measured.";
    return fmt::format("The study is incomplete. {}.csv keeps the {} before it.", prefix_.string(),
                       count_of(done, "run"));
  }

  const StudyOptions& options_;
  Launcher launcher_;
  std::vector<Case> cases_;
  fs::path prefix_;
};

}  // namespace

int run_study(StudyOptions options) {
  check_run_options(options.run_options);
  for (const std::string& assignment : options.source.overrides) {
    if (assignment.starts_with("DataArchiver/filebase"))
      notify("<filebase> has no effect: a study keeps no run's output.");
  }
  return Study(options).run();
}

}  // namespace selvage::scaling
