/// @file
/// How a kernel contributes to an array of reductions.
#pragma once

#include <selvage/detail/accumulator.hpp>
#include <selvage/views.hpp>

namespace selvage {

#ifdef __CUDACC__
namespace detail {
/// `words` are those of the first member.
__device__ __forceinline__ void add_to_member(Word* words, int member, double value, Combine how);
}  // namespace detail
#endif

/// A kernel's parameter for an array of reductions that it computes, such as a `Sum<double[]>`.
class ContributionArray {
 public:
  /// For the runtime. `totals` are accumulators on the host, and their words on a GPU.
  constexpr ContributionArray(void* totals, int size, detail::Combine how,
                              const detail::AccessChecker* checker = nullptr)
      : totals_(totals), size_(size), how_(how), checker_(checker) {}

  /// The number of members.
  constexpr int size() const { return size_; }

  /// Contributes a value to one member's sum, minimum or maximum. A point may do so any number of
  /// times, and may choose the member by its data, as for a histogram.
  SELVAGE_FUNCTION void add(int member, double value) const {
#ifdef __CUDA_ARCH__
    detail::add_to_member(static_cast<detail::Word*>(totals_), member, value, how_);
#else
    detail::check_component(checker_, member);
    static_cast<detail::Accumulator*>(totals_)[member].add(value);
#endif
  }

 private:
  void* totals_;
  int size_;
  [[maybe_unused]] detail::Combine how_;
  const detail::AccessChecker* checker_;
};

}  // namespace selvage
