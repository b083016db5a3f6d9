#include "cli/compare/compare.hpp"

#include <fmt/format.h>

#include "cli/compare/compare_fields.hpp"
#include "cli/compare/compare_series.hpp"
#include "simulation/setup/console.hpp"

namespace selvage::inspect {
namespace {

namespace fs = std::filesystem;

void report_lone_output(int side, const OutputFile& file, Findings& findings) {
  bool selected = false;
  for (const std::string& name : file.field_names()) {
    if (!findings.selects(name)) continue;
    selected = true;
    findings.values(name);  // so that it is reported even if no other step has it
  }
  if (selected) findings.only_in(side, "output", "step", file.step());
}

void compare_folders(const CompareOptions& options, Findings& findings) {
  const std::array runs{RunFolder(options.paths[0]), RunFolder(options.paths[1])};
  for (const RunFolder& run : runs) {
    if (!run.outputs.empty() || !run.reductions.empty()) continue;
    throw InputError(fmt::format(
        "{}: there is no output or .dat file here. Name the folder of a run that saved something.",
        run.path.string()));
  }
  auto outputs = runs[0].outputs;
  outputs.insert(runs[1].outputs.begin(), runs[1].outputs.end());
  for (const auto& [step, path] : outputs) {
    if (options.step && step != *options.step) continue;
    const bool in_first = runs[0].outputs.contains(step);
    if (in_first && runs[1].outputs.contains(step)) {
      compare_fields(OutputFile(path), OutputFile(runs[1].outputs.at(step)), findings);
    } else {
      report_lone_output(in_first ? 0 : 1, OutputFile(path), findings);
    }
  }
  compare_series(runs, findings);
}

void compare_files(const CompareOptions& options, Findings& findings) {
  if (options.step || options.common_steps) {
    throw InputError("a file holds one step. Use --step and --common-steps with folders.");
  }
  const OutputFile a(options.paths[0]);
  const OutputFile b(options.paths[1]);
  if (a.step() != b.step()) {
    findings.differ(fmt::format("the steps differ: {} against {}", a.step(), b.step()));
  }
  compare_fields(a, b, findings);
}

void check_paths(const fs::path& a, const fs::path& b) {
  for (const fs::path& path : {a, b}) {
    if (fs::exists(path)) continue;
    throw InputError(
        fmt::format("{} does not exist. Name a run's folder or a .vtkhdf file.", path.string()));
  }
  if (fs::is_directory(a) != fs::is_directory(b)) {
    throw InputError(
        fmt::format("only one of {} and {} is a folder. Name two folders or two files.", a.string(),
                    b.string()));
  }
  // This is easily done, since a run's link points at its newest folder.
  if (fs::equivalent(a, b))
    warn(fmt::format("{} and {} are one and the same.", a.string(), b.string()));
}

}  // namespace

bool compare(const CompareOptions& options, std::ostream& report) {
  try {
    check_paths(options.paths[0], options.paths[1]);
    Findings findings(options);
    (fs::is_directory(options.paths[0]) ? compare_folders : compare_files)(options, findings);
    findings.check_selection();
    if (!(report << findings.report()).flush()) throw InputError("cannot write the report.");
    return findings.agree();
  } catch (const std::exception& error) {
    throw InputError(error.what());
  }
}

}  // namespace selvage::inspect
