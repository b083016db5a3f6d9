/// @file
/// The stages of `Tasks::fused`, and the placeholders that join them.
#pragma once

#include <selvage/array_access.hpp>
#include <selvage/detail/chain_links.hpp>

#include <tuple>

namespace selvage {

/// A field whose identity is part of its type. Make them with `placeholders`.
template <int Number, class T, Centring C>
struct Placeholder {
  static_assert(!std::is_array_v<T>, "An array has no fixed size, and cannot be a placeholder.");
  Field<T, C> field;  ///< What it stands for.

  /// For the runtime.
  const detail::Variable& variable() const { return field.variable(); }
};

namespace detail {

template <class View, Link::Role Role, int Number, Centring C, int... Widths>
struct LinkedArgument : Argument<View> {
  static constexpr Link link() {
    constexpr std::array<int, 7> w{Widths...};
    return {Role, Number, C, {{w[0], w[1], w[2]}, {w[3], w[4], w[5]}, w[6] != 0}, View::components};
  }
};

/// CUDA cannot name a kernel whose template arguments hold a `Halo`.
template <class T, Link::Role Role, int Number, Centring C, Halo H>
using LinkedRead = LinkedArgument<In<T>, Role, Number, C, H.below[0], H.below[1], H.below[2],
                                  H.above[0], H.above[1], H.above[2], H.corners ? 1 : 0>;

template <class Functor, class... Arguments>
struct Stage {
  std::string name;
  Functor functor;
  Where where;
  std::tuple<Arguments...> arguments;
};

template <int... Number, class... T, Centring... C>
auto numbered(std::integer_sequence<int, Number...> /*order*/, const Field<T, C>&... fields) {
  return std::make_tuple(Placeholder<Number, T, C>{fields}...);
}

}  // namespace detail

/// A tuple with a placeholder for each field. Make all those of one chain in one call.
template <class... T, Centring... C>
auto placeholders(const Field<T, C>&... fields) {
  return detail::numbered(std::make_integer_sequence<int, sizeof...(T)>{}, fields...);
}

/// Declares that a stage reads a placeholder. The halo is a template argument, as in
/// `reads<halo::faces(1)>(flux)`. The stage that computes it then runs at each of those points.
template <Halo H = Halo{}, int Number, class T, Centring C>
detail::LinkedRead<T, detail::Link::Role::reads, Number, C, H> reads(
    const Placeholder<Number, T, C>& placeholder) {
  return {reads(placeholder.field, H)};
}
/// Likewise for `old(placeholder)`. If the chain computes it too, a GPU may take two steps at once.
template <Halo H = Halo{}, int Number, class T, Centring C>
detail::LinkedRead<T, detail::Link::Role::reads_old, Number, C, H> reads(
    const detail::Old<Placeholder<Number, T, C>>& placeholder) {
  return {reads(detail::Old<Field<T, C>>{placeholder.variable}, H)};
}
/// Declares that a stage computes a placeholder. The chain stores it only if no later stage reads
/// it. If anything else needs it, the stage also runs as a task of its own.
template <int Number, class T, Centring C>
detail::LinkedArgument<Out<T>, detail::Link::Role::computes, Number, C> computes(
    const Placeholder<Number, T, C>& placeholder) {
  return {computes(placeholder.field)};
}
/// Like `computes`, but the chain stores it in any case.
template <int Number, class T, Centring C>
detail::LinkedArgument<Out<T>, detail::Link::Role::stores, Number, C> stores(
    const Placeholder<Number, T, C>& placeholder) {
  return {computes(placeholder.field)};
}
/// Declares that a stage changes a placeholder in place. Later stages may read it without a halo.
template <int Number, class T, Centring C>
detail::LinkedArgument<InOut<T>, detail::Link::Role::stores, Number, C> modifies(
    const Placeholder<Number, T, C>& placeholder) {
  return {modifies(placeholder.field)};
}

///@{
/// One stage of `Tasks::fused`. It takes what `Tasks::kernel` takes, with its arguments in order.
template <class Functor, class... Arguments>
detail::Stage<Functor, Arguments...> stage(std::string name, const Functor& functor,
                                           const Where& where, const Arguments&... arguments) {
  return {std::move(name), functor, where, {arguments...}};
}
template <class Functor, class First, class... Arguments>
  requires(!std::is_same_v<First, Where>)
detail::Stage<Functor, First, Arguments...> stage(std::string name, const Functor& functor,
                                                  const First& first,
                                                  const Arguments&... arguments) {
  return {std::move(name), functor, Where{}, {first, arguments...}};
}
///@}

}  // namespace selvage
