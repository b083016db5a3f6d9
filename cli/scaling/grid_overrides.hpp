// Overrides, as --set takes them, that put an input on another grid.
#pragma once

#include "cli/scaling/child.hpp"
#include "core/grid/level.hpp"
#include "core/input/document.hpp"

namespace selvage::scaling {

/// An input file, with the user's overrides.
struct Source {
  std::filesystem::path file;
  Words overrides;

  Document read() const;
  Source with(const Words& further) const;
};

/// `factor` times the cells and patches, at the same size of a cell. The axis with the fewest cells
/// grows first, unless it has only one.
Words grown_grid(const Source& source, int factor);

/// One box of these cells and patches, around the same domain.
Words one_box_grid(const Source& source, Int3 cells, Int3 patches);

}  // namespace selvage::scaling
