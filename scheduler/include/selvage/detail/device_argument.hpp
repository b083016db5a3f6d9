// One argument of a kernel, as one device thread holds it.
#pragma once

#include <selvage/detail/accumulator.hpp>
#include <selvage/detail/values.hpp>

#include <Kokkos_Core.hpp>

namespace selvage::detail {

template <class View>
struct DeviceArgument {
  SELVAGE_FUNCTION explicit DeviceArgument(unsigned /*thread*/) {}
  SELVAGE_FUNCTION auto open(const Binding& binding) const {
    return Parameter<View>::from(binding);
  }
  SELVAGE_FUNCTION void close() const {}
  SELVAGE_FUNCTION void finish() const {}
};

/// A thread keeps its sum exactly in a few doubles. Only what does not fit goes to memory early.
template <class T, Combine How>
class DeviceArgument<Contribution<Reduction<T, How>>> {
 public:
  SELVAGE_FUNCTION explicit DeviceArgument(unsigned thread) : replica_(thread % device_replicas) {}

  SELVAGE_FUNCTION T& open(const Binding& binding) {
    words_ = static_cast<Word*>(binding.data);
    return point_ = identity<T, How>();
  }

  SELVAGE_FUNCTION void close() {
    for (int component = 0; component < components; ++component) {
      double value = component_of(point_, component);
      if constexpr (How == Combine::sum) {
        if (fabs(value) < 0x1p960) {  // far from overflow, and not NaN
          for (double& term : terms_[component]) value = add_exactly(term, value);
        }
        if (value != 0) deposit(component, value);
      } else {
        const Word key = winning_key(value, How);
        if (key > keys_[component]) keys_[component] = key;
      }
    }
  }

  SELVAGE_FUNCTION void finish() const {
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

  /// Adds `value` to `term`, and returns the rounding error.
  SELVAGE_FUNCTION static double add_exactly(double& term, double value) {
    const double sum = term + value;
    const double taken = sum - term;
    const double error = (term - (sum - taken)) + (value - taken);
    term = sum;
    return error;
  }

  struct AtomicAdd {
    Word* words;
    SELVAGE_FUNCTION void operator()(int word, Word amount) const {
      Kokkos::atomic_add(words + word, amount);
    }
  };

  SELVAGE_FUNCTION Word* words_of(int component) const {
    return words_ + (replica_ * components + component) * accumulator_words;
  }
  SELVAGE_FUNCTION void deposit(int component, double value) const {
    split_into_words(value, AtomicAdd{words_of(component)});
  }

  unsigned replica_;
  Word* words_ = nullptr;
  T point_{};
  double terms_[components][3] = {};
  Word keys_[components] = {};
};

}  // namespace selvage::detail
