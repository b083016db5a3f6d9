// Reductions whose result does not depend on order, on the host and on a device alike.
//
// A sum is held exactly, as a fixed-point number that spans the whole range of a double, in words
// of 32 bits with room for carries. A minimum or maximum is one key, with NaN above all else.
// Either way, partial results combine by integer arithmetic, and all-zero words mean "nothing yet".
#pragma once

#include <selvage/detail/function.hpp>
#include <selvage/variables.hpp>

#include <cstring>
#include <span>

namespace selvage::detail {

using Word = unsigned long long;  // NOLINT(google-runtime-int): the type of CUDA's atomics

inline constexpr int digit_words = 69;
inline constexpr int nan_word = digit_words;
inline constexpr int infinity_word = nan_word + 1;  // and negative infinity after it
inline constexpr int accumulator_words = infinity_word + 2;

/// Device threads share this many accumulators, so that their atomic adds seldom collide.
inline constexpr int device_replicas = 64;

SELVAGE_FUNCTION Word bits_of(double value) {
  Word bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

/// Calls `add(word, amount)` for each word that `value` changes in a sum.
template <class Add>
SELVAGE_FUNCTION void split_into_words(double value, const Add& add) {
  const Word bits = bits_of(value);
  const bool negative = (bits >> 63) != 0;
  const int exponent = static_cast<int>((bits >> 52) & 0x7ff);
  Word mantissa = bits & ((Word{1} << 52) - 1);
  if (exponent == 0x7ff) {
    add(mantissa != 0 ? nan_word : infinity_word + (negative ? 1 : 0), Word{1});
    return;
  }
  if (exponent != 0) mantissa |= Word{1} << 52;
  const int lowest_bit = exponent == 0 ? 0 : exponent - 1;
  Word digit = (mantissa << (lowest_bit % 32)) & 0xffffffff;
  Word rest = mantissa >> (32 - lowest_bit % 32);
  for (int word = lowest_bit / 32; digit != 0 || rest != 0; ++word) {
    add(word, negative ? 0 - digit : digit);
    digit = rest & 0xffffffff;
    rest >>= 32;
  }
}

/// A key that is larger for the value that wins a minimum or a maximum.
SELVAGE_FUNCTION Word winning_key(double value, Combine combine) {
  constexpr Word sign = Word{1} << 63;
  const Word bits = bits_of(value) ^ (combine == Combine::min ? sign : 0);
  const Word key = (bits & sign) != 0 ? ~bits : bits | sign;
  return value != value ? ~Word{0} : key;  // NOLINT(misc-redundant-expression): NaN
}

/// One component of a reduction, on the host.
class Accumulator {
 public:
  static constexpr int most_at_once = 256;

  explicit Accumulator(Combine combine = Combine::sum) : combine_(combine) {}

  void add(double value);
  /// Adds up to `most_at_once` values, several times faster than one by one. It overwrites them.
  void add(std::span<double> values);

  /// Adds this to words that other threads may be adding to.
  void merge_into(Word* shared);
  /// Adds those words to this, and zeroes them.
  void take(Word* words);

  /// The words as signed integers, which MPI's sum or maximum combines; and back again.
  void export_to(std::span<std::int64_t, accumulator_words> integers);
  void import_from(std::span<const std::int64_t, accumulator_words> integers);

  /// A sum is correctly rounded. With no values: 0, infinity for a minimum, else minus infinity.
  double value() const;

 private:
  void carry();
  double rounded_sum() const;

  Combine combine_;
  std::array<Word, accumulator_words> words_{};
};

}  // namespace selvage::detail
