#include <mpi.h>
#include <omp.h>
#include <starpu_mpi.h>

#include <array>
#include <stdexcept>

#include "tools/benchmarks/task_bench.hpp"

namespace selvage::bench {
namespace {

struct alignas(64) Result {
  double value = 0;
};
/// By the step's parity and the column, with an empty column on each side.
using Results = std::array<std::array<Result, columns + 2>, 2>;

Results first_results() {
  Results results{};
  for (int column = 0; column < columns; ++column) results[0][column + 1].value = column + 1;
  return results;
}

int world(int (*property)(MPI_Comm, int*)) {
  int value = 0;
  property(MPI_COMM_WORLD, &value);
  return value;
}

Timing over_all_ranks(double start, double sum) {
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return {MPI_Wtime() - start, sum};
}

double& starpu_value(void* buffer) {
  return *reinterpret_cast<double*>(STARPU_VARIABLE_GET_PTR(buffer));  // NOLINT(*-no-int-to-ptr)
}

/// Its buffers are the result, and then the inputs from both columns.
void run_starpu_task(void** buffers, void* arguments) {
  int turns = 0;
  int column = 0;
  starpu_codelet_unpack_args(arguments, &turns, &column);
  const double first = starpu_value(buffers[1]);
  const double second = starpu_value(buffers[2]);
  starpu_value(buffers[0]) =
      column == 0 ? run_task(turns, 0, first, second) : run_task(turns, first, second, 0);
}

}  // namespace

Timing with_openmp_tasks(int turns, int steps) {
  Results results = first_results();
  const double start = MPI_Wtime();
#pragma omp parallel num_threads(columns)
#pragma omp single
  for (int step = 0; step < steps; ++step) {
    for (int column = 1; column <= columns; ++column) {
      const Result* in = &results[step % 2][column];
      Result* out = &results[1 - step % 2][column];
#pragma omp task depend(in : in[-1], in[0], in[1]) depend(out : out[0])
      out->value = run_task(turns, in[-1].value, in[0].value, in[1].value);
    }
  }
  return {MPI_Wtime() - start, results[steps % 2][1].value + results[steps % 2][2].value};
}

Timing with_plain_mpi(int turns, int steps) {
  const int rank = world(MPI_Comm_rank);
  double own = rank + 1;
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int step = 0; step < steps; ++step) {
    double other = 0;
    MPI_Sendrecv(&own, 1, MPI_DOUBLE, 1 - rank, 0, &other, 1, MPI_DOUBLE, 1 - rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    own = rank == 0 ? run_task(turns, 0, own, other) : run_task(turns, other, own, 0);
  }
  return over_all_ranks(start, own);
}

StarpuSession::StarpuSession() {
  starpu_conf settings{};
  starpu_conf_init(&settings);
  settings.ncpus = columns / world(MPI_Comm_size);
  settings.ncuda = settings.nopencl = 0;
  settings.sched_policy_name = "lws";
  const int status = world(MPI_Comm_size) == 1
                         ? starpu_init(&settings)
                         : starpu_mpi_init_conf(nullptr, nullptr, 0, MPI_COMM_WORLD, &settings);
  if (status != 0) throw std::runtime_error("StarPU did not start");
}

StarpuSession::~StarpuSession() {
  if (world(MPI_Comm_size) == 1) {
    starpu_shutdown();
  } else {
    starpu_mpi_shutdown();
  }
}

Timing with_starpu(int turns, int steps) {
  const bool is_distributed = world(MPI_Comm_size) > 1;
  starpu_codelet codelet{};
  codelet.cpu_funcs[0] = run_starpu_task;
  codelet.nbuffers = 3;
  codelet.modes[0] = STARPU_W;
  codelet.modes[1] = codelet.modes[2] = STARPU_R;

  Results results = first_results();
  std::array<std::array<starpu_data_handle_t, columns>, 2> handles{};
  for (int n = 0; n < 2 * columns; ++n) {
    starpu_data_handle_t& handle = handles[n / columns][n % columns];
    const auto address = reinterpret_cast<std::uintptr_t>(&results[n / columns][n % columns + 1]);
    starpu_variable_data_register(&handle, STARPU_MAIN_RAM, address, sizeof(double));
    if (is_distributed) starpu_mpi_data_register(handle, n, n % columns);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int step = 0; step < steps; ++step) {
    for (int column = 0; column < columns; ++column) {
      const auto insert = [&](auto function, auto... where) {
        function(where..., &codelet, STARPU_VALUE, &turns, sizeof turns, STARPU_VALUE, &column,
                 sizeof column, STARPU_W, handles[1 - step % 2][column], STARPU_R,
                 handles[step % 2][0], STARPU_R, handles[step % 2][1], 0);
      };
      if (is_distributed) {
        insert(starpu_mpi_task_insert, MPI_COMM_WORLD);
      } else {
        insert(starpu_task_insert);
      }
    }
  }
  starpu_task_wait_for_all();
  if (is_distributed) starpu_mpi_wait_for_all(MPI_COMM_WORLD);
  for (int n = 0; n < 2 * columns; ++n) starpu_data_unregister(handles[n / columns][n % columns]);
  const auto& last = results[steps % 2];
  return over_all_ranks(
      start, is_distributed ? last[world(MPI_Comm_rank) + 1].value : last[1].value + last[2].value);
}

}  // namespace selvage::bench
