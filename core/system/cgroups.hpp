// The control groups that limit this process, as Slurm and containers make them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace selvage {

struct Cgroup {
  std::string path;
  std::filesystem::path folder;
  bool is_version_2;
  /// The same for all processes of a node that are in it, which in containers its path is not.
  std::string identity;
};

/// This process's own for a controller, such as "memory", and all above it that it can see. /proc
/// and the groups are sought below `root`.
std::vector<Cgroup> cgroups_of(const std::string& controller, const std::filesystem::path& root);

struct CpuQuota {
  std::string identity;
  double cores;
};
std::vector<CpuQuota> cpu_quotas(const std::filesystem::path& root = "/");

}  // namespace selvage
