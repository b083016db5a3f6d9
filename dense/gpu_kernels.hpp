#pragma once

#include <mutex>

#include "dense/kernels.hpp"

namespace selvage::dense {

/// Puts work on one stream of the current GPU, and does not wait. All pointers are the device's.
/// Only the backends with a BLAS for their GPUs define it.
template <class T>
class GpuKernels {
 public:
  explicit GpuKernels(void* stream);

  /// c -= op(a) op(b)
  void subtract_product(Operand<T> a, Op op_a, Operand<T> b, Op op_b, MatrixView<T> c) const;
  /// c -= a a^T, in the lower triangle.
  void subtract_square(Operand<T> a, MatrixView<T> c) const;
  /// As the host's `trsm`.
  void divide(Side side, Triangle triangle, Op op, Operand<T> a, MatrixView<T> b) const;
  void factor_symmetric(MatrixView<T> a, PivotCheck* check) const;
  void factor_lu(MatrixView<T> a, PivotCheck* check) const;

 private:
  void* stream_;
  void* blas_ = nullptr;
  std::unique_lock<std::mutex> turn_;
};

}  // namespace selvage::dense
