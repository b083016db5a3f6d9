/// @file
/// The conditions on which a component ends the run or rejects a step.
#pragma once

#include <selvage/variables.hpp>

#include <span>
#include <utility>

namespace selvage {

/// A test on the results of reductions. Make one with `when`.
struct StepCondition {
  std::vector<detail::Variable> reductions;  ///< The reductions that it tests.
  /// The test, which takes the components of each result.
  std::function<bool(std::span<const double* const>)> holds;
  /// If set, it takes the same and says what has happened, for an error that ends the run.
  std::function<std::string(std::span<const double* const>)> describe = nullptr;
};

namespace detail {

/// Lets a function of the reductions' values take their components.
template <class... Reductions, class Function>
auto on_components(const Function& function) {
  const auto call = [function]<std::size_t... N>(std::span<const double* const> results,
                                                 std::index_sequence<N...> /*order*/) {
    return function(value_of<typename Reductions::Value>(results[N])...);
  };
  return [call](std::span<const double* const> results) {
    return call(results, std::index_sequence_for<Reductions...>{});
  };
}

}  // namespace detail

/// The condition that `test(results...)` is true. Every rank calls it with the results of these
/// reductions, so it must depend on nothing else.
template <class Test, class... Reductions>
  requires(sizeof...(Reductions) > 0 &&
           std::is_invocable_r_v<bool, const Test&, typename Reductions::Value...>)
StepCondition when(const Test& test, const Reductions&... reductions) {
  return {{reductions.variable()...}, detail::on_components<Reductions...>(test)};
}

/// The condition that an `Any` or an `All` is true.
template <detail::Combine How>
StepCondition when(const Reduction<bool, How>& reduction) {
  return when([](bool result) { return result; }, reduction);
}

/// How a rejected step is redone.
struct RedoRule {
  double factor = 0.5;  ///< Scales the step size. It must lie between 0 and 1.
  int most_redos = 30;  ///< Of one step. One more rejection ends the run with status 1.
};

}  // namespace selvage
