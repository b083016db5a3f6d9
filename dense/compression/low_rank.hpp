// Matrices of the form u v^T. Norms and errors are Frobenius's.
#pragma once

#include "dense/compression/matrix.hpp"

namespace selvage::compression {

struct LowRank {
  Matrix u;
  Matrix v;

  int rank() const { return u.columns(); }
  std::int64_t bytes() const { return u.bytes() + v.bytes(); }
};

/// The least rank at which the factors are no smaller than the matrix.
inline int break_even_rank(int rows, int columns) {
  return static_cast<int>((std::int64_t{rows} * columns - 1) / (rows + columns)) + 1;
}

double norm_of(const LowRank& a);

// These two are quick, by QR with pivoting, and leave `u` with orthonormal columns.

LowRank compressed(ConstView a, double error);
LowRank truncated(const LowRank& a, double error);

/// The least rank within that error, by an SVD. The columns of `a.u` must be orthonormal.
LowRank tightened(const LowRank& a, double error);

}  // namespace selvage::compression
