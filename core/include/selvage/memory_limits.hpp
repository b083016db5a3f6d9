#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace selvage {

/// One bound on the memory that this process can get.
struct MemoryLimit {
  enum class Kind : std::uint8_t { node, cgroup, address_space, data };

  Kind kind;
  double bytes;
  double used = 0;  ///< What this process has of it already.
  /// The same for all processes of a node that share it. Empty if it is this one's alone.
  std::string identity = {};
  std::string cgroup = {};  ///< Its path.

  /// What it bounds, such as "on a node".
  std::string place() const;
};

/// The node's memory, and then the limits of this process's cgroup and of all above it, and those
/// of `ulimit -v` and `-d`. /proc and the cgroups are sought below `root`.
std::vector<MemoryLimit> memory_limits(const std::filesystem::path& root = "/");

}  // namespace selvage
