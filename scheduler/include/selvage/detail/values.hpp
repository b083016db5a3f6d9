// How the values of reductions pass to and from kernels. In memory, each component is a double.
#pragma once

#include <selvage/access.hpp>
#include <selvage/array_views.hpp>

#include <limits>
#include <tuple>
#include <utility>

namespace selvage {
class ContributionArray;
}  // namespace selvage

namespace selvage::detail {

template <class T>
struct Result {};
template <class View>
inline constexpr bool is_result = false;
template <class T>
inline constexpr bool is_result<Result<T>> = true;

template <class View>
inline constexpr bool is_contribution = false;
template <class Reduction>
inline constexpr bool is_contribution<Contribution<Reduction>> = true;
template <class... Views>
inline constexpr bool reduces = (is_contribution<Views> || ...);  // NOLINT(*-redundant-*)

template <class View>
inline constexpr bool is_array = requires { typename View::Component; };
/// Such a view is made from its binding and an `Approach`.
template <class View>
inline constexpr bool is_checkable = requires(const View& view) { view.checker(); };

template <class T, Combine How>
constexpr T identity() {
  if constexpr (std::is_same_v<T, bool>) {
    return How == Combine::min;
  } else if constexpr (std::is_same_v<T, double>) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (How == Combine::sum) return 0;
    return How == Combine::min ? infinity : -infinity;
  } else {
    return T::filled(identity<double, How>());
  }
}

template <class T>
constexpr double component_of(const T& value, [[maybe_unused]] int component) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<double>(value);
  } else {
    return value[component];
  }
}

/// What a task is handed for an argument that it does not contribute to.
template <class View>
struct Parameter {
  using Type = View;
  SELVAGE_FUNCTION static View from(const Binding& binding,
                                    [[maybe_unused]] Approach approach = {}) {
    if constexpr (is_checkable<View>) {
      return View(binding, approach);
    } else {
      return View(binding);
    }
  }
};

template <class T>
struct Parameter<Result<T>> {
  using Type = T;
  SELVAGE_FUNCTION static T from(const Binding& binding, Approach /*approach*/ = {}) {
    const auto* components = static_cast<const double*>(binding.data);
    if constexpr (std::is_arithmetic_v<T>) {
      return static_cast<T>(load_constant(components));
    } else {
      T value{};
      for (int n = 0; n < components_of<T>; ++n) value[n] = load_constant(components + n);
      return value;
    }
  }
};

template <>
struct Parameter<Result<double[]>> : Parameter<ResultArray> {};

/// What a kernel is handed.
template <class View>
struct KernelParameter : Parameter<View> {};
template <class T, Combine How>
struct KernelParameter<Contribution<Reduction<T, How>>> {
  using Type = std::conditional_t<std::is_array_v<T>, ContributionArray, T&>;
};

/// Only a generic reference takes it.
struct Uncopyable {
  Uncopyable(const Uncopyable&) = delete;
};

template <class Function, std::size_t Place, class Probe, class... Parameters, std::size_t... N>
constexpr bool takes_at(std::index_sequence<N...> /*order*/) {
  return std::is_invocable_v<const Function&, std::conditional_t<N == Place, Probe, Parameters>...>;
}

template <class Function, std::size_t Place, class... Parameters>
constexpr bool copies_result_at() {
  using Parameter = std::tuple_element_t<Place, std::tuple<Parameters...>>;
  using Value = std::remove_reference_t<Parameter>;
  constexpr std::index_sequence_for<Parameters...> order;
  if constexpr (Place > 0 && std::is_reference_v<Parameter>) {
    if constexpr (takes_at<Function, Place, Value, Parameters...>(order)) {
      return !takes_at<Function, Place, Uncopyable&, Parameters...>(order);
    }
  }
  return false;
}

/// After the first of `Parameters`, the references are contributions to reductions. A function that
/// took a copy of one would compile, and contribute nothing.
template <class Function, class... Parameters>
constexpr bool keeps_contributions() {
  constexpr bool copies_one = []<std::size_t... N>(std::index_sequence<N...> /*order*/) {
    return (copies_result_at<Function, N, Parameters...>() || ...);
  }(std::index_sequence_for<Parameters...>{});
  static_assert(!copies_one,
                "A reduction that the task computes must be taken by reference, as in double&. A "
                "copy of it would contribute nothing.");
  return true;
}

}  // namespace selvage::detail
