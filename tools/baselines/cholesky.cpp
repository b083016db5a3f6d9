// The Cholesky factorisation of a random matrix, by LAPACK on one rank or ScaLAPACK on several. It
// prints the least seconds of a few.
//
//   cholesky_baseline ORDER REPEATS [BLOCK RANKS_DOWN]
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
char* openblas_get_corename();
void dpotrf_(const char*, const int*, double*, const int*, int*, std::size_t);
void pdpotrf_(const char*, const int*, double*, const int*, const int*, const int*, int*,
              std::size_t);
int numroc_(const int*, const int*, const int*, const int*, const int*);
void Cblacs_get(int, int, int*);
void Cblacs_gridinit(int*, const char*, int, int);
void Cblacs_gridinfo(int, int*, int*, int*, int*);
}
// NOLINTEND(readability-identifier-naming)

namespace {

/// This rank's part of one dimension.
struct Share {
  int block;
  int ranks = 1;
  int rank = 0;

  int count(int order) const {
    const int first = 0;
    return numroc_(&order, &block, &rank, &first, &ranks);
  }
  int global(int local) const { return (local / block * ranks + rank) * block + local % block; }
};

void fill(std::vector<double>& a, int order, const Share& down, const Share& across) {
  std::minstd_rand generator(1 + down.rank + down.ranks * across.rank);
  std::uniform_real_distribution<double> uniform(-1, 1);
  const auto rows = static_cast<std::size_t>(down.count(order));
  for (std::size_t n = 0; n < a.size(); ++n) {
    const bool is_diagonal =
        down.global(static_cast<int>(n % rows)) == across.global(static_cast<int>(n / rows));
    a[n] = uniform(generator) + (is_diagonal ? 2 * std::sqrt(order) : 0);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3 && argc != 5) return 2;
  MPI_Init(&argc, &argv);
  const int order = std::stoi(argv[1]);
  const bool is_distributed = argc == 5;
  Share down{is_distributed ? std::stoi(argv[3]) : order};
  Share across = down;
  int grid = 0;
  if (is_distributed) {
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    Cblacs_get(0, 0, &grid);
    Cblacs_gridinit(&grid, "R", std::stoi(argv[4]), ranks / std::stoi(argv[4]));
    Cblacs_gridinfo(grid, &down.ranks, &across.ranks, &down.rank, &across.rank);
  }
  const int rows = down.count(order);
  const std::array descriptor{1, grid, order, order, down.block, across.block, 0, 0, rows};
  std::vector<double> a(static_cast<std::size_t>(rows) * across.count(order));

  double least = INFINITY;
  int status = 0;
  for (int repeat = 0; repeat < std::stoi(argv[2]) && status == 0; ++repeat) {
    fill(a, order, down, across);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    const int one = 1;
    if (is_distributed) {
      pdpotrf_("L", &order, a.data(), &one, &one, descriptor.data(), &status, 1);
    } else {
      dpotrf_("L", &order, a.data(), &rows, &status, 1);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    least = std::min(least, MPI_Wtime() - start);
  }
  if (down.rank == 0 && across.rank == 0) {
    std::printf("kernels=%s\nseconds=%g\n", openblas_get_corename(), least);
  }
  MPI_Finalize();
  return status == 0 ? 0 : 1;
}
