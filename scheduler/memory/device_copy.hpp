#pragma once

#include "scheduler/memory/storage.hpp"

namespace selvage {

/// A box of a field, set aside in its device's memory. That takes about as long as a step, and any
/// thread can then fetch it while the steps go on.
class DeviceCopy {
 public:
  /// The copy is whole once the device's bulk stream has finished. No job may run until then.
  DeviceCopy(const Storage& storage, Device& device, Memory memory, const Variable& field,
             std::int64_t step, const Piece& piece);

  static std::int64_t bytes_for(const Variable& field, const Box& box) {
    return box.volume() * field.components * bytes_of(field.scalar);
  }

  /// As `Storage::read` does.
  void read(const Box& box, int component, void* to) const;

 private:
  detail::Binding array(int component) const;

  Device* device_;
  Memory memory_;
  Box box_;
  int scalar_bytes_;
};

}  // namespace selvage
