#include <selvage/detail/sweep.hpp>

#include <algorithm>
#include <bit>
#include <limits>
#include <stdexcept>

namespace selvage::detail {
namespace {

constexpr int line_cells = 16;
constexpr int most_threads_along_z = 64;  // GPUs allow no more.

int power_of_two(int count) {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(count)));
}

/// A subgroup takes one row, unless the box is too narrow for that or too thin for the other
/// subgroups.
Int3 compact_block(Int3 counts, int threads, BlockShape form) {
  constexpr int plane_threads = 128;
  Int3 block{std::min(power_of_two(counts[0]),
                      form == BlockShape::half_rows ? subgroup_width / 2 : subgroup_width),
             1, 1};
  // Two half rows are better than a last subgroup that is half idle.
  if (counts[0] > subgroup_width / 2 && counts[0] < 4 * subgroup_width &&
      (counts[0] - 1) % subgroup_width < subgroup_width / 2)
    block[0] = subgroup_width / 2;
  block[1] = std::min(power_of_two(counts[1]), plane_threads / block[0]);
  block[2] =
      std::min({power_of_two(counts[2]), threads / (block[0] * block[1]), most_threads_along_z});
  block[1] = std::min(power_of_two(counts[1]), threads / (block[0] * block[2]));
  block[0] = threads / (block[1] * block[2]);
  return block;
}

}  // namespace

ThreadMap::ThreadMap(const Box& box, int depth, unsigned first_group)
    : depth_(depth), columns_(box.extent()), first_group_(first_group) {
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
  // for a whole subgroup. A heavy kernel gains 3% to 7%, unless its neighbours are all in the next
  // rows.
  if (form == BlockShape::one_row && counts[0] > 2 * subgroup_width &&
      (counts[1] == 1 || counts[2] > 1)) {
    const int stretches = (counts[0] - 1) / threads + 1;
    block = {((counts[0] - 1) / (stretches * subgroup_width) + 1) * subgroup_width, 1, 1};
  }
  return {first, block, Tiles::counts(counts, block)};
}

}  // namespace selvage::detail
