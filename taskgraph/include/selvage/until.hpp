/// @file
/// When a loop within a step ends.
#pragma once

#include <selvage/variables.hpp>

#include <limits>
#include <span>
#include <utility>

namespace selvage {

namespace detail {

struct Ending {
  std::vector<Variable> reductions;
  /// Takes the components of each of those.
  std::function<bool(std::span<const double* const>)> is_done;
  std::int64_t most_passes = std::numeric_limits<std::int64_t>::max();
  std::int64_t failing_passes = most_passes;
};

}  // namespace detail

/// The stopping rule of `Tasks::repeat`. Make one with `until`.
class Until {
 public:
  explicit Until(detail::Ending ending) : ending_(std::move(ending)) {}

  /// A copy that ends the loop after this many passes, converged or not. The step then continues.
  Until at_most(std::int64_t passes) const {
    Until limited = *this;
    limited.ending_.most_passes = passes;
    return limited;
  }
  /// A copy that ends the run with status 1, and prints the history of the first reduction, if the
  /// loop has not ended after this many passes.
  Until or_fail_after(std::int64_t passes) const {
    Until limited = *this;
    limited.ending_.failing_passes = passes;
    return limited;
  }

  /// For the runtime: the rule and its limits.
  const detail::Ending& ending() const { return ending_; }

 private:
  detail::Ending ending_;
};

/// Ends a loop when `is_done(results...)` is true. After each pass, every rank calls it with the
/// results of these reductions, so it must depend on nothing else. The loop must compute the first
/// reduction. If that is NaN, the run fails.
template <class Done, class... Reductions>
  requires(sizeof...(Reductions) > 0 &&
           std::is_invocable_r_v<bool, const Done&, typename Reductions::Value...>)
Until until(const Done& is_done, const Reductions&... reductions) {
  const auto call = [is_done]<std::size_t... N>(std::span<const double* const> results,
                                                std::index_sequence<N...> /*order*/) {
    return is_done(detail::value_of<typename Reductions::Value>(results[N])...);
  };
  return Until({{reductions.variable()...}, [call](std::span<const double* const> results) {
                  return call(results, std::index_sequence_for<Reductions...>{});
                }});
}

}  // namespace selvage
