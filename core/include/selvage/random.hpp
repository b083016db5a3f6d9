/// @file
/// Counter-based random numbers for kernels. They depend only on their arguments: not on ranks,
/// threads, patches or restarts. The host and a device give the same numbers.
#pragma once

#include <selvage/geometry.hpp>
#include <selvage/intrinsics.hpp>

namespace selvage {

/// Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011): 128 random bits for each counter and
/// key.
SELVAGE_FUNCTION Vec<std::uint32_t, 4> philox(Vec<std::uint32_t, 4> counter,
                                              Vec<std::uint32_t, 2> key) {
  const auto high = [](std::uint64_t word) { return static_cast<std::uint32_t>(word >> 32); };
  const auto low = [](std::uint64_t word) { return static_cast<std::uint32_t>(word); };
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * counter[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * counter[2];
    counter = {high(second) ^ counter[1] ^ key[0], low(second), high(first) ^ counter[3] ^ key[1],
               low(first)};
    key += {0x9E3779B9, 0xBB67AE85};
  }
  return counter;
}

/// A stream of 2^34 random numbers. Streams that differ in any argument are independent.
///
///     Random random(p, sample, p.step());
///     kick[p] = random.uniform() - 0.5;
class Random {
 public:
  /// Starts the stream of a point. Only the low 32 bits of `stream` and of `seed` are used. The
  /// same arguments give the same numbers, so pass the step if each step needs new ones.
  SELVAGE_FUNCTION explicit Random(Int3 point, std::int64_t stream = 0, std::int64_t seed = 0)
      : counter_{word(point[0]), word(point[1]), word(point[2]), 0},
        key_{word(stream), word(seed)} {}

  /// The next 32 random bits. Every fourth call generates four such words.
  SELVAGE_FUNCTION std::uint32_t bits() {
    if (left_ == 0) {
      ready_ = philox(counter_, key_);
      ++counter_[3];
      left_ = 4;
    }
    --left_;
    const std::uint32_t next = ready_[0];
    ready_ = {ready_[1], ready_[2], ready_[3], 0};  // An index would keep them out of registers.
    return next;
  }

  /// One of 2^32 evenly spaced numbers between 0 and 1. It is never 0, 1/2 or 1.
  SELVAGE_FUNCTION double uniform() { return (bits() + 0.5) * 0x1p-32; }

 private:
  static constexpr std::uint32_t word(std::int64_t number) {
    return static_cast<std::uint32_t>(number);
  }

  Vec<std::uint32_t, 4> counter_;
  Vec<std::uint32_t, 2> key_;
  Vec<std::uint32_t, 4> ready_{};
  int left_ = 0;
};

}  // namespace selvage
