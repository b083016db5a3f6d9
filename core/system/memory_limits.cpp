#include <selvage/memory_limits.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "core/system/cgroups.hpp"

namespace selvage {

std::string MemoryLimit::place() const {
  if (kind == Kind::node) return "on a node";
  if (kind == Kind::cgroup) return "in a job (the cgroup " + cgroup + ")";
  return kind == Kind::data ? "in a process (under ulimit -d)" : "in a process (under ulimit -v)";
}

std::vector<MemoryLimit> memory_limits(const std::filesystem::path& root) {
  using Kind = MemoryLimit::Kind;
  const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
  std::array<double, 6> pages{};  // mapped, resident, shared, text, unused, data
  std::ifstream usage(root / "proc/self/statm");
  for (double& count : pages) usage >> count;
  const double resident = (pages[1] - pages[2]) * page;

  std::vector<MemoryLimit> limits{
      {Kind::node, static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page, resident, "node"}};
  for (const Cgroup& group : cgroups_of("memory", root)) {
    std::ifstream file(group.folder /
                       (group.is_version_2 ? "memory.max" : "memory.limit_in_bytes"));
    // No limit is "max" in version 2, and nearly 2^63 in version 1.
    if (double bytes = 0; file >> bytes && bytes < 0x1p62)
      limits.push_back({Kind::cgroup, bytes, resident, group.identity, group.path});
  }
  const auto add_resource = [&](auto resource, Kind kind, double used_pages) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      limits.push_back({kind, static_cast<double>(limit.rlim_cur), used_pages * page});
  };
  add_resource(RLIMIT_AS, Kind::address_space, pages[0]);
  add_resource(RLIMIT_DATA, Kind::data, pages[5]);
  return limits;
}

}  // namespace selvage
