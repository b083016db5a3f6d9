// One launch of a kernel, described without its type.
#pragma once

#include <selvage/access.hpp>
#include <selvage/detail/tiles.hpp>

#include <span>

namespace selvage::detail {

struct Queue;

/// A scale of zero ignores even a NaN.
template <class T>
constexpr T mapped(T value, double scale, double offset) {
  return scale == 0 ? static_cast<T>(offset)
                    : value * static_cast<T>(scale) + static_cast<T>(offset);
}

/// to[index] = from[index] x scale + offset, over a box.
struct Copy {
  Box box;
  Binding from;
  Binding to;
  double scale = 1;
  double offset = -0.0;
  Scalar scalar = Scalar::float64;
  int components = 1;  ///< Only a table of copies or the host takes more than one.

  template <class T>
  constexpr T mapped(T value) const {
    return detail::mapped(value, scale, offset);
  }
};

/// Runs what the copies take from `window`, on the calling thread.
void run_copies(std::span<const Copy> copies, const Box& window);

/// Runs a kernel on one tile, with these views.
using TileKernel = std::function<void(const Box&, const Binding*)>;
/// Takes `box` through the calling thread's scratchpad, and runs the copies from each tile.
void run_in_tiles(const Tiles& tiles, const Box& box, const Binding* bindings,
                  std::span<const Copy> copies, const TileKernel& kernel);

/// Marks what a task computes in `box` as not written yet.
void poison_results(std::span<const AccessChecker> checkers, const Binding* bindings,
                    const Box& box);

/// Divides numbers below 2^31 by multiplying, since a GPU has no integer division.
class Divisor {
 public:
  constexpr explicit Divisor(unsigned value = 1)
      : value_(value),
        low_(static_cast<unsigned>(reciprocal(value))),
        high_(static_cast<unsigned>(reciprocal(value) >> 32)) {}

  constexpr unsigned value() const { return value_; }
  constexpr unsigned divide(unsigned number) const {
    const std::uint64_t wide = number;
    return static_cast<unsigned>((wide * high_ + ((wide * low_) >> 32)) >> 31);
  }

 private:
  static constexpr std::uint64_t reciprocal(unsigned value) {
    return (std::uint64_t{1} << 63) / value + 1;
  }
  unsigned value_;
  unsigned low_;
  unsigned high_;
};

/// Assigns a box to device threads. Each thread takes a short column along z, so that neighbours
/// along z stay in registers, and each group of threads a rectangle, so that the rest hit its
/// cache.
class ThreadMap {
 public:
  static constexpr int depth = 4;  ///< Columns of eight points are slower.
  static constexpr int group_bits = 8;
  static constexpr unsigned group_size = 1U << group_bits;
  static constexpr unsigned dense_group_size = 128;

  ThreadMap() = default;
  /// Rows start on a cache line at `aligned_x`. Its groups are numbered from `first_group`.
  ThreadMap(const Box& box, int aligned_x, unsigned first_group);

  /// For heavy kernels on thin boxes, where rectangles would leave most threads idle: each group
  /// takes the next points, one for each thread. The box has under 2^30 of them.
  static ThreadMap dense(const Box& box, unsigned first_group);

  constexpr bool is_dense() const { return x_bits_ < 0; }
  constexpr unsigned first_group() const { return first_group_; }
  constexpr unsigned end_group() const { return end_group_; }

  /// The foot of a thread's column, which may lie outside the box.
  constexpr Int3 foot(unsigned group, unsigned lane) const {
    const unsigned row = along_x_.divide(group - first_group_);
    const unsigned z = along_y_.divide(row);
    const unsigned x = group - first_group_ - row * along_x_.value();
    const unsigned y = row - z * along_y_.value();
    return origin_ + Int3{static_cast<int>((x << x_bits_) + (lane & ((1U << x_bits_) - 1))),
                          static_cast<int>((y << (group_bits - x_bits_)) + (lane >> x_bits_)),
                          static_cast<int>(z) * depth};
  }
  /// Likewise the point of a thread of a dense map.
  constexpr Int3 point(unsigned group, unsigned lane) const {
    const unsigned number = (group - first_group_) * dense_group_size + lane;
    const unsigned row = along_x_.divide(number);
    const unsigned z = along_y_.divide(row);
    return origin_ + Int3{static_cast<int>(number - row * along_x_.value()),
                          static_cast<int>(row - z * along_y_.value()), static_cast<int>(z)};
  }

 private:
  Int3 origin_{};
  int x_bits_ = 0;
  Divisor along_x_;
  Divisor along_y_;
  unsigned first_group_ = 0;
  unsigned end_group_ = 0;
};

struct SweepPiece {
  Box box;
  /// The copies of its results to ghosts, which follow at once.
  int first_copy = 0;
  int copy_count = 0;
  Box uncopied = {};  ///< A box that none of them reads.
  ThreadMap threads = {};
  const Tiles* tiles = nullptr;  ///< If it goes through a scratchpad; on a GPU, it is then alone.
};

/// What changes from step to step. A replayed launch reads it from the device's memory.
struct Clock {
  double time = 0;
  double dt = 0;
  std::int64_t step = 0;
};

/// What a sweep of two steps needs to fill the ghosts in between.
struct StepPair {
  struct Wall {
    double scale = 1;
    double offset = 0;
    bool is_read = false;
  };
  Wall walls[6];  ///< By face. Each ghost is the map of the point beside it.
};

struct Sweep {
  /// A device runs at most this many copies within a kernel, and only for a piece launched alone.
  static constexpr int most_device_copies = 8;

  /// A piece is replayed only up to these sizes. A larger one runs faster with its clock built in.
  static constexpr std::int64_t most_replayed_points = std::int64_t{1} << 21;
  static constexpr int most_replayed_length = 1 << 15;
  static constexpr unsigned groups_per_entry = 8;

  const std::string* label;
  Queue* queue;  ///< Null to run at once, on the calling thread.
  Frame frame;
  std::span<const SweepPiece> pieces;
  const Binding* bindings;  ///< For each piece in turn, one for each argument.
  const Copy* copies = nullptr;
  /// `pieces` and `bindings` again in device memory, for a device launch of several pieces.
  const SweepPiece* device_pieces = nullptr;
  const Binding* device_bindings = nullptr;
  const Clock* clock = nullptr;  ///< If set, it overrides the frame's values.
  /// To check access, one for each argument. Those of a kernel task have no points yet.
  const AccessChecker* checkers = nullptr;
  /// With `device_pieces`: for each `groups_per_entry` groups of threads, the first one's piece.
  const int* device_first_pieces = nullptr;
  const StepPair* pair = nullptr;  ///< On a GPU: run the next step too, and store only that.
};

}  // namespace selvage::detail
