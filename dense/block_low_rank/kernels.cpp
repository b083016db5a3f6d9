#include "dense/block_low_rank/kernels.hpp"

#include <algorithm>

#include "dense/block_low_rank/range_finder.hpp"
#include "dense/host_kernels.hpp"

namespace selvage::block_low_rank {
namespace {

struct TeamOfOne {
  int index = 0;
  int size = 1;
  void barrier() const {}
};

MatrixView<const Complex> operand(const Number* data, Op op, int rows, int columns) {
  if (op != Op::plain) std::swap(rows, columns);
  return {reinterpret_cast<const Complex*>(data), rows, columns};
}

}  // namespace

void multiply([[maybe_unused]] const Site& site, std::span<const Product> table,
              [[maybe_unused]] int most_rows, [[maybe_unused]] int most_columns) {
#ifdef SELVAGE_GPU_BLAS
  if (site.kind == Site::Kind::gpu) {
    multiply_on_gpu(site.stream, table, most_rows, most_columns);
    return;
  }
#endif
  for (const Product& each : table) {
    if (each.rows == 0 || each.columns == 0) continue;
    const bool adds = each.weight != 0;
    dense::gemm<Complex>(adds ? each.weight : 1, operand(each.a, each.op_a, each.rows, each.inner),
                         each.op_a, operand(each.b, each.op_b, each.inner, each.columns), each.op_b,
                         adds ? 1 : 0,
                         {reinterpret_cast<Complex*>(each.c), each.rows, each.columns});
  }
}

void multiply(const Site& site, const std::vector<Product>& products) {
  if (products.empty()) return;
  multiply(site, site.upload(products), std::ranges::max(products, {}, &Product::rows).rows,
           std::ranges::max(products, {}, &Product::columns).columns);
}

template <class Task>
void run_table([[maybe_unused]] const Site& site, std::span<Task> table) {
#ifdef SELVAGE_GPU_BLAS
  if (site.kind == Site::Kind::gpu) {
    run_on_gpu(site.stream, table);
    return;
  }
#endif
  for (const Task& task : table) task.run(TeamOfOne{});
}

template void run_table(const Site&, std::span<Copy>);
template void run_table(const Site&, std::span<Identity>);
template void run_table(const Site&, std::span<RowNorms>);
template void run_table(const Site&, std::span<DiagonalStart>);
template void run_table(const Site&, std::span<ExtendRange>);
template void run_table(const Site&, std::span<Truncate>);

}  // namespace selvage::block_low_rank
