#include <selvage/detail/accumulator.hpp>

#include <algorithm>
#include <atomic>

namespace selvage::detail {
namespace {

constexpr Word sign_bit = Word{1} << 63;

bool is_all_zero(std::span<const double> values) {
  Word any = 0;
  for (const double value : values) any |= bits_of(value);
  return (any & ~sign_bit) == 0;
}

/// Where a field is still at rest, whole stretches contribute nothing.
std::span<double> without_outer_zeros(std::span<double> values) {
  constexpr std::size_t stretch = 64;
  while (values.size() >= stretch && is_all_zero(values.last<stretch>())) {
    values = values.first(values.size() - stretch);
  }
  while (values.size() >= stretch && is_all_zero(values.first<stretch>())) {
    values = values.subspan(stretch);
  }
  return values.size() < stretch && is_all_zero(values) ? values.first(0) : values;
}

/// Without the bit that tells the smallest values from zero, which is faster.
int largest_magnitude(std::span<const double> values) {
  int largest = 0;
  for (const double value : values) {
    largest = std::max(largest, static_cast<int>(bits_of(value) >> 32) & 0x7fffffff);
  }
  return largest;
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
  values = without_outer_zeros(values);
  // Traces and the noise ahead of a wave lie far below the largest values, and take further passes.
  for (int pass = 0; pass < 3; ++pass) {
    if (values.empty() || take_leading_slices(values)) return;
  }
  for (const double value : values) {
    if (value != 0) add(value);
  }
}

/// Two slices hold all of the values that are within 2^43 of the largest. Says whether that is all.
bool Accumulator::take_leading_slices(std::span<double> values) {
  const int magnitude = largest_magnitude(values);
  if (magnitude >= Slice::too_large) return false;
  const Slice high = Slice::leading(magnitude);
  const Slice low = high.next();
  std::int64_t high_sum = 0;
  std::int64_t low_sum = 0;
  Word left = 0;
  for (double& value : values) {
    high_sum += high.take(value);
    low_sum += low.take(value);
    left |= bits_of(value);
  }
  const auto add_digit = [this](int word, Word digit) { words_[word] += digit; };
  split_into_words(Term{high_sum, high.lowest_bit()}, add_digit);
  split_into_words(Term{low_sum, low.lowest_bit()}, add_digit);
  return (left & ~sign_bit) == 0;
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

double Accumulator::value() const {
  std::array words = words_;
  return value_in(words.data(), combine_);
}

}  // namespace selvage::detail
