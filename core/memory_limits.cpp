#include <selvage/memory_limits.hpp>

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <iterator>
#include <optional>
#include <sstream>

namespace selvage {
namespace {

namespace fs = std::filesystem;

bool lists_memory(const std::string& controllers) {
  return ("," + controllers + ",").find(",memory,") != std::string::npos;
}

/// This process's cgroup in the hierarchy of version 2, or in version 1's for memory.
std::optional<fs::path> own_cgroup(const fs::path& root, bool is_version_2) {
  std::ifstream lines(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string path;
  while (std::getline(lines, number, ':') && std::getline(lines, controllers, ':') &&
         std::getline(lines, path)) {
    if (is_version_2 ? number == "0" : lists_memory(controllers)) return path;
  }
  return std::nullopt;
}

/// A line of mountinfo has the top cgroup that is visible and its folder as words 3 and 4, and ends
/// with the type, the source and the options.
void add_cgroups_of_mount(const fs::path& root, const std::string& line, double resident,
                          std::vector<MemoryLimit>& limits) {
  std::istringstream stream(line);
  const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
  if (words.size() < 10) return;
  const std::string& type = words[words.size() - 3];
  const bool is_version_2 = type == "cgroup2";
  if (!is_version_2 && (type != "cgroup" || !lists_memory(words.back()))) return;
  const std::optional<fs::path> own = own_cgroup(root, is_version_2);
  if (!own) return;
  for (fs::path group = *own;; group = group.parent_path()) {
    const fs::path below = group.lexically_relative(words[3]);
    if (below.empty() || *below.begin() == "..") return;
    const fs::path file = root / fs::path(words[4]).relative_path() / below /
                          (is_version_2 ? "memory.max" : "memory.limit_in_bytes");
    // In containers, paths do not tell cgroups apart, but the numbers of their files do.
    struct stat status{};
    const std::string identity =
        stat(file.c_str(), &status) == 0 ? std::to_string(status.st_ino) : "";
    const auto is_this = [&](const MemoryLimit& limit) { return limit.identity == identity; };
    // No limit is "max" in version 2, and nearly 2^63 in version 1.
    if (double bytes = 0; std::ifstream(file) >> bytes && bytes < 0x1p62 &&
                          std::none_of(limits.begin(), limits.end(), is_this)) {
      limits.push_back({MemoryLimit::Kind::cgroup, bytes, resident, identity, group});
    }
    if (!group.has_relative_path()) return;
  }
}

}  // namespace

std::string MemoryLimit::place() const {
  if (kind == Kind::node) return "on a node";
  if (kind == Kind::cgroup) return "in a job (the cgroup " + cgroup + ")";
  return kind == Kind::data ? "in a process (under ulimit -d)" : "in a process (under ulimit -v)";
}

std::vector<MemoryLimit> memory_limits(const fs::path& root) {
  using Kind = MemoryLimit::Kind;
  const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
  std::array<double, 6> pages{};  // mapped, resident, shared, text, unused, data
  std::ifstream usage(root / "proc/self/statm");
  for (double& count : pages) usage >> count;
  const double resident = (pages[1] - pages[2]) * page;

  std::vector<MemoryLimit> limits{
      {Kind::node, static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page, resident, "node"}};
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);)
    add_cgroups_of_mount(root, line, resident, limits);
  const auto add_resource = [&](auto resource, Kind kind, double used_pages) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      limits.push_back({kind, static_cast<double>(limit.rlim_cur), used_pages * page});
  };
  add_resource(RLIMIT_AS, Kind::address_space, pages[0]);
  add_resource(RLIMIT_DATA, Kind::data, pages[5]);
  return limits;
}

}  // namespace selvage
