// Task Bench's 1-D stencil pattern (Slaughter and others, 2020): a column of tasks for each core,
// where a task needs the results of its own column and its neighbours from the step before.
#pragma once

namespace selvage::bench {

inline constexpr int columns = 2;

/// Its time grows with `turns`. Beyond the outer columns, the inputs are 0.
double run_task(int turns, double left, double centre, double right);

struct Timing {
  double seconds;
  double sum;  ///< Of the last step's results. Column n starts at n + 1.
};

Timing with_openmp_tasks(int turns, int steps);
Timing with_plain_mpi(int turns, int steps);
/// On one rank with a worker for each column, or on a rank for each.
Timing with_starpu(int turns, int steps);

/// StarPU runs while this lives.
class StarpuSession {
 public:
  StarpuSession();
  StarpuSession(const StarpuSession&) = delete;
  StarpuSession& operator=(const StarpuSession&) = delete;
  ~StarpuSession();
};

}  // namespace selvage::bench
