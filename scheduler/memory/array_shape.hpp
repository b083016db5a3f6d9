#pragma once

#include "core/grid/layout.hpp"
#include "taskgraph/model/program.hpp"

namespace selvage {

/// How a box of one slot lies in memory. The block's first cell starts a cache line, and so does
/// that of every row, unless rows are so short that the padding would matter.
class ArrayShape {
 public:
  static constexpr std::int64_t alignment = 256;

  ArrayShape(const Slot& slot, const Box& box, const Block& block);

  /// A multiple of `alignment`.
  std::int64_t bytes() const { return bytes_; }
  detail::Binding bind(std::byte* memory) const;

 private:
  detail::Binding unbound_;
  std::int64_t lead_bytes_;
  std::int64_t bytes_;
};

/// Binds memory that holds `box` without gaps, from `data` on.
detail::Binding packed(void* data, const Box& box);
/// One component of an array, as if it were a scalar field.
detail::Binding one_component(detail::Binding array, const Slot& slot, int component);

}  // namespace selvage
