// The GPU's kernels for tables of small tasks. The vendors' batched products take one size, which
// the host must know.
#include <selvage/detail/tuned/runtime.hpp>
#include <selvage/unroll.hpp>

#include <algorithm>

#include "dense/block_low_rank/kernels.hpp"
#include "dense/block_low_rank/range_finder.hpp"

namespace selvage::block_low_rank {
namespace {

namespace gpu = detail::gpu;

// A block of threads computes a part of c of this height and width, in slices of this depth.
constexpr int part_rows = 64;
constexpr int part_columns = 32;
constexpr int depth = 16;
constexpr int per_thread = 4;  // rows, and columns
constexpr int thread_rows = part_rows / per_thread;
constexpr int thread_columns = part_columns / per_thread;
constexpr int product_threads = thread_rows * thread_columns;

/// One thread's share of a slice of `width` rows of op(a), or columns of op(b), on its way to
/// shared memory. Neighbouring threads load neighbouring entries, however the matrix is stored.
template <int width>
struct SliceLoader {
  static constexpr int count = width * depth / product_threads;
  static constexpr int stride = width + 1;  // against conflicts between banks

  const Number* matrix;
  int lines;
  int inner;
  bool is_inner_first;
  double imaginary_sign;
  Number held[count] = {};

  __device__ int line_of(int n) const {
    const int at = threadIdx.x + n * product_threads;
    return is_inner_first ? at / depth : at % width;
  }
  __device__ int level_of(int n) const {
    const int at = threadIdx.x + n * product_threads;
    return is_inner_first ? at % depth : at / width;
  }
  __device__ void load(int first_line, int first_level) {
    SELVAGE_UNROLL
    for (int n = 0; n < count; ++n) {
      const int line = first_line + line_of(n);
      const int level = first_level + level_of(n);
      const Number* entry = is_inner_first ? column_of(matrix, inner, line) + level
                                           : column_of(matrix, lines, level) + line;
      held[n] = line < lines && level < inner ? *entry : Number{};
    }
  }
  __device__ void store(Number* slice) const {
    SELVAGE_UNROLL
    for (int n = 0; n < count; ++n) {
      slice[level_of(n) * stride + line_of(n)] = {held[n].real, imaginary_sign * held[n].imaginary};
    }
  }
};

/// Each entry is summed in one order, so no result depends on the table or the grid.
__global__ void __launch_bounds__(product_threads) multiply_table(const Product* table) {
  using Left = SliceLoader<part_rows>;
  using Right = SliceLoader<part_columns>;
  alignas(Number) __shared__ char storage[sizeof(Number) * depth * (Left::stride + Right::stride)];
  Number* const left = reinterpret_cast<Number*>(storage);
  Number* const right = left + depth * Left::stride;

  const Product p = table[blockIdx.x];
  const int row = blockIdx.y * part_rows;
  if (row >= p.rows) return;
  Left a{p.a, p.rows, p.inner, p.op_a != Op::plain, p.op_a == Op::adjoint ? -1.0 : 1.0};
  Right b{p.b, p.columns, p.inner, p.op_b == Op::plain, p.op_b == Op::adjoint ? -1.0 : 1.0};
  const int own_row = threadIdx.x % thread_rows;
  const int own_column = threadIdx.x / thread_rows;

  for (int column = blockIdx.z * part_columns; column < p.columns;
       column += gridDim.z * part_columns) {
    Number sums[per_thread][per_thread];
    a.load(row, 0);
    b.load(column, 0);
    for (int level = 0; level < p.inner; level += depth) {
      __syncthreads();
      a.store(left);
      b.store(right);
      __syncthreads();
      a.load(row, level + depth);
      b.load(column, level + depth);
      SELVAGE_UNROLL
      for (int k = 0; k < depth; ++k) {
        SELVAGE_UNROLL
        for (int j = 0; j < per_thread; ++j) {
          SELVAGE_UNROLL
          for (int i = 0; i < per_thread; ++i) {
            sums[j][i].add_product(left[k * Left::stride + own_row + i * thread_rows],
                                   right[k * Right::stride + own_column + j * thread_columns]);
          }
        }
      }
    }
    SELVAGE_UNROLL
    for (int j = 0; j < per_thread; ++j) {
      const int at_column = column + own_column + j * thread_columns;
      Number* const to = column_of(p.c, p.rows, at_column) + row + own_row;
      const int rows_left = at_column < p.columns ? p.rows - row - own_row : 0;
      SELVAGE_UNROLL
      for (int i = 0; i < per_thread; ++i) {
        if (p.weight == 0 || i * thread_rows >= rows_left) continue;
        const Number old = to[i * thread_rows];
        sums[j][i] = {old.real + p.weight * sums[j][i].real,
                      old.imaginary + p.weight * sums[j][i].imaginary};
      }
      SELVAGE_UNROLL
      for (int i = 0; i < per_thread; ++i) {
        if (i * thread_rows < rows_left) to[i * thread_rows] = sums[j][i];
      }
    }
  }
}

struct GpuTeam {
  int index;
  int size;
  SELVAGE_FUNCTION void barrier() const {
#if SELVAGE_ON_GPU
    __syncthreads();
#endif
  }
};

template <class Task>
constexpr int team_threads = Task::divisible ? 128 : 512;

template <class Task>
__global__ void __launch_bounds__(team_threads<Task>) run_tasks(const Task* table) {
  const Task task = table[blockIdx.x];
  task.run(GpuTeam{static_cast<int>(blockIdx.y * blockDim.x + threadIdx.x),
                   static_cast<int>(gridDim.y * blockDim.x)});
}

}  // namespace

void multiply_on_gpu(void* stream, std::span<const Product> table, int most_rows,
                     int most_columns) {
  constexpr int enough_blocks = 8192;
  if (table.empty() || most_rows == 0 || most_columns == 0) return;
  const int count = static_cast<int>(table.size());
  const int down = (most_rows - 1) / part_rows + 1;
  const int across =
      std::clamp(enough_blocks / down / count, 1, (most_columns - 1) / part_columns + 1);
  multiply_table<<<dim3(count, down, across), product_threads, 0,
                   static_cast<gpu::Stream>(stream)>>>(table.data());
  gpu::check(SELVAGE_GPU(GetLastError)());
}

template <class Task>
void run_on_gpu(void* stream, std::span<Task> table) {
  if (table.empty()) return;
  const dim3 grid(static_cast<unsigned>(table.size()), Task::divisible ? 16 : 1);
  run_tasks<Task><<<grid, team_threads<Task>, 0, static_cast<gpu::Stream>(stream)>>>(table.data());
  gpu::check(SELVAGE_GPU(GetLastError)());
}

template void run_on_gpu(void*, std::span<Copy>);
template void run_on_gpu(void*, std::span<Identity>);
template void run_on_gpu(void*, std::span<RowNorms>);
template void run_on_gpu(void*, std::span<DiagonalStart>);
template void run_on_gpu(void*, std::span<ExtendRange>);
template void run_on_gpu(void*, std::span<Truncate>);

}  // namespace selvage::block_low_rank
