// The kernel of benchmarks/boltzmann_bench.cpp as a plain loop, unrolled by hand. It prints the
// nanoseconds for a cell and a step.
//
//   boltzmann_baseline STEPS
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>

#include "../benchmarks/boltzmann.hpp"

namespace {

using namespace boltzmann;

constexpr long row = cells[0] + 2;
constexpr long plane = row * (cells[1] + 2);
constexpr long size = plane * (cells[2] + 2) + 8;

void wrap(double* f) {
  for (long k = 1; k <= cells[2]; ++k) {
    for (long j = 1; j <= cells[1]; ++j) {
      double* line = f + k * plane + j * row;
      line[0] = line[cells[0]];
      line[cells[0] + 1] = line[1];
    }
  }
  for (long p = 0; p < plane; ++p) {
    f[p] = f[cells[2] * plane + p];
    f[(cells[2] + 1) * plane + p] = f[plane + p];
  }
}

void stream_and_collide(long first, const double* __restrict f, const double* __restrict solid,
                        double* __restrict next) {
  constexpr Lattice lattice;
#pragma GCC ivdep
  for (long p = first; p < first + cells[0]; ++p) {
    double g[directions];
    Moments moments;
#pragma GCC unroll 19
    for (int q = 0; q < directions; ++q) {
      const long from = p - lattice.c[q][0] - lattice.c[q][1] * row - lattice.c[q][2] * plane;
      const double streamed = f[q * size + from];
      const double bounced = f[opposite(q) * size + p];
      g[q] = solid[from] != 0 ? bounced : streamed;
      moments.add(q, g[q]);
    }
    moments.finish();
    const bool is_solid = solid[p] != 0;
#pragma GCC unroll 19
    for (int q = 0; q < directions; ++q) next[q * size + p] = moments.relaxed(q, g[q], is_solid);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const long steps = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1;
  std::vector<double> f(directions * size);
  std::vector<double> solid(size, 1);
  for (long n = 0; n < directions * size; ++n) f[n] = weight(static_cast<int>(n / size));
  for (long p = 0; p < size; ++p) {
    const long j = p % plane / row - 1;
    if (j >= 0 && j < cells[1]) solid[p] = is_in_cylinder(p % row - 1, j) ? 1 : 0;
  }
  std::vector<double> next = f;
  const std::clock_t start = std::clock();
  for (long step = 0; step < steps; ++step, f.swap(next)) {
    for (int q = 0; q < directions; ++q) wrap(&f[q * size]);
    for (long k = 1; k <= cells[2]; ++k) {
      for (long j = 1; j <= cells[1]; ++j)
        stream_and_collide(k * plane + j * row + 1, f.data(), solid.data(), next.data());
    }
  }
  const auto updates = static_cast<double>(steps * cells[0] * cells[1] * cells[2]);
  std::printf("%g %g\n", 1e9 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / updates,
              f[size + 2 * plane + 6 * row + 4]);
}
