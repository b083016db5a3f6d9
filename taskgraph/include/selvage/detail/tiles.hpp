// How one piece of a kernel passes through a scratchpad.
#pragma once

#include <selvage/views.hpp>

#include <atomic>
#include <vector>

namespace selvage::detail {

/// One argument's place in a tile's buffer. A reduction has none, and keeps its own binding.
struct TileArray {
  int scalar_bytes = 0;
  int components = 0;
  int line_axis = -1;
  Int3 below{};
  Int3 above{};
  bool corners = false;
  bool loaded = false;
  bool stored = false;
  /// Not 0 for each axis along which memory has one cell and no ghosts. The view then has no stride
  /// along y or z. Along x it must have one, so the load repeats the cell.
  Int3 flat{};

  int offset = 0;  ///< In bytes.
  Int3 extent{};

  /// The indices that it holds for a tile. Those of a line run along x.
  constexpr Box around(const Box& tile) const {
    if (line_axis < 0) return tile.grown(below, above);
    const Int3 along = unit(line_axis);
    return {{dot(tile.lo, along), 0, 0}, {dot(tile.hi, along), 1, 1}};
  }
  constexpr Binding bind(std::byte* buffer, const Box& tile) const {
    const int plane = extent[0] * extent[1];
    const int component = plane * extent[2];
    return {buffer + offset, flat[2] == 0 ? plane : 0,
            component,       flat[1] == 0 ? extent[0] : 0,
            around(tile).lo, components};
  }
};

/// Copies between memory and a scratchpad. A transfer is one box of one component.
struct Traffic {
  std::int64_t tiles = 0;
  std::int64_t transfers = 0;
  std::int64_t bytes = 0;
  std::int64_t unavoidable_bytes = 0;  ///< Each point of each argument once for each direction.
};

struct Tiles {
  Int3 shape{};
  int buffers = 1;  ///< With two, a tile is loaded before the one before it runs.
  int buffer_bytes = 0;
  std::vector<TileArray> arrays = {};  ///< By argument.
  /// If set, the host adds the time that the kernel takes, without the transfers.
  std::atomic<double>* kernel_seconds = nullptr;

  constexpr static Int3 counts(Int3 extent, Int3 shape) {
    return {(extent[0] + shape[0] - 1) / shape[0], (extent[1] + shape[1] - 1) / shape[1],
            (extent[2] + shape[2] - 1) / shape[2]};
  }
  constexpr static Box tile_at(Int3 position, Int3 shape, const Box& box) {
    const Int3 lo =
        box.lo + Int3{position[0] * shape[0], position[1] * shape[1], position[2] * shape[2]};
    return Box{lo, lo + shape} & box;
  }
};

}  // namespace selvage::detail
