#pragma once

#include <filesystem>

#include "communicator.hpp"
#include "storage.hpp"

namespace selvage {

struct Snapshot {
  std::int64_t step;
  double time;
  std::vector<const Variable*> fields;
  bool single_precision;
};

/// Writes one VTKHDF file. All ranks call this together, and each writes its own blocks.
void write_snapshot(const std::filesystem::path& path, const Snapshot& snapshot,
                    const Layout& layout, const Storage& storage, const Communicator& ranks);

}  // namespace selvage
