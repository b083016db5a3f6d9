// The scratchpad path on the host. A port to a cacheless processor replaces `transfer` with its
// DMA.
#include <selvage/detail/sweep.hpp>

#include <cstring>
#include <ctime>

#include "core/grid/box_set.hpp"

namespace selvage::detail {
namespace {

/// The calling worker's private memory: two buffers and the views of a tile.
struct Workspace {
  std::vector<std::uint64_t> words;
  std::vector<Binding> views;
};

/// Time in which another thread has the core does not count.
double seconds_on_core() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// Gives each row of `box` the one value that `from` has at `x`.
template <class T>
void repeat_cell(const Binding& to, const Binding& from, const Box& box, int x, int components) {
  const Int3 extent = box.extent();
  for (int component = 0; component < components; ++component) {
    for (int k = box.lo[2]; k < box.hi[2]; ++k) {
      const T* source = from.at<T>({x, box.lo[1], k}) + component * from.component;
      T* target = to.at<T>({box.lo[0], box.lo[1], k}) + component * to.component;
      for (int i = 0; i < extent[0]; ++i) {
        for (std::int64_t j = 0; j < extent[1]; ++j)
          std::memcpy(target + i + j * to.row, source + j * from.row, sizeof(T));
      }
    }
  }
}

/// A `tile` of one cell along x stands for its own ghosts there, if the array has none.
void transfer(const Binding& to, const Binding& from, const Box& box, const TileArray& array,
              const Box& tile) {
  if (box.empty()) return;
  if (array.line_axis < 0 && (array.flat[0] != 0 || box.extent()[0] == 1)) {
    (array.scalar_bytes == 4
         ? repeat_cell<std::uint32_t>
         : repeat_cell<std::uint64_t>)(to, from, box, tile.lo[0], array.components);
    return;
  }
  const std::int64_t size = array.scalar_bytes;
  const Int3 extent = box.extent();
  for (int component = 0; component < array.components; ++component) {
    for (int k = 0; k < extent[2]; ++k) {
      const Int3 first = box.lo + unit(2) * k;
      auto* target =
          static_cast<std::byte*>(to.data) + (to.offset(first) + component * to.component) * size;
      const auto* source = static_cast<std::byte*>(from.data) +
                           (from.offset(first) + component * from.component) * size;
      for (int j = 0; j < extent[1]; ++j, target += to.row * size, source += from.row * size) {
        std::memcpy(target, source, extent[0] * size);
      }
    }
  }
}

/// A halo of faces is loaded as a cross, since others may be writing its corners.
void load(const TileArray& array, const Binding& scratch, const Binding& memory, const Box& tile) {
  const Box around = array.around(tile);
  if (array.corners || array.line_axis >= 0) {
    transfer(scratch, memory, around, array, tile);
    return;
  }
  transfer(scratch, memory, tile.sliced(0, around.lo[0], around.hi[0]), array, tile);
  for (const int axis : {1, 2}) {
    transfer(scratch, memory, tile.sliced(axis, around.lo[axis], tile.lo[axis]), array, tile);
    transfer(scratch, memory, tile.sliced(axis, tile.hi[axis], around.hi[axis]), array, tile);
  }
}

}  // namespace

void run_in_tiles(const Tiles& tiles, const Box& box, const Binding* bindings,
                  std::span<const Copy> copies, const TileKernel& kernel) {
  if (box.empty()) return;
  thread_local Workspace workspace;
  const std::size_t words =
      std::size_t{1} * tiles.buffers * tiles.buffer_bytes / sizeof(std::uint64_t);
  if (workspace.words.size() < words) workspace.words.resize(words);
  workspace.views.assign(bindings, bindings + tiles.arrays.size());

  const Int3 counts = Tiles::counts(box.extent(), tiles.shape);
  const std::int64_t count = Box{{}, counts}.volume();
  const auto tile_of = [&](std::int64_t n) {
    const Int3 position{static_cast<int>(n % counts[0]),
                        static_cast<int>(n / counts[0] % counts[1]),
                        static_cast<int>(n / counts[0] / counts[1])};
    return Tiles::tile_at(position, tiles.shape, box);
  };
  const auto for_each_array = [&](std::int64_t n, const auto& visit) {
    std::byte* buffer = reinterpret_cast<std::byte*>(workspace.words.data()) +
                        n % tiles.buffers * tiles.buffer_bytes;
    const Box tile = tile_of(n);
    for (std::size_t index = 0; index < tiles.arrays.size(); ++index) {
      const TileArray& array = tiles.arrays[index];
      if (array.components > 0) visit(array, index, array.bind(buffer, tile), tile);
    }
  };

  for (std::int64_t loaded = 0, n = 0; n < count; ++n) {
    for (; loaded < std::min(n + tiles.buffers, count); ++loaded) {
      for_each_array(
          loaded, [&](const TileArray& array, auto index, const Binding& scratch, const Box& tile) {
            if (array.loaded) load(array, scratch, bindings[index], tile);
          });
    }
    for_each_array(n, [&](const TileArray&, auto index, const Binding& scratch, const Box&) {
      workspace.views[index] = scratch;
    });
    const double start = tiles.kernel_seconds != nullptr ? seconds_on_core() : 0;
    kernel(tile_of(n), workspace.views.data());
    if (tiles.kernel_seconds != nullptr) *tiles.kernel_seconds += seconds_on_core() - start;
    for_each_array(
        n, [&](const TileArray& array, auto index, const Binding& scratch, const Box& tile) {
          if (!array.stored) return;
          transfer(bindings[index], scratch, array.line_axis < 0 ? tile : array.around(tile), array,
                   tile);
        });
    run_copies(copies, tile_of(n));
  }
}

}  // namespace selvage::detail
