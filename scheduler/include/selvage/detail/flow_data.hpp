// The data and the tasks of a flow, without their types.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

namespace selvage {
struct Site;
template <class T>
struct Resizable;
}  // namespace selvage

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
  struct Room {
    std::size_t size;
    std::size_t element_bytes;
  };

  Datum* datum;
  bool reads;
  bool writes;
  /// For new contents of the datum, or as scratch memory if it does not write.
  std::optional<Room> room = std::nullopt;
};

/// Where a running task finds the data of one use.
struct UsedMemory {
  void* data;
  std::int64_t bytes;
  std::int64_t* new_size;

  template <class T>
  std::span<T> as() const {
    return {static_cast<T*>(data), static_cast<std::size_t>(bytes) / sizeof(T)};
  }
};

// Each of these three stands for one parameter of a task.

/// `T` is `X[]` or `X`, and const if it only reads.
template <class T>
struct TypedUse {
  DataUse use;

  std::span<const DataUse> list() const { return {&use, 1}; }
  static decltype(auto) parameter(std::span<const UsedMemory> memory) {
    if constexpr (std::is_array_v<T>) {
      return memory.front().as<std::remove_extent_t<T>>();
    } else {
      return *static_cast<T*>(memory.front().data);
    }
  }
};

template <class T>
struct ResizingUse {
  DataUse use;

  std::span<const DataUse> list() const { return {&use, 1}; }
  static Resizable<T> parameter(std::span<const UsedMemory> memory) {
    return {memory.front().as<T>(), memory.front().new_size};
  }
};

template <class T>
struct ListUse {
  std::vector<DataUse> uses;

  std::span<const DataUse> list() const { return uses; }
  static std::vector<std::span<const T>> parameter(std::span<const UsedMemory> memory) {
    std::vector<std::span<const T>> arrays;
    arrays.reserve(memory.size());
    for (const UsedMemory& each : memory) arrays.push_back(each.as<const T>());
    return arrays;
  }
};

template <class Use>
using ParameterOf = decltype(Use::parameter({}));

struct BatchKind {
  std::shared_ptr<void> (*new_items)();
  std::function<void(Site&, const void* items)> run;
};

template <class Item>
std::shared_ptr<const BatchKind> batch_kind(std::function<void(Site&, std::span<const Item>)> run) {
  return std::make_shared<const BatchKind>(
      BatchKind{[]() -> std::shared_ptr<void> { return std::make_shared<std::vector<Item>>(); },
                [run = std::move(run)](Site& site, const void* items) {
                  run(site, *static_cast<const std::vector<Item>*>(items));
                }});
}

struct InsertedBody {
  /// It gets the memory of each use. In a batch, it only adds to the `items`.
  std::function<void(Site&, std::span<const UsedMemory>, void* items)> call;
  std::shared_ptr<const BatchKind> batch = nullptr;
};

}  // namespace selvage::detail
