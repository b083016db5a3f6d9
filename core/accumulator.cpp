#include <selvage/detail/accumulator.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <limits>

namespace selvage::detail {
namespace {

constexpr Word sign_bit = Word{1} << 63;
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Compared as integers, which puts NaN on top and vectorises.
double largest_magnitude(std::span<const double> values) {
  std::int64_t largest = 0;
  for (const double value : values) {
    largest = std::max(largest, static_cast<std::int64_t>(bits_of(value) & ~sign_bit));
  }
  return std::bit_cast<double>(largest);
}

/// Removes from each value the bits that survive being added to `pivot`, and returns their sum.
/// They lie on one coarse grid, so that sum is exact in any order.
double extract_leading_bits(std::span<double> values, double pivot) {
  double* const data = values.data();
  const std::size_t count = values.size();
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t n = 0; n < count; ++n) {
    const double leading = (pivot + data[n]) - pivot;
    data[n] -= leading;
    sum += leading;
  }
  return sum;
}

}  // namespace

void Accumulator::add(double value) {
  if (combine_ == Combine::sum) {
    split_into_words(value, [this](int word, Word amount) { words_[word] += amount; });
  } else {
    words_[0] = std::max(words_[0], winning_key(value, combine_));
  }
}

void Accumulator::add(std::span<double> values) {
  if (combine_ != Combine::sum) {
    Word best = words_[0];
    for (const double value : values) best = std::max(best, winning_key(value, combine_));
    words_[0] = best;
    return;
  }
  // Each pass takes 42 bits or more. Values that span a wider range than this go one by one.
  constexpr int most_passes = 5;
  for (int pass = 0; pass < most_passes; ++pass) {
    const double largest = largest_magnitude(values);
    if (largest == 0) return;
    if (!(largest < 0x1p1000)) break;
    const double pivot = std::ldexp(4.0 * most_at_once, std::ilogb(largest));
    add(extract_leading_bits(values, pivot));
  }
  for (const double value : values) add(value);
}

void Accumulator::carry() {
  if (combine_ != Combine::sum) return;
  for (int word = 0; word + 1 < digit_words; ++word) {
    // Digits of either sign keep the high words of a negative sum zero.
    const auto over = static_cast<Word>(static_cast<std::int64_t>(words_[word] + (1U << 31)) >> 32);
    words_[word] -= over << 32;
    words_[word + 1] += over;
  }
}

void Accumulator::merge_into(Word* shared) {
  carry();
  for (int word = 0; word < accumulator_words; ++word) {
    if (words_[word] == 0) continue;
    const std::atomic_ref<Word> target(shared[word]);
    if (combine_ == Combine::sum) {
      target.fetch_add(words_[word], std::memory_order_relaxed);
      continue;
    }
    Word seen = target.load(std::memory_order_relaxed);
    while (seen < words_[word] && !target.compare_exchange_weak(seen, words_[word])) {
    }
  }
}

void Accumulator::take(Word* words) {
  for (int word = 0; word < accumulator_words; ++word) {
    words_[word] =
        combine_ == Combine::sum ? words_[word] + words[word] : std::max(words_[word], words[word]);
    words[word] = 0;
  }
  carry();
}

void Accumulator::export_to(std::span<std::int64_t, accumulator_words> integers) {
  carry();
  const Word flip = combine_ == Combine::sum ? 0 : sign_bit;
  std::transform(words_.begin(), words_.end(), integers.begin(),
                 [&](Word word) { return static_cast<std::int64_t>(word ^ flip); });
}

void Accumulator::import_from(std::span<const std::int64_t, accumulator_words> integers) {
  const Word flip = combine_ == Combine::sum ? 0 : sign_bit;
  std::transform(integers.begin(), integers.end(), words_.begin(),
                 [&](std::int64_t integer) { return static_cast<Word>(integer) ^ flip; });
}

double Accumulator::rounded_sum() const {
  Accumulator sum = *this;
  sum.carry();
  int top = digit_words - 1;
  while (top > 0 && sum.words_[top] == 0) --top;
  const std::int64_t sign = static_cast<std::int64_t>(sum.words_[top]) < 0 ? -1 : 1;

  std::array<std::uint32_t, digit_words> magnitude{};
  std::int64_t carried = 0;
  for (int word = 0; word < digit_words; ++word) {
    carried += sign * static_cast<std::int64_t>(sum.words_[word]);
    magnitude[word] = static_cast<std::uint32_t>(carried);
    carried >>= 32;
  }
  top = std::max(top, 2);
  while (top > 2 && magnitude[top] == 0) --top;

  // Three digits hold more than a double does. Whatever lies below them only breaks ties.
  __uint128_t leading = 0;
  for (int word = top; word > top - 3; --word) leading = (leading << 32) | magnitude[word];
  if (std::any_of(magnitude.begin(), magnitude.begin() + top - 2, [](auto d) { return d != 0; })) {
    leading |= 1;
  }
  constexpr int lowest_exponent = -1074;
  return static_cast<double>(sign) *
         std::ldexp(static_cast<double>(leading), 32 * (top - 2) + lowest_exponent);
}

double Accumulator::value() const {
  if (combine_ == Combine::sum) {
    const bool above = words_[infinity_word] != 0;
    const bool below = words_[infinity_word + 1] != 0;
    if (words_[nan_word] != 0 || (above && below)) return not_a_number;
    if (above || below) return above ? infinity : -infinity;
    return rounded_sum();
  }
  const Word key = words_[0];
  if (key == ~Word{0}) return not_a_number;
  const Word bits = (key & sign_bit) != 0 ? key ^ sign_bit : ~key;
  const double winner = key == 0 ? -infinity : std::bit_cast<double>(bits);
  return combine_ == Combine::min ? -winner : winner;
}

}  // namespace selvage::detail
