#pragma once

#include <Kokkos_Core.hpp>

#include "backend.hpp"
#include "text.hpp"

namespace selvage {

/// Allocates through Kokkos, so that its tools see the label.
template <class Space>
Memory allocate_in(const std::string& label, std::int64_t bytes) {
  try {
    return {static_cast<std::byte*>(Kokkos::kokkos_malloc<Space>(label, bytes)),
            [](std::byte* data) { Kokkos::kokkos_free<Space>(data); }};
  } catch (const std::exception&) {
    throw std::runtime_error("no room in " + std::string(Space::name()) + " memory for '" + label +
                             "' (" + format_bytes(static_cast<double>(bytes)) +
                             "). Use a smaller grid, or more nodes or GPUs.");
  }
}

}  // namespace selvage
