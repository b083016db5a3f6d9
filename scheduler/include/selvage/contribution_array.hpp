/// @file
/// How a kernel contributes to an array of reductions.
#pragma once

#include <selvage/detail/device_reduction.hpp>
#include <selvage/views.hpp>

namespace selvage {

/// A kernel's parameter for an array of reductions that it computes, such as a `Sum<double[]>`.
class ContributionArray {
 public:
  ///@{
  /// For the runtime: with the host's accumulators, or with a device's words.
  constexpr ContributionArray(void* totals, int size, detail::Combine how,
                              const detail::AccessChecker* checker = nullptr)
      : totals_(totals), size_(size), how_(how), checker_(checker) {}
  constexpr ContributionArray(int size, detail::Combine how, detail::Word* words)
      : totals_(words), size_(size), how_(how), is_on_device_(true) {}
  ///@}

  /// The number of members.
  constexpr int size() const { return size_; }

  /// Contributes a value to one member's sum, minimum or maximum. A point may do so any number of
  /// times, and may choose the member by its data, as for a histogram.
  SELVAGE_FUNCTION void add(int member, double value) const {
#if SELVAGE_DEVICE_CODE
    if (SELVAGE_ON_GPU || is_on_device_)
      return detail::add_to_member(static_cast<detail::Word*>(totals_), member, value, how_);
#endif
#if !SELVAGE_ON_GPU
    detail::check_component(checker_, member);
    static_cast<detail::Accumulator*>(totals_)[member].add(value);
#endif
  }

 private:
  void* totals_;
  int size_;
  [[maybe_unused]] detail::Combine how_;
  [[maybe_unused]] bool is_on_device_ = false;
  [[maybe_unused]] const detail::AccessChecker* checker_ = nullptr;
};

}  // namespace selvage
