#include "scheduler/kernels/fold.hpp"

#include <selvage/detail/queue.hpp>

namespace selvage {

#ifdef SELVAGE_BACKEND_CUDA
namespace {

/// A block takes one word of one component, and each of its threads two shards of that.
__global__ void fold_words(const Fold fold) {
  using detail::Word;
  static_assert(detail::device_shards == 2 * 32);
  const auto combined = [&](Word a, Word b) {
    return fold.combine == detail::Combine::sum ? a + b : max(a, b);
  };
  const unsigned word = blockIdx.x + blockIdx.y * detail::accumulator_words;
  const unsigned shard_words = fold.components * detail::accumulator_words;
  Word* first = fold.shards + word + 2 * threadIdx.x * shard_words;
  Word total = combined(first[0], first[shard_words]);
  first[0] = first[shard_words] = 0;
  for (int lanes = 16; lanes > 0; lanes /= 2) {
    total = combined(total, __shfl_down_sync(~0U, total, lanes));
  }
  if (threadIdx.x == 0 && total != 0) fold.total[word] = total;  // The host leaves zeros there.
}

}  // namespace

void launch_fold(const Fold& fold, Queue& queue) {
  static const std::string label = "collect reduction";
  const dim3 words(fold.combine == detail::Combine::sum ? detail::accumulator_words : 1,
                   fold.components);
  queue.launch_plain(label,
                     [&](cudaStream_t stream) { fold_words<<<words, 32, 0, stream>>>(fold); });
}
#else
void launch_fold(const Fold& /*fold*/, Queue& /*queue*/) {
  throw std::logic_error("only a GPU has replicas of a reduction");
}
#endif

}  // namespace selvage
