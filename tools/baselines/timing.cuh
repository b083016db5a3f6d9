// What the GPU baselines share.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

template <class Work>
double median_seconds(int repeats, Work work, int rounds = 9) {
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  std::vector<float> ms(rounds);
  work();
  for (float& round : ms) {
    check(cudaEventRecord(start));
    for (int r = 0; r < repeats; ++r) work();
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&round, start, stop));
  }
  check(cudaGetLastError());
  std::sort(ms.begin(), ms.end());
  return ms[rounds / 2] * 1e-3 / repeats;
}
