#pragma once

#include "field_file.hpp"

namespace selvage {

struct Snapshot {
  std::int64_t step;
  double time;
  std::vector<const Variable*> fields;
  bool single_precision;
};

/// One VTKHDF file.
FieldFile snapshot_file(const std::filesystem::path& path, const Snapshot& snapshot,
                        const Layout& layout, bool is_root);

}  // namespace selvage
