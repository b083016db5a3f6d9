#pragma once

namespace selvage::bench {

__device__ inline void spin_on_gpu(double seconds) {
  unsigned long long start = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  for (unsigned long long now = start; now - start < seconds * 1e9;) {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  }
}

}  // namespace selvage::bench
