// When a loop within a step ends.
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

/// Make one with `until`.
class Until {
 public:
  explicit Until(detail::Ending ending) : ending_(std::move(ending)) {}

  /// After so many passes the step goes on, done or not.
  Until at_most(std::int64_t passes) const {
    Until limited = *this;
    limited.ending_.most_passes = passes;
    return limited;
  }
  /// If so many passes do not end the loop, the run fails with the history of its first reduction.
  Until or_fail_after(std::int64_t passes) const {
    Until limited = *this;
    limited.ending_.failing_passes = passes;
    return limited;
  }

  const detail::Ending& ending() const { return ending_; }

 private:
  detail::Ending ending_;
};

/// After each pass, every rank calls `is_done` with the results of these reductions, and with
/// nothing else to go by. The loop computes the first. If that is NaN, the run fails.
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
