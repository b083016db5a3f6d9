#pragma once

#include "scheduler/memory/pool.hpp"
#include "scheduler/memory/storage.hpp"

namespace selvage {

ArrayShape shape_of(const Subarray& subarray, const Program& program, const Layout& layout);

/// Throws `InputError` if a piece that this device streams cannot fit into `room`.
void check_streaming(const Program& program, const Layout& layout, const Plans& plans, int device,
                     std::int64_t room);

/// A pool for each device and one for the host, as large as the plans' staged tasks can use.
class Pools {
 public:
  /// Unless the devices `expect_staged`, they get room for just two.
  Pools(const Program& program, const Layout& layout, const Plans& plans, const Backend& backend,
        int workers, bool expect_staged);

  Pool& operator[](int device) { return pools_[device - host]; }
  /// Frees all memory.
  void release() { pools_.clear(); }
  void reset(std::size_t subarrays) {
    for (Pool& pool : pools_) pool.reset(subarrays);
  }

 private:
  std::vector<Pool> pools_;
};

}  // namespace selvage
