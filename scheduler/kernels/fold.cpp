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

#ifdef SELVAGE_BACKEND_CUDA
constexpr int shard_groups = 8;

/// A block takes one component, and each of its threads one word of some shards.
__global__ void fold_words(const Fold fold) {
  constexpr int own_shards = detail::device_shards / shard_groups;
  __shared__ Word words[shard_groups][accumulator_words];
  __shared__ int first, end;
  const auto combined = [&](Word a, Word b) {
    return fold.combine == detail::Combine::sum ? a + b : max(a, b);
  };
  const int word = static_cast<int>(threadIdx.x);
  const unsigned place = blockIdx.x * accumulator_words + word;
  const unsigned shard_words = fold.components * accumulator_words;
  Word* own = fold.shards + place + threadIdx.y * own_shards * shard_words;
  Word total = 0;
#pragma unroll
  for (int n = 0; n < own_shards; ++n) total = combined(total, own[n * shard_words]);
#pragma unroll
  for (int n = 0; n < own_shards; ++n) own[n * shard_words] = 0;
  words[threadIdx.y][word] = total;
  const bool leads = word == 0 && threadIdx.y == 0;
  if (leads) first = detail::digit_words, end = 0;
  __syncthreads();

  if (threadIdx.y == 0) {
    for (int group = 1; group < shard_groups; ++group) total = combined(total, words[group][word]);
    words[0][word] = total;
    if (total != 0) {  // The host leaves zeros there.
      fold.total[place] = total;
      atomicMin(&first, word);
      atomicMax(&end, word + 1);
    }
  }
  __syncthreads();
  if (leads && fold.result != nullptr)
    set_result(fold, blockIdx.x, detail::value_in(words[0], fold.combine, first, end));
}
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
#ifdef SELVAGE_BACKEND_CUDA
  queue.launch_plain(label, [&](cudaStream_t native) {
    fold_words<<<fold.components, dim3(accumulator_words, shard_groups), 0, native>>>(fold);
  });
#endif
}

}  // namespace selvage
