#include <selvage/detail/sweep.hpp>

#include <algorithm>
#include <bit>
#include <limits>
#include <stdexcept>

namespace selvage::detail {
namespace {

constexpr int warp_bits = 5;
constexpr int line_cells = 16;

int bits_to_count(int count) {
  return static_cast<int>(std::bit_width(static_cast<unsigned>(count - 1)));
}

unsigned parts(int length, int part) { return static_cast<unsigned>((length + part - 1) / part); }

unsigned group_number(std::int64_t number) {
  if (number > std::numeric_limits<int>::max()) {
    throw std::length_error("a launch has over 2^38 threads. Use more ranks.");
  }
  return static_cast<unsigned>(number);
}

}  // namespace

ThreadMap::ThreadMap(const Box& box, int aligned_x, unsigned first_group)
    : origin_(box.lo), first_group_(first_group) {
  if (box.extent()[0] >= 4 * line_cells) origin_[0] -= (box.lo[0] - aligned_x) & (line_cells - 1);
  const Int3 extent = box.hi - origin_;
  // A warp takes one row, unless the box is too narrow for that or too thin for the other warps.
  x_bits_ = std::max(std::min(bits_to_count(extent[0]), warp_bits),
                     group_bits - bits_to_count(extent[1]));
  along_x_ = Divisor(parts(extent[0], 1 << x_bits_));
  along_y_ = Divisor(parts(extent[1], 1 << (group_bits - x_bits_)));
  end_group_ = group_number(first_group + std::int64_t{along_x_.value()} * along_y_.value() *
                                              parts(extent[2], depth));
}

ThreadMap ThreadMap::dense(const Box& box, unsigned first_group) {
  ThreadMap map;
  map.origin_ = box.lo;
  map.x_bits_ = -1;
  map.along_x_ = Divisor(box.extent()[0]);
  map.along_y_ = Divisor(box.extent()[1]);
  map.first_group_ = first_group;
  map.end_group_ = group_number(first_group + (box.volume() - 1) / dense_group_size + 1);
  return map;
}

}  // namespace selvage::detail
