/// @file
/// The limits on the host memory of this process.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace selvage {

/// One bound on the memory that this process can get.
struct MemoryLimit {
  /// What sets a limit.
  enum class Kind : std::uint8_t {
    node,           ///< The node's physical memory.
    cgroup,         ///< A control group, such as a batch job's or a container's.
    address_space,  ///< `ulimit -v`.
    data,           ///< `ulimit -d`.
  };

  Kind kind;        ///< What sets this limit.
  double bytes;     ///< The limit.
  double used = 0;  ///< The bytes of it that this process already uses.
  /// Equal for all processes of a node that share the limit. Empty if it is not shared.
  std::string identity = {};
  std::string cgroup = {};  ///< The control group's path, if it is one.

  /// Where the limit applies, for messages, such as "on a node".
  std::string place() const;
};

/// The node's memory, then the limits of this process's control group and its ancestors, then those
/// of `ulimit -v` and `-d`. `/proc` and the control groups are read below `root`.
std::vector<MemoryLimit> memory_limits(const std::filesystem::path& root = "/");

}  // namespace selvage
