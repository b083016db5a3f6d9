// The threads of a launch on a device, whichever backend starts them.
//
// A launch runs a *body*, which has the constants `most_threads` of a block and `registers` of a
// thread, or 0 for any number. It has either `run(Thread)`, or if the threads of a block share
// scratch memory, `run_team(team)`. A team is a `Thread` along x, with `scratch()` and `barrier()`.
#pragma once

#include <selvage/geometry.hpp>
#include <selvage/intrinsics.hpp>

namespace selvage::detail {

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

/// Numbers the indices of a box from zero, with x fastest.
class BoxNumbering {
 public:
  constexpr explicit BoxNumbering(Int3 extent) : along_x_(extent[0]), along_y_(extent[1]) {}

  constexpr Int3 operator[](unsigned number) const {
    const unsigned row = along_x_.divide(number);
    const unsigned plane = along_y_.divide(row);
    return {static_cast<int>(number - row * along_x_.value()),
            static_cast<int>(row - plane * along_y_.value()), static_cast<int>(plane)};
  }

 private:
  Divisor along_x_;
  Divisor along_y_;
};

struct ThreadGrid {
  static constexpr int most_blocks = 65535;            ///< Along y and z.
  static constexpr int most_scratch_bytes = 40 << 10;  ///< Leaves room for what Kokkos keeps there.

  Int3 blocks;
  Int3 block;  ///< On the host, a team has one thread whatever this says.
  int scratch_bytes = 0;
};

struct Thread {
  Int3 block;
  Int3 index;  ///< Within its block,
  Int3 size;   ///< which has so many.

  constexpr int position(int axis) const { return block[axis] * size[axis] + index[axis]; }
};

template <class Body>
concept TeamBody = Body::has_teams;

/// Calls `functor(number)` for each number below `count`.
template <class Functor, class Index>
struct ForEach {
  static constexpr int most_threads = 128;
  static constexpr int registers = 0;
  Functor functor;
  Index count;

  ThreadGrid grid() const {
    return {{static_cast<int>((count - 1) / most_threads + 1), 1, 1}, {most_threads, 1, 1}};
  }
  SELVAGE_DEVICE_FUNCTION void run(const Thread& thread) const {
    const Index number = static_cast<Index>(thread.block[0]) * most_threads + thread.index[0];
    if (number < count) functor(number);
  }
};

}  // namespace selvage::detail
