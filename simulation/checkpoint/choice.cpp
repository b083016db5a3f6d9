#include "simulation/checkpoint/choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "simulation/checkpoint/checksum.hpp"
#include "simulation/checkpoint/format.hpp"
#include "simulation/setup/console.hpp"

namespace selvage::checkpoint {
namespace {

namespace fs = std::filesystem;

/// Newest first.
std::vector<fs::path> checkpoints_in(const fs::path& folder, std::int64_t last_step) {
  std::map<std::int64_t, fs::path, std::greater<>> by_step;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder / folder_name, ignored)) {
    const std::optional<std::int64_t> step = step_of(entry.path());
    if (step && *step <= last_step) by_step[*step] = entry.path();
  }
  std::vector<fs::path> files;
  files.reserve(by_step.size());
  for (const auto& entry : by_step) files.push_back(entry.second);
  return files;
}

/// The checkpoint that the run resumed from. If there is none, that is no checkpoint's name.
fs::path restart_point_of(const fs::path& folder) {
  const std::string line = read_file(folder / resumed_from_name).value_or("");
  std::error_code ignored;
  return fs::weakly_canonical(folder / line.substr(0, line.rfind('\n')), ignored);
}

/// In the order in which to try them.
std::vector<fs::path> candidates(fs::path folder, std::optional<int> position) {
  std::int64_t last_step = std::numeric_limits<std::int64_t>::max();
  std::vector<fs::path> files;
  std::error_code error;
  folder = fs::proximate(folder, error);  // A link to it will soon lead to the new run's folder.
  for (std::set<fs::path> seen; !error && seen.insert(folder).second;) {
    for (const fs::path& file : checkpoints_in(folder, last_step)) files.push_back(file);
    if (position) {
      if (*position >= std::ssize(files)) return {};
      return {files[files.size() - 1 - *position]};
    }
    const fs::path restart_point = restart_point_of(folder);
    if (!step_of(restart_point)) break;
    last_step = std::min(last_step, step_of(restart_point).value_or(0));
    folder = fs::proximate(restart_point.parent_path().parent_path(), error);
  }
  return files;
}

fs::path newest_intact(const fs::path& folder, std::optional<int> position,
                       const Communicator& ranks, bool& has_any) {
  std::string list;
  if (ranks.is_root()) {
    for (const fs::path& file : candidates(folder, position)) list += file.string() + '\0';
  }
  std::istringstream files(ranks.broadcast(list));
  for (std::string file; std::getline(files, file, '\0');) {
    has_any = true;
    const std::optional<std::string> damage = damage_of(file, ranks);
    if (!damage) return file;
    if (ranks.is_root()) warn(fmt::format("skipped the checkpoint {}: {}.", file, *damage));
  }
  return {};
}

}  // namespace

fs::path choose_if_any(const fs::path& folder, const Communicator& ranks) {
  bool has_any = false;
  return newest_intact(folder, std::nullopt, ranks, has_any);
}

bool has_finished(const fs::path& folder, const std::string& input) {
  return read_file(folder / finished_name) && read_file(folder / "input.xml") == input;
}

std::vector<fs::path> unrelated_runs(const fs::path& link) {
  std::error_code ignored;
  std::set<fs::path> related;
  for (fs::path folder = fs::weakly_canonical(link, ignored); related.insert(folder).second;) {
    const fs::path restart_point = restart_point_of(folder);
    if (step_of(restart_point)) folder = restart_point.parent_path().parent_path();
  }
  std::vector<fs::path> runs;
  for (const auto& entry : fs::directory_iterator(fs::absolute(link).parent_path(), ignored)) {
    if (entry.path().stem() == link.filename() &&
        !related.contains(fs::weakly_canonical(entry.path(), ignored))) {
      runs.push_back(link.parent_path() / entry.path().filename());
    }
  }
  std::ranges::sort(runs, std::greater());
  return runs;
}

fs::path choose(const fs::path& folder, std::optional<int> position, const Communicator& ranks) {
  std::error_code ignored;
  if (ranks.max(ranks.is_root() && !fs::is_directory(folder, ignored) ? 1 : 0) > 0) {
    throw InputError(fmt::format(
        "{} is not a folder. Name that of a run, and pick among its checkpoints with --checkpoint.",
        folder.string()));
  }
  bool has_any = false;
  if (fs::path file = newest_intact(folder, position, ranks, has_any); !file.empty()) return file;
  if (position) {
    throw InputError(fmt::format(
        "{} has no intact checkpoint number {}. They count from 0, the oldest that is kept.",
        folder.string(), *position));
  }
  throw InputError(
      fmt::format("{} has no {}checkpoint. Name the folder of a run that wrote one, or "
                  "start again from the input.",
                  folder.string(), has_any ? "sound " : ""));
}

}  // namespace selvage::checkpoint
