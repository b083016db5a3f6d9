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
inline constexpr int device_shards = 64;

SELVAGE_FUNCTION Word bits_of(double value) {
  Word bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

SELVAGE_FUNCTION double double_of(Word bits) {
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/// The exponent field, and below it the leading bits. It is zero only for zero, and highest for
/// NaN.
SELVAGE_FUNCTION int magnitude_of(double value) {
  const Word bits = bits_of(value);
  return static_cast<int>((bits >> 32) & 0x7fffffff) | (static_cast<unsigned>(bits) != 0 ? 1 : 0);
}

/// `amount` x 2^`lowest_bit`, where bit 0 is the least double above zero. It spans three words.
struct Term {
  static constexpr int digits = 3;
  std::int64_t amount;
  int lowest_bit;

  constexpr int word(int n) const { return (lowest_bit >> 5) + n; }
  constexpr Word digit(int n) const {
    const int shift = lowest_bit & 31;
    const std::int64_t rest = amount >> (32 - shift);
    if (n == 2) return static_cast<Word>(rest >> 32);
    return (n == 0 ? static_cast<Word>(amount) << shift : static_cast<Word>(rest)) & 0xffffffff;
  }
};

/// Calls `add(word, digit)` for each word that a term or a value changes in a sum.
template <class Add>
SELVAGE_FUNCTION void split_into_words(const Term& term, const Add& add) {
  for (int n = 0; n < Term::digits; ++n) add(term.word(n), term.digit(n));
}

template <class Add>
SELVAGE_FUNCTION void split_into_words(double value, const Add& add) {
  const Word bits = bits_of(value);
  const bool negative = (bits >> 63) != 0;
  const int exponent = static_cast<int>((bits >> 52) & 0x7ff);
  auto mantissa = static_cast<std::int64_t>(bits & ((Word{1} << 52) - 1));
  if (exponent == 0x7ff) {
    add(mantissa != 0 ? nan_word : infinity_word + (negative ? 1 : 0), Word{1});
    return;
  }
  if (exponent != 0) mantissa |= std::int64_t{1} << 52;
  split_into_words(Term{negative ? -mantissa : mantissa, exponent == 0 ? 0 : exponent - 1}, add);
}

/// A range of bits of the sum. Many values give up their parts of one slice in three additions
/// each, with no branch, and those parts add up as integers.
class Slice {
 public:
  static constexpr int bits = 48;
  /// From this magnitude on, the additions could overflow.
  static constexpr int too_large = 2000 << 20;

  /// The slice that holds the leading bits of values up to this magnitude.
  SELVAGE_FUNCTION static Slice leading(int magnitude) {
    return Slice((magnitude >> 20) + 52 - bits);
  }
  SELVAGE_FUNCTION Slice next() const { return Slice(lowest_bit_ > bits ? lowest_bit_ - bits : 0); }
  SELVAGE_FUNCTION Slice at_most(int bit) const {
    return Slice(lowest_bit_ < bit ? lowest_bit_ : bit);
  }
  SELVAGE_FUNCTION int lowest_bit() const { return lowest_bit_; }

  /// Rounds `value` to this slice, and leaves the remainder. No higher slice may hold any of it.
  SELVAGE_FUNCTION std::int64_t take(double& value) const {
    const Word pivot = (static_cast<Word>(lowest_bit_ + 1) << 52) | (Word{1} << 51);
    const double rounded = double_of(pivot) + value;
    value -= rounded - double_of(pivot);
    return static_cast<std::int64_t>(bits_of(rounded) - pivot);
  }

 private:
  constexpr explicit Slice(int lowest_bit) : lowest_bit_(lowest_bit) {}
  int lowest_bit_;
};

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
  static constexpr int most_at_once = 512;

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
  bool take_leading_slices(std::span<double> values);
  void carry();
  double rounded_sum() const;

  Combine combine_;
  std::array<Word, accumulator_words> words_{};
};

}  // namespace selvage::detail
