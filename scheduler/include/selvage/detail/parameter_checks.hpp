// Compile errors that name the parameter of a kernel which does not fit its declaration.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

namespace selvage::detail {

template <class Operator>
struct Signature;
template <class Result, class Kernel, class... Parameters>
struct Signature<Result (Kernel::*)(Parameters...) const> {
  using Types = std::tuple<Parameters...>;
};

/// The compiler prints these three names with their values.
template <std::size_t ArgumentNumber, class DeclarationGives, class KernelTakes>
constexpr bool argument_fits() {
  static_assert(std::is_convertible_v<DeclarationGives, KernelTakes>,
                "The kernel's parameter does not fit the argument that is declared in its place. "
                "ArgumentNumber, in the compiler's note, counts the reads, computes and modifies "
                "from 1.");
  return true;
}

template <std::size_t ArgumentsDeclared, std::size_t ViewsTaken>
constexpr bool argument_count_fits() {
  static_assert(ArgumentsDeclared <= ViewsTaken,
                "More arguments are declared than the kernel has parameters for.");
  return true;
}

template <class Taken, std::size_t Leading, class... Given, std::size_t... N>
constexpr bool arguments_fit(std::index_sequence<N...> /*order*/) {
  if constexpr (Leading + sizeof...(Given) > std::tuple_size_v<Taken>) {
    constexpr std::size_t taken = std::tuple_size_v<Taken>;
    return argument_count_fits<sizeof...(Given), (taken > Leading ? taken - Leading : 0)>();
  } else {
    return (argument_fits<N + 1, Given, std::tuple_element_t<Leading + N, Taken>>() && ...);
  }
}

/// `Leading` parameters, such as the Point, come before those for the arguments. A template or an
/// overloaded operator has no one signature, and passes.
template <class Kernel, std::size_t Leading, class... Given>
constexpr bool matches_parameters() {
  if constexpr (requires { typename Signature<decltype(&Kernel::operator())>::Types; }) {
    using Taken = typename Signature<decltype(&Kernel::operator())>::Types;
    return arguments_fit<Taken, Leading, Given...>(std::index_sequence_for<Given...>{});
  } else {
    return true;
  }
}

}  // namespace selvage::detail
