// The data and the tasks of a flow, without their types.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace selvage {
struct Site;
}

namespace selvage::detail {

struct Datum;
class Inserter;

template <class T>
concept PacksItself = requires(T object, const T constant, std::span<const std::byte> bytes) {
  std::vector<std::byte>(constant.pack());
  object.unpack(bytes);
};

struct ObjectType {
  std::shared_ptr<void> (*make)();
  std::vector<std::byte> (*pack)(const void* object);
  void (*unpack)(void* object, std::span<const std::byte> bytes);
};

template <class T>
inline constexpr ObjectType object_type{
    []() -> std::shared_ptr<void> { return std::make_shared<T>(); },
    [](const void* object) -> std::vector<std::byte> {
      if constexpr (PacksItself<T>) {
        return static_cast<const T*>(object)->pack();
      } else {
        const auto* first = static_cast<const std::byte*>(object);
        return {first, first + sizeof(T)};
      }
    },
    [](void* object, std::span<const std::byte> bytes) {
      if constexpr (PacksItself<T>) {
        static_cast<T*>(object)->unpack(bytes);
      } else {
        std::memcpy(object, bytes.data(), sizeof(T));
      }
    }};

struct DataUse {
  Datum* datum;
  bool reads;
  bool writes;
};

/// A use that remembers which parameter it becomes: `T` is `X[]` or `X`, and const if it only
/// reads.
template <class T>
struct TypedUse {
  DataUse use;
  std::size_t count;
};

template <class T>
decltype(auto) parameter_of(void* data, [[maybe_unused]] std::size_t count) {
  if constexpr (std::is_array_v<T>) {
    return std::span(static_cast<std::remove_extent_t<T>*>(data), count);
  } else {
    return *static_cast<T*>(data);
  }
}

/// It gets an address for each use.
using InsertedBody = std::function<void(Site&, void* const*)>;

}  // namespace selvage::detail
