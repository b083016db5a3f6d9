#include <selvage/detail/sweep.hpp>

#include <algorithm>
#include <bit>
#include <limits>
#include <stdexcept>

namespace selvage::detail {
namespace {

constexpr int warp_size = 32;
constexpr int line_cells = 16;
constexpr int most_threads_along_z = 64;  // CUDA's limit

int power_of_two(int count) {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(count)));
}

/// A warp takes one row, unless the box is too narrow for that or too thin for the other warps.
Int3 compact_block(Int3 counts, int threads, BlockShape form) {
  constexpr int rows = 4;
  Int3 block{
      std::min(power_of_two(counts[0]), form == BlockShape::half_rows ? warp_size / 2 : warp_size),
      1, 1};
  // Two half rows are better than a last warp that is half idle.
  if (counts[0] > warp_size / 2 && counts[0] < 4 * warp_size &&
      (counts[0] - 1) % warp_size < warp_size / 2)
    block[0] = warp_size / 2;
  block[1] = std::min(power_of_two(counts[1]), rows * warp_size / block[0]);
  block[2] =
      std::min({power_of_two(counts[2]), threads / (block[0] * block[1]), most_threads_along_z});
  block[1] = std::min(power_of_two(counts[1]), threads / (block[0] * block[2]));
  block[0] = threads / (block[1] * block[2]);
  return block;
}

}  // namespace

ThreadMap::ThreadMap(const Box& box, int depth, unsigned first_group)
    : depth_(depth),
      along_x_(box.extent()[0]),
      along_y_(box.extent()[1]),
      first_group_(first_group) {
  const std::int64_t columns = Box{{}, Tiles::counts(box.extent(), {1, 1, depth})}.volume();
  const std::int64_t end = first_group + (columns - 1) / group_size + 1;
  if (end > std::numeric_limits<int>::max())
    throw std::length_error("a launch has over 2^38 threads. Use more ranks.");
  end_group_ = static_cast<unsigned>(end);
}

LaunchShape shape_launch(const Box& box, int aligned_x, Int3 tile, int threads, BlockShape form) {
  Int3 first = box.lo;
  first[0] -=
      (first[0] - aligned_x) & ((box.extent()[0] >= 4 * line_cells ? line_cells : tile[0]) - 1);
  const Int3 counts = Tiles::counts(box.hi - first, tile);
  Int3 block = compact_block(counts, threads, form);
  // Such blocks follow the order of memory, and all but the last term of each address is the same
  // for a whole warp. A heavy kernel gains 3% to 7%, unless its neighbours are all in the next
  // rows.
  if (form == BlockShape::one_row && counts[0] > 2 * warp_size &&
      (counts[1] == 1 || counts[2] > 1)) {
    const int stretches = (counts[0] - 1) / threads + 1;
    block = {((counts[0] - 1) / (stretches * warp_size) + 1) * warp_size, 1, 1};
  }
  return {first, block, Tiles::counts(counts, block)};
}

}  // namespace selvage::detail
