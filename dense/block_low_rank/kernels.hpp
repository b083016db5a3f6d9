// One launch for a table of small tasks, which must be in the memory of the site.
#pragma once

#include <selvage/site.hpp>

#include "dense/block_low_rank/small_tasks.hpp"

namespace selvage::block_low_rank {

/// No product has more rows or columns than these.
void multiply(const Site& site, std::span<const Product> table, int most_rows, int most_columns);
/// For a table on the host.
void multiply(const Site& site, const std::vector<Product>& products);

template <class Task>
void run_table(const Site& site, std::span<Task> table);

// Only the backends with a BLAS for their GPUs define these.
void multiply_on_gpu(void* stream, std::span<const Product> table, int most_rows, int most_columns);
template <class Task>
void run_on_gpu(void* stream, std::span<Task> table);

}  // namespace selvage::block_low_rank
