/// @file
/// The processor on which a flow task runs.
#pragma once

#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace selvage {

namespace detail {
class SiteMemory;
struct Queue;
}  // namespace detail

/// Where a flow task is running. It is the task's first argument.
struct Site {
  /// The kinds of processor, and what a task may do on each.
  enum class Kind : std::uint8_t {
    core,      ///< A CPU core. The task may use `Group` and `yield_until`.
    emulated,  ///< An emulated device. The task computes as on a core, on the device's thread.
    gpu,       ///< A GPU. Tasks are called one at a time, and only put work on `stream`, without
               ///< waiting.
  };
  Kind kind = Kind::core;  ///< The kind of processor.
  int device = -1;  ///< Its index among the rank's devices. A GPU is the thread's current one.
  void* stream = nullptr;  ///< As in `Patch::stream`. Tasks on different streams may overlap.
  /// @cond
  detail::SiteMemory* memory = nullptr;
  detail::Queue* queue = nullptr;
  /// @endcond

  /// Copies a small table to where this task's kernels can read and change it, without waiting. The
  /// copy lasts until they have ended.
  template <class T>
  std::span<T> upload(const std::vector<T>& table) const {
    static_assert(std::is_trivially_copyable_v<T>, "A table is copied as bytes.");
    return {static_cast<T*>(upload_bytes(std::as_bytes(std::span(table)))), table.size()};
  }
  /// The same for bytes.
  void* upload_bytes(std::span<const std::byte> bytes) const;
};

}  // namespace selvage
