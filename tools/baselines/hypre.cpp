// The problem of inputs/solvertest.ups in hypre's Struct interface, by PCG with one PFMG cycle.
//
//   hypre_baseline CELLS SOLVES STORAGE RELAX SKIP RAP [CSV]
//
// STORAGE is full, symmetric or constant; the next three are PFMG's RelaxType, SkipRelax and
// RAPType. It prints the iterations and the seconds of a solve with its set-up: the mean of all but
// the first, if there are several. Given a CSV of `selvage extract`, it also prints the largest
// difference from that, over the largest value.
#include <HYPRE_struct_ls.h>
#include <malloc.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Index = std::array<HYPRE_Int, 3>;

/// Symmetric storage takes the first four.
constexpr std::array<Index, 7> stencil_offsets{
    {{0, 0, 0}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

struct Options {
  int cells;
  int solves;
  std::string storage;
  int relax;
  int skip;
  int rap;
  std::string csv;
};

Options read_options(const std::vector<std::string>& words) {
  if (words.size() == 6 || words.size() == 7) {
    Options options{std::stoi(words[0]),
                    std::stoi(words[1]),
                    words[2],
                    std::stoi(words[3]),
                    std::stoi(words[4]),
                    std::stoi(words[5]),
                    words.size() == 7 ? words[6] : ""};
    const bool is_known = words[2] == "full" || words[2] == "symmetric" || words[2] == "constant";
    if (is_known && options.cells > 1 && options.solves > 0) return options;
  }
  throw std::runtime_error("give CELLS SOLVES full|symmetric|constant RELAX SKIP RAP [CSV]");
}

/// Each rank has a slab of layers along z. The arrays last from solve to solve, as Selvage's do.
class Poisson {
 public:
  Poisson(const Options& options, int rank, int ranks)
      : options_(options),
        first_{0, 0, options.cells * rank / ranks},
        last_{options.cells - 1, options.cells - 1, options.cells * (rank + 1) / ranks - 1},
        entries_(options.storage == "symmetric" ? 4 : 7),
        values_(std::size_t{1} * options.cells * options.cells * (last_[2] - first_[2] + 1)) {
    HYPRE_StructGridCreate(MPI_COMM_WORLD, 3, &grid_);
    HYPRE_StructGridSetExtents(grid_, first_.data(), last_.data());
    HYPRE_StructGridAssemble(grid_);
    std::iota(entries_.begin(), entries_.end(), 0);
    const auto count = static_cast<HYPRE_Int>(entries_.size());
    HYPRE_StructStencilCreate(3, count, &stencil_);
    for (const HYPRE_Int entry : entries_) {
      Index offset = stencil_offsets[entry];
      HYPRE_StructStencilSetElement(stencil_, entry, offset.data());
    }
    HYPRE_StructMatrixCreate(MPI_COMM_WORLD, grid_, stencil_, &matrix_);
    HYPRE_StructMatrixSetSymmetric(matrix_, options.storage == "symmetric" ? 1 : 0);
    if (is_constant()) HYPRE_StructMatrixSetConstantEntries(matrix_, count, entries_.data());
    HYPRE_StructMatrixInitialize(matrix_);
    for (HYPRE_StructVector* vector : {&right_side_, &solution_}) {
      HYPRE_StructVectorCreate(MPI_COMM_WORLD, grid_, vector);
      HYPRE_StructVectorInitialize(*vector);
    }
  }
  Poisson(const Poisson&) = delete;
  Poisson& operator=(const Poisson&) = delete;
  ~Poisson() {
    HYPRE_StructVectorDestroy(solution_);
    HYPRE_StructVectorDestroy(right_side_);
    HYPRE_StructMatrixDestroy(matrix_);
    HYPRE_StructStencilDestroy(stencil_);
    HYPRE_StructGridDestroy(grid_);
  }

  /// Returns the number of iterations.
  int solve() {
    fill_matrix();
    fill_vectors();
    HYPRE_StructSolver cycle = create_cycle();
    HYPRE_StructSolver pcg = nullptr;
    HYPRE_StructPCGCreate(MPI_COMM_WORLD, &pcg);
    HYPRE_StructPCGSetTol(pcg, 1e-10);
    HYPRE_StructPCGSetTwoNorm(pcg, 1);
    HYPRE_StructPCGSetMaxIter(pcg, 100);
    HYPRE_StructPCGSetPrecond(pcg, HYPRE_StructPFMGSolve, HYPRE_StructPFMGSetup, cycle);
    HYPRE_StructPCGSetup(pcg, matrix_, right_side_, solution_);
    const HYPRE_Int error = HYPRE_StructPCGSolve(pcg, matrix_, right_side_, solution_);
    HYPRE_Int iterations = 0;
    HYPRE_StructPCGGetNumIterations(pcg, &iterations);
    HYPRE_StructPCGDestroy(pcg);
    HYPRE_StructPFMGDestroy(cycle);
    if (error != 0) throw std::runtime_error("hypre fails with error " + std::to_string(error));
    return iterations;
  }

  double difference_from(const std::string& csv) {
    HYPRE_StructVectorGetBoxValues(solution_, first_.data(), last_.data(), values_.data());
    std::ifstream file(csv);
    std::string header;
    std::getline(file, header);
    std::array<double, 2> largest{};  // difference and value
    std::size_t found = 0;
    Index at{};
    char comma = 0;
    for (double theirs = 0; file >> at[0] >> comma >> at[1] >> comma >> at[2] >> comma >> theirs;) {
      if (at[2] < first_[2] || at[2] > last_[2]) continue;
      const std::size_t layer = at[2] - first_[2];
      const double ours = values_.at((layer * options_.cells + at[1]) * options_.cells + at[0]);
      largest = {std::max(largest[0], std::abs(ours - theirs)), std::max(largest[1], ours)};
      ++found;
    }
    if (found != values_.size()) throw std::runtime_error(csv + " does not hold each cell once");
    MPI_Allreduce(MPI_IN_PLACE, largest.data(), 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return largest[0] / largest[1];
  }

 private:
  bool is_constant() const { return options_.storage == "constant"; }

  void fill_matrix() {
    for (HYPRE_Int entry : entries_) {
      double value = entry == 0 ? 6 : -1;
      if (is_constant()) {  // Its couplings that leave the domain meet ghosts of zero.
        HYPRE_StructMatrixSetConstantValues(matrix_, 1, &entry, &value);
        continue;
      }
      if (entry <= 1) std::fill(values_.begin(), values_.end(), value);
      HYPRE_StructMatrixSetBoxValues(matrix_, first_.data(), last_.data(), 1, &entry,
                                     values_.data());
      if (entry > 0) drop_couplings_to_outside(entry);
    }
    HYPRE_StructMatrixAssemble(matrix_);
  }

  void drop_couplings_to_outside(HYPRE_Int entry) {
    const int axis = (entry - 1) % 3;
    const int layer = stencil_offsets[entry][axis] < 0 ? 0 : options_.cells - 1;
    if (layer < first_[axis] || layer > last_[axis]) return;
    Index first = first_;
    Index last = last_;
    first[axis] = last[axis] = layer;
    std::vector<double> zeros(std::size_t{1} * options_.cells * options_.cells);
    HYPRE_StructMatrixSetBoxValues(matrix_, first.data(), last.data(), 1, &entry, zeros.data());
  }

  void fill_vectors() {
    HYPRE_StructVectorSetConstantValues(solution_, 0);
    HYPRE_StructVectorSetConstantValues(right_side_, 0);
    if (first_ == Index{}) HYPRE_StructVectorSetValues(right_side_, first_.data(), 1);
    HYPRE_StructVectorAssemble(solution_);
    HYPRE_StructVectorAssemble(right_side_);
  }

  HYPRE_StructSolver create_cycle() const {
    HYPRE_StructSolver cycle = nullptr;
    HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &cycle);
    HYPRE_StructPFMGSetMaxIter(cycle, 1);
    HYPRE_StructPFMGSetTol(cycle, 0);
    HYPRE_StructPFMGSetZeroGuess(cycle);
    HYPRE_StructPFMGSetRelaxType(cycle, options_.relax);
    HYPRE_StructPFMGSetSkipRelax(cycle, options_.skip);
    HYPRE_StructPFMGSetRAPType(cycle, options_.rap);
    HYPRE_StructPFMGSetNumPreRelax(cycle, 1);
    HYPRE_StructPFMGSetNumPostRelax(cycle, 1);
    return cycle;
  }

  Options options_;
  Index first_;
  Index last_;
  std::vector<HYPRE_Int> entries_;
  std::vector<double> values_;
  HYPRE_StructGrid grid_ = nullptr;
  HYPRE_StructStencil stencil_ = nullptr;
  HYPRE_StructMatrix matrix_ = nullptr;
  HYPRE_StructVector right_side_ = nullptr;
  HYPRE_StructVector solution_ = nullptr;
};

void measure(const Options& options) {
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  Poisson poisson(options, rank, ranks);
  const int timed = std::max(options.solves - 1, 1);
  if (options.solves > 1) poisson.solve();
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  int iterations = 0;
  for (int n = 0; n < timed; ++n) iterations = poisson.solve();
  const double seconds = (MPI_Wtime() - start) / timed;
  if (rank == 0) std::printf("iterations=%d\nseconds=%.4g\n", iterations, seconds);
  if (options.csv.empty()) return;
  const double difference = poisson.difference_from(options.csv);
  if (rank == 0) std::printf("difference=%.2g\n", difference);
}

}  // namespace

int main(int argc, char** argv) {
  // Freed coarse grids stay in the process, so that later set-ups pay for no page faults.
  mallopt(M_MMAP_MAX, 0);         // NOLINT(concurrency-mt-unsafe)
  mallopt(M_TRIM_THRESHOLD, -1);  // NOLINT(concurrency-mt-unsafe)
  MPI_Init(&argc, &argv);
  HYPRE_Init();
  try {
    measure(read_options({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "hypre_baseline: %s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  HYPRE_Finalize();
  MPI_Finalize();
}
