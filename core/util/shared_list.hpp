#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace selvage {

/// A number that no earlier call has given.
inline std::int64_t unique_number() {
  static std::atomic<std::int64_t> last = 0;
  return ++last;
}

/// A list that never changes, so that its copies can share the items.
template <class T>
class SharedList {
 public:
  SharedList() = default;
  explicit SharedList(std::vector<T> items)
      : owner_(std::make_shared<const std::vector<T>>(std::move(items))),
        items_(*owner_),
        id_(unique_number()) {}

  /// Only its copies have the same. What is derived from a list can be kept under this number.
  std::int64_t id() const { return id_; }

  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }
  bool empty() const { return items_.empty(); }
  std::size_t size() const { return items_.size(); }
  const T& front() const { return items_.front(); }
  const T& operator[](std::size_t index) const { return items_[index]; }

 private:
  std::shared_ptr<const std::vector<T>> owner_;
  std::span<const T> items_;
  std::int64_t id_ = 0;
};

}  // namespace selvage
