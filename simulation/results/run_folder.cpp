#include "simulation/results/run_folder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <selvage/errors.hpp>

#include "core/util/text.hpp"
#include "simulation/io/snapshot_format.hpp"

namespace selvage::inspect {

namespace fs = std::filesystem;

RunFolder::RunFolder(fs::path folder) : path(std::move(folder)) {
  std::error_code error;
  for (const fs::path& file : fs::directory_iterator(path, error)) {
    if (const auto step = snapshot::step_of(file)) outputs[*step] = file;
    if (file.extension() == ".dat") reductions[file.stem()] = file;
  }
  if (error) {
    throw InputError(
        fmt::format("{}: {}. Name the folder of a run.", path.string(), error.message()));
  }
}

fs::path find_output(const RunFolder& run, std::optional<std::int64_t> step) {
  if (run.outputs.empty()) {
    throw InputError(fmt::format(
        "{}: there is no output file here. Name the folder of a run that saved a field.",
        run.path.string()));
  }
  if (!step) return run.outputs.rbegin()->second;
  const auto next = run.outputs.lower_bound(*step);
  if (next != run.outputs.end() && next->first == *step) return next->second;
  std::vector<std::int64_t> nearest;
  if (next != run.outputs.begin()) nearest.push_back(std::prev(next)->first);
  if (next != run.outputs.end()) nearest.push_back(next->first);
  throw InputError(fmt::format("{}: step {} was not written. The nearest: {}.", run.path.string(),
                               *step, fmt::join(nearest, " and ")));
}

fs::path find_reduction(const RunFolder& run, const std::string& name) {
  std::vector<std::string> names;
  for (const auto& [known, file] : run.reductions) {
    if (name == known) return file;
    names.push_back(known);
  }
  const std::string remedy = names.empty() ? "Save one with <save label=\"...\"/>"
                                           : fmt::format("It has: {}", fmt::join(names, ", "));
  throw InputError(fmt::format("{}: there is no reduction '{}'. {}{}.", run.path.string(), name,
                               suggestion(name, names), remedy));
}

}  // namespace selvage::inspect
