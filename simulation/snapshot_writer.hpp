#pragma once

#include "field_file.hpp"

namespace selvage {

struct Snapshot {
  std::int64_t step;
  double time;
  std::vector<const Variable*> fields;
  bool single_precision;
};

/// A field as a snapshot holds it, block by block. A face field on cells is each cell's mean.
FieldDataset dataset_on(Centring centring, const Variable& field, const Layout& layout,
                        bool narrowed);

/// One VTKHDF file.
FieldFile snapshot_file(const std::filesystem::path& path, const Snapshot& snapshot,
                        const Layout& layout, bool is_root);

}  // namespace selvage
