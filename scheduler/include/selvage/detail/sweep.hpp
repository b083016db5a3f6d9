// One launch of a kernel, described without its type.
#pragma once

#include <selvage/access.hpp>
#include <selvage/detail/thread_grid.hpp>
#include <selvage/detail/tiles.hpp>

#include <span>

namespace selvage::detail {

struct Queue;
class ShapeTrial;

/// The sides of the domain that the stages of a chain may cross.
enum class Meets : std::uint8_t { no_side, periodic_sides, any_side };

template <class Wiring>
struct Chain;
/// Whether it is a chain whose stages run at other points too.
template <class Kernel>
inline constexpr bool recomputes = false;
template <class Wiring>
inline constexpr bool recomputes<Chain<Wiring>> = Wiring::recomputes;
template <class Kernel>
inline constexpr bool is_pair = false;
template <class Wiring>
inline constexpr bool is_pair<Chain<Wiring>> = Wiring::steps == 2;

/// A scale of zero ignores even a NaN.
template <class T>
constexpr T mapped(T value, double scale, double offset) {
  const T scaled = value * static_cast<T>(scale) + static_cast<T>(offset);
  return scale == 0 ? static_cast<T>(offset) : scaled;
}

/// to[index] = from[index] x scale + offset, over a box.
struct Copy {
  Box box;
  Binding from;
  Binding to;
  double scale = 1;
  double offset = -0.0;
  Scalar scalar = Scalar::float64;
  int components = 1;
  /// For a kernel on a GPU, which copies what it has just written: its argument that `from` is a
  /// part of, and the first of the components.
  std::int16_t argument = -1;
  std::int16_t first_component = 0;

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

/// Assigns a box to device threads, where it shares a launch with others. Each thread takes a short
/// column along z, and each group of threads the next columns, so thin boxes leave none idle.
class ThreadMap {
 public:
  static constexpr int column_depth = 4;
  static constexpr unsigned group_size = 128;

  ThreadMap() = default;
  /// The box has under 2^30 points. Its groups are numbered from `first_group`.
  ThreadMap(const Box& box, int depth, unsigned first_group);

  constexpr int depth() const { return depth_; }
  constexpr unsigned end_group() const { return end_group_; }

  /// From the box's low corner to the foot of a thread's column, which may lie above the box.
  constexpr Int3 offset(unsigned group, unsigned lane) const {
    const Int3 column = columns_[(group - first_group_) * group_size + lane];
    return {column[0], column[1], column[2] * depth_};
  }

 private:
  int depth_ = 1;
  BoxNumbering columns_{Int3{1, 1, 1}};
  unsigned first_group_ = 0;
  unsigned end_group_ = 0;
};

/// The grid of a lone piece, in blocks of threads.
struct LaunchShape {
  Int3 first;  ///< The foot of the first thread.
  Int3 block;
  Int3 blocks;
};

/// Where the box allows: a subgroup takes two rows, or one, or a whole block takes a stretch of
/// one.
enum class BlockShape : std::uint8_t { half_rows, rows, one_row };

LaunchShape shape_launch(const Box& box, int aligned_x, Int3 tile, int threads, BlockShape form);

struct SweepPiece {
  Box box;
  /// The copies of its results to ghosts, which follow at once.
  int first_copy = 0;
  int copy_count = 0;
  Box uncopied = {};  ///< A box that none of them reads,
  unsigned beyond[6] =
      {};  ///< and for each of its faces, a bit for each that reads only beyond it.
  ThreadMap threads = {};
  const Tiles* tiles = nullptr;  ///< If it goes through a scratchpad; on a GPU, it is then alone.
};

/// What changes from step to step. A replayed launch reads it from the device's memory.
struct Clock {
  double time = 0;
  double dt = 0;
  std::int64_t step = 0;
};

struct Sweep {
  /// A GPU runs at most this many copies from one piece within a kernel.
  static constexpr int most_device_copies = 32;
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
  const Copy* device_copies = nullptr;  ///< `copies` again, in device memory.
  int aligned_x = 0;                    ///< Where the rows of a lone piece's arrays start a line.
  ShapeTrial* trial = nullptr;          ///< If set, it may choose how a GPU takes a large piece.
};

}  // namespace selvage::detail
