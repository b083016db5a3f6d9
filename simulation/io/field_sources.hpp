// Where the values of a file's fields are read from.
#pragma once

#include "scheduler/memory/storage.hpp"

namespace selvage {

struct FieldSource {
  /// Copies one component of a box to the host, as `Storage::read` does.
  std::function<void(const Box& box, int component, void* to)> read;
  bool is_a_copy;  ///< So it may be read later, by any thread.
};

/// Sets the fields of one step aside on their devices, where those have ample room.
class FieldSources {
 public:
  FieldSources(const Layout& layout, const Storage& storage, const Backend& backend,
               std::int64_t step);

  FieldSource of(const Variable& field, const Piece& piece);

 private:
  const Layout& layout_;
  const Storage& storage_;
  const Backend& backend_;
  std::int64_t step_;
  std::vector<std::int64_t> room_;  // by device
};

}  // namespace selvage
