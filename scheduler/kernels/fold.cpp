#include "scheduler/kernels/fold.hpp"

#include <selvage/detail/queue.hpp>

#include <utility>

namespace selvage {
namespace {

using detail::accumulator_words;
using detail::Word;

SELVAGE_FUNCTION void set_result(const Fold& fold, int component, double value) {
  fold.result[fold.components + component] = fold.result[component];
  if (fold.is_boolean) value = value > 0 ? 1 : 0;
  fold.result[component] = value;
}

/// An emulated device has one shard.
void fold_on_host(const Fold& fold) {
  for (int component = 0; component < fold.components; ++component) {
    const std::int64_t first = std::int64_t{component} * accumulator_words;
    std::array<Word, accumulator_words> words{};
    for (int n = 0; n < accumulator_words; ++n)
      fold.total[first + n] = words[n] = std::exchange(fold.shards[first + n], 0);
    if (fold.result != nullptr)
      set_result(fold, component, detail::value_in(words.data(), fold.combine));
  }
}

#ifdef SELVAGE_HAS_DEVICE
/// A team takes one component, and each of its threads one word of some shards.
struct FoldWords {
  static constexpr int groups = 8;
  static constexpr int most_threads = groups * accumulator_words;
  static constexpr int registers = 0;
  static constexpr bool has_teams = true;

  struct Scratch {
    Word words[groups * accumulator_words];
    int end;           ///< Of the words that are not zero.
    int reversed_end;  ///< Likewise, counted down from the highest digit.
  };

  Fold fold;

  SELVAGE_DEVICE_FUNCTION Word combined(Word a, Word b) const {
    return fold.combine == detail::Combine::sum ? a + b : std::max(a, b);
  }

  SELVAGE_DEVICE_FUNCTION Word take(Word* words, int group) const {
    constexpr int shards = detail::device_shards / groups;
    const std::int64_t shard_words = std::int64_t{fold.components} * accumulator_words;
    words += shard_words * group * shards;
    Word total = 0;
    SELVAGE_UNROLL
    for (int n = 0; n < shards; ++n) total = combined(total, words[n * shard_words]);
    SELVAGE_UNROLL
    for (int n = 0; n < shards; ++n) words[n * shard_words] = 0;
    return total;
  }

  template <class Team>
  SELVAGE_DEVICE_FUNCTION void run_team(const Team& team) const {
    Scratch& shared = *reinterpret_cast<Scratch*>(team.scratch());
    const std::int64_t first = std::int64_t{team.block[0]} * accumulator_words;
    const bool leads = team.index[0] == 0;
    for (int n = team.index[0]; n < most_threads; n += team.size[0])
      shared.words[n] = take(fold.shards + first + n % accumulator_words, n / accumulator_words);
    if (leads) shared.end = shared.reversed_end = 0;
    team.barrier();

    for (int word = team.index[0]; word < accumulator_words; word += team.size[0]) {
      Word total = 0;
      for (int n = word; n < most_threads; n += accumulator_words)
        total = combined(total, shared.words[n]);
      shared.words[word] = total;
      if (total == 0) continue;  // The host leaves zeros there.
      fold.total[first + word] = total;
      detail::atomic_max(&shared.end, word + 1);
      detail::atomic_max(&shared.reversed_end, detail::digit_words - word);
    }
    team.barrier();
    if (!leads || fold.result == nullptr) return;
    set_result(fold, team.block[0],
               detail::value_in(shared.words, fold.combine,
                                detail::digit_words - shared.reversed_end, shared.end));
  }
};
static_assert(FoldWords::has_teams);  // nvcc does not count its use in a concept.
#endif

}  // namespace

void launch_fold(const Fold& fold, Queue& queue) {
  static const std::string label = "collect reduction";
  if (queue.emulate) {
    const detail::SweepPiece none{};
    queue.launch_emulated({&label, &queue, {}, {&none, 1}, nullptr}, 0,
                          [fold](const detail::Sweep& /*sweep*/) { fold_on_host(fold); });
    return;
  }
#ifdef SELVAGE_HAS_DEVICE
  queue.launch_on_device(
      label, {{fold.components, 1, 1}, {FoldWords::most_threads, 1, 1}, sizeof(FoldWords::Scratch)},
      FoldWords{fold});
#endif
}

}  // namespace selvage
