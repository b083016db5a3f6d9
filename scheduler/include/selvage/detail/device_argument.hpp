// One argument of a kernel, as one device thread holds it.
#pragma once

#include <selvage/detail/accumulator.hpp>
#include <selvage/detail/sweep.hpp>
#include <selvage/detail/values.hpp>

#include <Kokkos_Core.hpp>

namespace selvage::detail {

template <class View>
struct DeviceArgument {
  __device__ __forceinline__ explicit DeviceArgument(unsigned /*thread*/) {}
  __device__ __forceinline__ auto open(const Binding& binding, bool in_scratch = false) const {
    return Parameter<View>::from(binding, {nullptr, in_scratch});
  }
  __device__ __forceinline__ void close() const {}
  __device__ __forceinline__ void keep(int /*place*/) const {}
  __device__ __forceinline__ void close_kept() const {}
  __device__ __forceinline__ void finish() const {}
};

/// A thread keeps its sum exactly in a few doubles. Only what does not fit goes to memory early.
template <class T, Combine How>
class DeviceArgument<Contribution<Reduction<T, How>>> {
 public:
  __device__ __forceinline__ explicit DeviceArgument(unsigned thread)
      : replica_(thread % device_replicas) {}

  __device__ __forceinline__ T& open(const Binding& binding, bool /*in_scratch*/ = false) {
    words_ = static_cast<Word*>(binding.data);
    return point_ = identity<T, How>();
  }

  /// Adding up branches, which would keep the next point's loads from starting.
  __device__ __forceinline__ void keep(int place) { kept_[place] = point_; }
  __device__ __forceinline__ void close_kept() {
    for (const T& point : kept_) add(point);
  }
  __device__ __forceinline__ void close() { add(point_); }

  __device__ __forceinline__ void finish() const {
    for (int component = 0; component < components && words_ != nullptr; ++component) {
      if constexpr (How == Combine::sum) {
        for (const double term : terms_[component]) deposit(component, term);
      } else {
        Kokkos::atomic_fetch_max(words_of(component), keys_[component]);
      }
    }
  }

 private:
  static constexpr int components = components_of<T>;

  __device__ __forceinline__ void add(const T& point) {
    for (int component = 0; component < components; ++component) {
      double value = component_of(point, component);
      if constexpr (How == Combine::sum) {
        if (fabs(value) < 0x1p960) {  // far from overflow, and not NaN
          for (double& term : terms_[component]) value = add_exactly(term, value);
        }
        if (value != 0) start_afresh(component, value);
      } else {
        const Word key = winning_key(value, How);
        if (key > keys_[component]) keys_[component] = key;
      }
    }
  }

  /// Adds `value` to `term`, and returns the rounding error.
  __device__ __forceinline__ static double add_exactly(double& term, double value) {
    const double sum = term + value;
    const double taken = sum - term;
    const double error = (term - (sum - taken)) + (value - taken);
    term = sum;
    return error;
  }

  struct AtomicAdd {
    Word* words;
    __device__ __forceinline__ void operator()(int word, Word amount) const {
      Kokkos::atomic_add(words + word, amount);
    }
  };

  __device__ __forceinline__ Word* words_of(int component) const {
    return words_ + (replica_ * components + component) * accumulator_words;
  }
  __device__ __forceinline__ void deposit(int component, double value) const {
    split_into_words(value, AtomicAdd{words_of(component)});
  }

  __attribute__((noinline)) __device__ static void deposit_all(Word* words, double a, double b,
                                                               double c, double d) {
    for (const double term : {a, b, c, d}) split_into_words(term, AtomicAdd{words});
  }
  /// The next values are likely nearer to the last one's size than to the sum's.
  __device__ __forceinline__ void start_afresh(int component, double rest) {
    double(&terms)[3] = terms_[component];
    deposit_all(words_of(component), terms[0], terms[1], terms[2], rest);
    for (double& term : terms) term = 0;
  }

  unsigned replica_;
  Word* words_ = nullptr;
  T point_{};
  T kept_[ThreadMap::depth] = {};
  double terms_[components][3] = {};
  Word keys_[components] = {};
};

}  // namespace selvage::detail
