/// @file
/// Loops in flow tasks that may run on a GPU. Include it in a file with kernels.
#pragma once

#include <selvage/detail/queue.hpp>
#include <selvage/site.hpp>

namespace selvage {

/// Calls `function(n)` for n from 0 to `count` - 1: at once on a core, and as a kernel on the
/// site's stream on a GPU. The calls must not depend on each other.
template <class Function>
void for_each([[maybe_unused]] const Site& site, [[maybe_unused]] const std::string& label,
              std::int64_t count, const Function& function) {
#ifdef SELVAGE_HAS_DEVICE
  if (site.kind == Site::Kind::gpu) {
    site.queue->for_each_between_steps(label, count, function);
    return;
  }
#endif
  for (std::int64_t n = 0; n < count; ++n) function(n);
}

}  // namespace selvage
