// The GPU baselines: copy bandwidth, and a hand-written 7-point heat stencil
// on one undivided array, with no runtime around it.
//
//   nvcc -O3 -arch=native ceilings.cu -o ceilings && ./ceilings [cells per side]
//
// A cell update must read 8 bytes and write 8, so copy bandwidth / 16 is the
// roofline in cell updates per second.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "timing.cuh"

// One ghost layer; rows are padded so that cell i = 0 starts a 128-byte line.
struct Layout {
  int n;
  long row, plane;
  explicit Layout(int cells) : n(cells), row((cells + 31) / 16 * 16), plane(row * (cells + 2)) {}
  long size() const { return plane * (n + 2) + 16; }
  __host__ __device__ long at(int i, int j, int k) const {
    return 16 + i + (j + 1) * row + (k + 1) * plane;
  }
};

__host__ __device__ inline double relax(double c, double neighbours) {
  return c + 0.1 * (neighbours - 6.0 * c);
}

// Each thread marches Depth cells along z and keeps its column in registers.
template <int Depth>
__global__ void heat(Layout g, const double* __restrict__ u, double* __restrict__ v) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int j = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= g.n || j >= g.n) return;
  long p = g.at(i, j, blockIdx.z * Depth);
  double below = u[p - g.plane], centre = u[p];
#pragma unroll
  for (int k = 0; k < Depth; ++k, p += g.plane) {
    const double above = u[p + g.plane];
    v[p] = relax(centre, u[p - 1] + u[p + 1] + u[p - g.row] + u[p + g.row] + below + above);
    below = centre;
    centre = above;
  }
}

static void verify(Layout g, const std::vector<double>& u, const double* device_v) {
  std::vector<double> v(u.size());
  check(cudaMemcpy(v.data(), device_v, v.size() * sizeof(double), cudaMemcpyDeviceToHost));
  for (int k = 0; k < g.n; ++k)
    for (int j = 0; j < g.n; ++j)
      for (int i = 0; i < g.n; ++i) {
        const long p = g.at(i, j, k);
        const double want = relax(u[p], u[p - 1] + u[p + 1] + u[p - g.row] + u[p + g.row] +
                                            u[p - g.plane] + u[p + g.plane]);
        if (std::abs(v[p] - want) < 1e-14) continue;
        std::fprintf(stderr, "wrong value at (%d, %d, %d)\n", i, j, k);
        std::exit(1);
      }
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 512;
  if (n < 8 || n % 8 != 0) return std::fprintf(stderr, "cells per side: a multiple of 8\n"), 2;
  const Layout g(n);
  const size_t bytes = g.size() * sizeof(double);
  std::vector<double> host(g.size());
  for (double& x : host) x = drand48();
  double *u, *v;
  check(cudaMalloc(&u, bytes));
  check(cudaMalloc(&v, bytes));
  check(cudaMemcpy(u, host.data(), bytes, cudaMemcpyHostToDevice));

  // Enough launches in a row that the first one's latency does not count.
  const int repeats = n < 256 ? 2000 : 10;
  const double copy = 2.0 * bytes / median_seconds(repeats, [&] {
                        check(cudaMemcpyAsync(v, u, bytes, cudaMemcpyDeviceToDevice));
                      });

  double best = INFINITY;
  for (dim3 block :
       {dim3(32, 4), dim3(32, 8), dim3(64, 4), dim3(128, 2), dim3(128, 4), dim3(256, 1)}) {
    const auto grid = [&](int depth) {
      return dim3((n + block.x - 1) / block.x, (n + block.y - 1) / block.y, n / depth);
    };
    best = std::min({best, median_seconds(repeats, [&] { heat<2><<<grid(2), block>>>(g, u, v); }),
                     median_seconds(repeats, [&] { heat<4><<<grid(4), block>>>(g, u, v); }),
                     median_seconds(repeats, [&] { heat<8><<<grid(8), block>>>(g, u, v); })});
  }
  verify(g, host, v);

  const double rate = double(n) * n * n / best;
  std::printf("n=%d copy_GBps=%.0f roofline_Gcells=%.1f hand_cuda_Gcells=%.1f us_per_step=%.2f\n",
              n, copy / 1e9, copy / 16e9, rate / 1e9, best * 1e6);
}
