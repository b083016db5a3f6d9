// One argument of a kernel, as one device thread holds it.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <selvage/array_views.hpp>
#include <selvage/contribution_array.hpp>
#include <selvage/detail/accumulator.hpp>
#include <selvage/detail/sweep.hpp>
#include <selvage/detail/values.hpp>

namespace selvage::detail {

inline constexpr int most_thread_points = 16;

template <class View>
struct DeviceArgument {
  __device__ __forceinline__ auto open(const Binding& binding, Approach approach) const {
    return Parameter<View>::from(binding, approach);
  }
  __device__ __forceinline__ void keep(int /*place*/) const {}
  template <int Count>
  __device__ __forceinline__ void close() const {}
};

/// The threads of a warp combine their few points at once, and add that to memory. A
/// thread that kept a sum of its own would need twice the registers, and run at half the speed.
template <class T, Combine How>
class DeviceArgument<Contribution<Reduction<T, How>>> {
  using Warp = cooperative_groups::coalesced_group;

 public:
  __device__ __forceinline__ T& open(const Binding& binding, Approach /*approach*/) {
    words_ = static_cast<Word*>(binding.data);
    return point_ = identity<T, How>();
  }
  /// Combining branches, which would keep the next point's loads from starting.
  __device__ __forceinline__ void keep(int place) { kept_[place] = point_; }

  /// Contributes the first `Count` points that were kept.
  template <int Count>
  __device__ __forceinline__ void close() const {
    const Warp warp = cooperative_groups::coalesced_threads();
    const unsigned shard = (blockIdx.x + blockIdx.y + blockIdx.z) % device_shards;
#pragma unroll
    for (int component = 0; component < components_of<T>; ++component) {
      double values[Count];
#pragma unroll
      for (int n = 0; n < Count; ++n) values[n] = component_of(kept_[n], component);
      contribute(warp, values, words_ + (shard * components_of<T> + component) * accumulator_words);
    }
  }

  template <int Count>
  __device__ __forceinline__ static void contribute(const Warp& warp, double (&values)[Count],
                                                    Word* words) {
    if constexpr (How == Combine::sum) {
      add_up(warp, values, AtomicAdd{words});
    } else {
      pick_winner(warp, values, words);
    }
  }

 private:
  struct AtomicAdd {
    Word* words;
    __device__ __forceinline__ void operator()(int word, Word digit) const {
      atomicAdd(words + word, digit);
    }
  };

  __device__ __noinline__ static void add_alone(double value, AtomicAdd add) {
    if (value != 0) split_into_words(value, add);
  }

  template <class Integer>
  __device__ __forceinline__ static Integer largest(const Warp& warp, Integer value) {
    return cooperative_groups::reduce(warp, value, cooperative_groups::greater<Integer>());
  }
  template <int Count>
  __device__ __forceinline__ static int largest_magnitude(const Warp& warp,
                                                          const double (&values)[Count]) {
    int magnitude = 0;
    for (const double value : values) magnitude = max(magnitude, magnitude_of(value));
    return largest(warp, magnitude);
  }
  /// The hardware adds 32 bits across a warp, so this goes in two halves.
  __device__ __forceinline__ static std::int64_t total(const Warp& warp, std::int64_t amount) {
    constexpr int half = 27;
    const int high = cooperative_groups::reduce(warp, static_cast<int>(amount >> half),
                                                cooperative_groups::plus<int>());
    const unsigned low =
        cooperative_groups::reduce(warp, static_cast<unsigned>(amount) & ((1U << half) - 1),
                                   cooperative_groups::plus<unsigned>());
    return std::int64_t{high} * (1 << half) + low;
  }

  template <int Count>
  __device__ __forceinline__ static void add_up(const Warp& warp, double (&values)[Count],
                                                const AtomicAdd& add) {
    static_assert(Count <= 16, "`total` has room for 52 bits");
    int ceiling = Slice::too_large;
    for (int magnitude = largest_magnitude(warp, values); magnitude != 0;
         magnitude = largest_magnitude(warp, values)) {
      if (magnitude >= Slice::too_large) {
#pragma unroll
        for (const double value : values) add_alone(value, add);
        return;
      }
      // Among the subnormal numbers, a magnitude does not say where the leading bit is.
      const Slice high = Slice::leading(magnitude).at_most(ceiling);
      const Slice low = high.next();
      ceiling = low.next().lowest_bit();
      std::int64_t amounts[2] = {};
      for (double& value : values) {
        amounts[0] += high.take(value);
        amounts[1] += low.take(value);
      }
      const Term terms[] = {{total(warp, amounts[0]), high.lowest_bit()},
                            {total(warp, amounts[1]), low.lowest_bit()}};
      // A thread for each digit makes it one request to memory.
#pragma unroll 1
      for (int n = warp.thread_rank(); n < 2 * Term::digits; n += warp.size()) {
        const Term term = n < Term::digits ? terms[0] : terms[1];
        const int digit = n < Term::digits ? n : n - Term::digits;
        add(term.word(digit), term.digit(digit));
      }
    }
  }

  template <int Count>
  __device__ __forceinline__ static void pick_winner(const Warp& warp,
                                                     const double (&values)[Count], Word* word) {
    Word key = 0;
    for (const double value : values) key = max(key, winning_key(value, How));
    const unsigned high = largest(warp, static_cast<unsigned>(key >> 32));
    const unsigned low = largest(warp, key >> 32 == high ? static_cast<unsigned>(key) : 0U);
    if (warp.thread_rank() == 0) atomicMax(word, (Word{high} << 32) | low);
  }

  Word* words_ = nullptr;
  T point_{};
  T kept_[most_thread_points] = {};
};

/// A thread cannot keep a value for each of any number of members, so it contributes at once.
template <Combine How>
class DeviceArgument<Contribution<Reduction<double[], How>>> {
 public:
  __device__ __forceinline__ ContributionArray open(const Binding& binding,
                                                    Approach /*approach*/) const {
    const unsigned shard = (blockIdx.x + blockIdx.y + blockIdx.z) % device_shards;
    return {static_cast<Word*>(binding.data) + shard * binding.components * accumulator_words,
            binding.components, How};
  }
  __device__ __forceinline__ void keep(int /*place*/) const {}
  template <int Count>
  __device__ __forceinline__ void close() const {}
};

/// The threads of a warp that add to the same words do so together.
__device__ __forceinline__ void add_to_member(Word* words, int member, double value, Combine how) {
  words += member * accumulator_words;
  const auto same = cooperative_groups::labeled_partition(
      cooperative_groups::coalesced_threads(),
      static_cast<int>(reinterpret_cast<std::uintptr_t>(words) / sizeof(Word) & 0x7fffffff));
  double values[] = {value};
  if (how == Combine::sum) {
    DeviceArgument<Contribution<Sum<>>>::contribute(same, values, words);
  } else if (how == Combine::min) {
    DeviceArgument<Contribution<Min<>>>::contribute(same, values, words);
  } else {
    DeviceArgument<Contribution<Max<>>>::contribute(same, values, words);
  }
}

}  // namespace selvage::detail
