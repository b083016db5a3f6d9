// The CPU baselines: copy bandwidth, and a hand-written 7-point heat stencil
// on one undivided array, with no runtime around it.
//
//   g++ -O3 -march=native -fopenmp ceilings.cpp -o ceilings && ./ceilings [cells per side]
//
// OMP_NUM_THREADS sets the thread count. The stencil is blocked along y so that
// three planes of a block stay in cache; the best block height is reported.
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace {

struct Layout {
  int n;
  long row = n + 2, plane = row * row, size = plane * row;
  long at(int i, int j, int k) const { return i + 1 + (j + 1) * row + (k + 1) * plane; }
};

inline double relax(const Layout& g, const double* u, long p) {
  return u[p] + 0.1 * (u[p - 1] + u[p + 1] + u[p - g.row] + u[p + g.row] + u[p - g.plane] +
                       u[p + g.plane] - 6.0 * u[p]);
}

void heat(Layout g, int height, const double* __restrict u, double* __restrict v) {
#pragma omp parallel for collapse(2) schedule(static)
  for (int low = 0; low < g.n; low += height)
    for (int k = 0; k < g.n; ++k)
      for (int j = low; j < std::min(low + height, g.n); ++j) {
        const long first = g.at(0, j, k);
#pragma omp simd
        for (long p = first; p < first + g.n; ++p) v[p] = relax(g, u, p);
      }
}

void copy(long size, const double* u, double* v) {
#pragma omp parallel
  {
    const long threads = omp_get_num_threads();
    const long me = omp_get_thread_num();
    const long first = size * me / threads;
    const long last = size * (me + 1) / threads;
    std::memcpy(v + first, u + first, (last - first) * sizeof(double));
  }
}

template <class Work>
double median_seconds(Work work) {
  std::vector<double> seconds(15);
  work();
  for (double& round : seconds) {
    const double start = omp_get_wtime();
    work();
    round = omp_get_wtime() - start;
  }
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
  const Layout g{argc > 1 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : 256};
  if (g.n < 1) return std::fprintf(stderr, "cells per side: a positive number\n"), 2;
  std::vector<double> u(g.size);
  std::vector<double> v(g.size);
  for (double& x : u) x = drand48();  // NOLINT(concurrency-mt-unsafe)

  const double bandwidth = 16.0 * static_cast<double>(g.size) /
                           median_seconds([&] { copy(g.size, u.data(), v.data()); });
  double best = INFINITY;
  for (int height : {16, 32, 64, g.n})
    best = std::min(best, median_seconds([&] { heat(g, height, u.data(), v.data()); }));

  for (int k = 0; k < g.n; ++k)
    for (int j = 0; j < g.n; ++j)
      for (int i = 0; i < g.n; ++i)
        if (!(std::abs(v[g.at(i, j, k)] - relax(g, u.data(), g.at(i, j, k))) < 1e-14))
          return std::fprintf(stderr, "wrong value at (%d, %d, %d)\n", i, j, k), 1;

  std::printf(
      "n=%d threads=%d copy_GBps=%.1f roofline_Gcells=%.3f hand_Gcells=%.3f us_per_step=%.1f\n",
      g.n, omp_get_max_threads(), bandwidth / 1e9, bandwidth / 16e9, 1e-9 * g.n * g.n * g.n / best,
      best * 1e6);
}
