#pragma once

#include <selvage/input.hpp>

namespace selvage {

/// Reads a number that must not be negative. Without a `fallback` it is required.
template <class T>
T read_non_negative(const Input& input, std::string_view name,
                    std::optional<T> fallback = std::nullopt) {
  const T value = fallback ? input.get<T>(name, *fallback) : input.get<T>(name);
  if (value < 0) input.child(name).fail("this value is negative", "Use 0 or more");
  return value;
}

}  // namespace selvage
