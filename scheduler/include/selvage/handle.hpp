/// @file
/// The data of a flow, and the ways in which its tasks use it.
#pragma once

#include <selvage/detail/flow_data.hpp>

namespace selvage {

/// Names data of one flow. `Handle<T[]>` is an array, which may go to devices, and `Handle<T>` an
/// object, which stays on the host. Its memory is freed, on each rank and device, once the last
/// copy of the handle is destroyed and the tasks that name it have ended.
template <class T>
class Handle {
 public:
  /// An empty handle. `Flow::create` makes one that names data.
  Handle() = default;
  /// Whether it names data.
  explicit operator bool() const { return datum_ != nullptr; }
  /// The number of elements of an array as it was created, or 1 for an object.
  std::size_t size() const { return size_; }
  /// The rank that owns the data. By default, tasks that write it run there.
  int owner() const { return owner_; }

  /// For `Flow::insert`: the task reads the data, as a `std::span<const T>` or a `const T&`.
  friend detail::TypedUse<const T> read(const Handle& handle) {
    return {{handle.datum_.get(), true, false}};
  }
  /// The task reads and changes the data, as a `std::span<T>` or a `T&`.
  friend detail::TypedUse<T> modify(const Handle& handle) {
    return {{handle.datum_.get(), true, true}};
  }
  /// Like `modify`, but the old value is not fetched: an object is new, and the task must set all
  /// of an array.
  friend detail::TypedUse<T> write(const Handle& handle) {
    return {{handle.datum_.get(), false, true}};
  }
  /// The task gives the array new contents of at most `most` elements, through a `Resizable`.
  /// Later tasks see the size that it chose, and only that much is stored or sent.
  friend detail::ResizingUse<std::remove_extent_t<T>> write_up_to(const Handle& handle,
                                                                  std::size_t most)
    requires std::is_array_v<T>
  {
    return {{handle.datum_.get(), false, true, {{most, sizeof(std::remove_extent_t<T>)}}}};
  }

 private:
  friend class Flow;
  Handle(std::shared_ptr<detail::Datum> datum, std::size_t size, int owner)
      : datum_(std::move(datum)), size_(size), owner_(owner) {}

  std::shared_ptr<detail::Datum> datum_;
  std::size_t size_ = 0;
  int owner_ = 0;
};

/// For `Flow::insert`: the task reads all these arrays, as a `std::vector` of `std::span<const T>`.
template <class T>
detail::ListUse<T> read(const std::vector<Handle<T[]>>& handles) {
  detail::ListUse<T> list;
  list.uses.reserve(handles.size());
  for (const Handle<T[]>& handle : handles) list.uses.push_back(read(handle).use);
  return list;
}

/// For `Flow::insert`: the task gets a `std::span<T>` of `size` unset elements for its own use, in
/// the memory in which it runs.
template <class T>
detail::TypedUse<T[]> scratch(std::size_t size) {
  static_assert(std::is_trivially_copyable_v<T>, "Scratch memory is not constructed.");
  return {{nullptr, false, false, {{size, sizeof(T)}}}};
}

/// What a task gets for `write_up_to`.
template <class T>
struct Resizable {
  std::span<T> room;   ///< The task sets its first elements,
  std::int64_t* size;  ///< and then this to their number. A GPU's kernel can do so too.
};

}  // namespace selvage
