#include "core/system/cgroups.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <optional>
#include <sstream>

namespace selvage {
namespace {

namespace fs = std::filesystem;

bool lists_controller(const std::string& list, const std::string& controller) {
  return ("," + list + ",").find("," + controller + ",") != std::string::npos;
}

std::optional<fs::path> own_cgroup(const fs::path& root, bool is_version_2,
                                   const std::string& controller) {
  std::ifstream lines(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string path;
  while (std::getline(lines, number, ':') && std::getline(lines, controllers, ':') &&
         std::getline(lines, path)) {
    if (is_version_2 ? number == "0" : lists_controller(controllers, controller)) return path;
  }
  return std::nullopt;
}

/// A line of mountinfo has the top cgroup that is visible and its folder as words 3 and 4, and ends
/// with the type, the source and the options.
void add_cgroups_of_mount(const fs::path& root, const std::string& line,
                          const std::string& controller, std::vector<Cgroup>& groups) {
  std::istringstream stream(line);
  const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
  if (words.size() < 10) return;
  const std::string& type = words[words.size() - 3];
  const bool is_version_2 = type == "cgroup2";
  if (!is_version_2 && (type != "cgroup" || !lists_controller(words.back(), controller))) return;
  const std::optional<fs::path> own = own_cgroup(root, is_version_2, controller);
  if (!own) return;
  for (fs::path group = *own;; group = group.parent_path()) {
    const fs::path below = group.lexically_relative(words[3]);
    if (below.empty() || *below.begin() == "..") return;
    const fs::path folder = root / fs::path(words[4]).relative_path() / below;
    if (struct stat status{}; stat(folder.c_str(), &status) == 0) {
      const std::string identity =
          std::to_string(status.st_dev) + ':' + std::to_string(status.st_ino);
      if (std::ranges::count(groups, identity, &Cgroup::identity) == 0)
        groups.push_back({group, folder, is_version_2, identity});
    }
    if (!group.has_relative_path()) return;
  }
}

}  // namespace

std::vector<Cgroup> cgroups_of(const std::string& controller, const fs::path& root) {
  std::vector<Cgroup> groups;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);)
    add_cgroups_of_mount(root, line, controller, groups);
  return groups;
}

std::vector<CpuQuota> cpu_quotas(const fs::path& root) {
  std::vector<CpuQuota> quotas;
  for (const Cgroup& group : cgroups_of("cpu", root)) {
    // No limit is "max" in version 2, and -1 in version 1.
    double time = 0;
    double period = 0;
    if (group.is_version_2) {
      std::ifstream(group.folder / "cpu.max") >> time >> period;
    } else {
      std::ifstream(group.folder / "cpu.cfs_quota_us") >> time;
      std::ifstream(group.folder / "cpu.cfs_period_us") >> period;
    }
    if (time > 0 && period > 0) quotas.push_back({group.identity, time / period});
  }
  return quotas;
}

}  // namespace selvage
