// The types that an input's values can have: how each is read, named and guessed.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/input/element.hpp"
#include "core/util/text.hpp"

namespace selvage {

/// `name` is for listings, and `form` completes "Give it ...".
template <class T>
struct ValueForm;

template <>
struct ValueForm<std::string> {
  static constexpr std::string_view name = "text";
  static constexpr std::string_view form = "some text";
  static constexpr Doubt doubt = Doubt::structure;
  static std::optional<std::string> parse(std::string_view text) { return std::string(text); }
  static std::string guess(detail::Guesses& /*guesses*/) { return "unknown"; }
};

template <>
struct ValueForm<bool> {
  static constexpr std::string_view name = "boolean";
  static constexpr std::string_view form = "true or false";
  static constexpr Doubt doubt = Doubt::none;  // Both are tried.
  static std::optional<bool> parse(std::string_view text) { return parse_boolean(text); }
  static bool guess(detail::Guesses& guesses) {
    guesses.variants = std::max(guesses.variants, 2);
    return guesses.variant % 2 == 1;
  }
};

template <>
struct ValueForm<double> {
  static constexpr std::string_view name = "number";
  static constexpr std::string_view form =
      "a finite number with a decimal point, such as 0.5 or 1e-3";
  static constexpr Doubt doubt = Doubt::values;
  static std::optional<double> parse(std::string_view text) { return parse_real(text); }
  static double guess(detail::Guesses& guesses) { return guesses.number; }
};

template <class Integer>
  requires std::same_as<Integer, int> || std::same_as<Integer, std::int64_t>
struct ValueForm<Integer> {
  static constexpr std::string_view name = "whole number";
  static constexpr std::string_view form =
      std::same_as<Integer, int> ? "a whole number of at most 2147483647" : "a whole number";
  static constexpr Doubt doubt = Doubt::values;
  static std::optional<Integer> parse(std::string_view text) {
    const std::optional<std::int64_t> number = parse_integer(text);
    if (!number || !std::in_range<Integer>(*number)) return std::nullopt;
    return static_cast<Integer>(*number);
  }
  static Integer guess(detail::Guesses& guesses) {
    return static_cast<Integer>(std::ceil(guesses.number));
  }
};

template <class T>
struct ValueForm<std::vector<T>> {
  static constexpr std::string_view name = "list of numbers";
  static constexpr std::string_view form = "a list of numbers, such as [0, 0.5]";
  static constexpr Doubt doubt = Doubt::values;
  static std::optional<std::vector<T>> parse(std::string_view text) {
    const auto items = split_list(text);
    if (!items) return std::nullopt;
    std::vector<T> values;
    for (const std::string_view item : *items) {
      const std::optional<T> value = ValueForm<T>::parse(item);
      if (!value) return std::nullopt;
      values.push_back(*value);
    }
    return values;
  }
  static std::vector<T> guess(detail::Guesses& guesses) { return {ValueForm<T>::guess(guesses)}; }
};

template <class T>
struct ValueForm<Vec<T, 3>> {
  static constexpr bool is_whole = std::same_as<T, int>;
  static constexpr std::string_view name = is_whole ? "three whole numbers" : "three numbers";
  static constexpr std::string_view form =
      is_whole ? "three whole numbers of at most 2147483647, such as [2, 2, 1]"
               : "three numbers, such as [0, 0.5, 1]";
  static constexpr Doubt doubt = Doubt::values;
  static std::optional<Vec<T, 3>> parse(std::string_view text) {
    const auto values = ValueForm<std::vector<T>>::parse(text);
    if (!values || values->size() != 3) return std::nullopt;
    return Vec<T, 3>{(*values)[0], (*values)[1], (*values)[2]};
  }
  static Vec<T, 3> guess(detail::Guesses& guesses) {
    return Vec<T, 3>::filled(ValueForm<T>::guess(guesses));
  }
};

/// A value as it is written in an input.
template <class T>
std::string spelled(const T& value) {
  return fmt::format("{}", value);
}
template <class T>
std::string spelled(const Vec<T, 3>& value) {
  return fmt::format("[{}, {}, {}]", value[0], value[1], value[2]);
}

}  // namespace selvage
