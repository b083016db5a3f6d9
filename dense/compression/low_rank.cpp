// Each function finds an orthonormal basis q for the columns that matter, and returns q q^H a.
#include "dense/compression/low_rank.hpp"

#include <algorithm>
#include <numeric>

#include "dense/blas.hpp"

namespace selvage::compression {
namespace {

using Lapack = dense::Routine<Complex>;

constexpr int panel = 8;

/// R^T of a = Q R.
Matrix transposed_triangle(ConstView a) {
  static const Lapack geqrt("geqrt");
  const int size = std::min(a.rows, a.columns);
  const int width = std::min(panel, size);
  const Scratch factors(a);
  const Scratch reflectors(width, size);
  const Scratch work(width, a.columns);
  int info = 0;
  geqrt(a.rows, a.columns, width, factors.data(), a.rows, reflectors.data(), width, work.data(),
        &info);
  Matrix lower(a.columns, size);
  for (int j = 0; j < a.columns; ++j) {
    for (int i = 0; i <= std::min(j, size - 1); ++i) lower.view()(j, i) = factors.view()(i, j);
  }
  return lower;
}

/// LAPACK's pivoted QR, a few columns at a time, until the rest is within `error`.
Matrix column_basis(ConstView a, double error) {
  static const Lapack laqps("laqps");
  static const Lapack ungqr("ungqr");
  const int m = a.rows;
  const int n = a.columns;
  const Scratch factors(a);
  const View r = factors.view();
  std::vector<double> norms(n);
  for (int j = 0; j < n; ++j) norms[j] = std::sqrt(squared_norm(a.block(0, j, m, 1)));
  std::vector<double> exact_norms = norms;
  std::vector<int> pivots(n);
  const Scratch tau(n, 1);
  const Scratch spare(panel, 1);
  const Scratch work(n, panel);

  int rank = 0;
  double rest = std::inner_product(norms.begin(), norms.end(), norms.begin(), 0.0);
  while (rank < std::min(m, n) && rest > error * error) {
    int done = 0;
    laqps(m, n - rank, rank, std::min(panel, std::min(m, n) - rank), &done, &r(0, rank), m,
          &pivots[rank], tau.data() + rank, &norms[rank], &exact_norms[rank], spare.data(),
          work.data(), n);
    rank += done;
    rest = rank == m
               ? 0
               : std::inner_product(norms.begin() + rank, norms.end(), norms.begin() + rank, 0.0);
  }
  for (; rank > 0; --rank) {
    rest += squared_norm(r.block(rank - 1, rank - 1, 1, n - rank + 1));
    if (!(rest <= error * error)) break;
  }
  int info = 0;
  if (rank > 0) ungqr(m, rank, rank, r.data, m, tau.data(), work.data(), n * panel, &info);
  return Matrix(r.block(0, 0, m, rank));
}

}  // namespace

double norm_of(const LowRank& a) {
  const Matrix of_u = product(a.u.view(), Op::adjoint, a.u.view(), Op::plain);
  const Matrix of_v = product(a.v.view(), Op::adjoint, a.v.view(), Op::plain);
  double sum = 0;
  for (int j = 0; j < a.rank(); ++j) {
    for (int i = 0; i < a.rank(); ++i) sum += (of_u.view()(i, j) * of_v.view()(i, j)).real();
  }
  return std::sqrt(std::abs(sum));
}

LowRank compressed(ConstView a, double error) {
  Matrix q = column_basis(a, error);
  Matrix v = transposed(product(q.view(), Op::adjoint, a, Op::plain).view());
  return {std::move(q), std::move(v)};
}

LowRank truncated(const LowRank& a, double error) {
  if (a.rank() == 0) return a;
  const Matrix weights = transposed_triangle(a.v.view());
  Matrix q = column_basis(product(a.u.view(), Op::plain, weights.view(), Op::plain).view(), error);
  const Matrix parts = product(q.view(), Op::adjoint, a.u.view(), Op::plain);
  return {std::move(q), product(a.v.view(), Op::plain, parts.view(), Op::transposed)};
}

LowRank tightened(const LowRank& a, double error) {
  static const Lapack gesvd("gesvd");
  if (a.rank() == 0) return a;
  const Scratch core(transposed_triangle(a.v.view()).view());
  const int m = core.view().rows;
  const int n = core.view().columns;
  const Scratch work(m, panel);
  std::vector<double> values(n);
  std::vector<double> real_work(std::size_t{5} * n);
  Complex unused;
  int info = 0;
  gesvd('O', 'N', m, n, core.data(), m, values.data(), &unused, 1, &unused, 1, work.data(),
        m * panel, real_work.data(), &info);
  if (info != 0) return a;  // It has not converged, which costs only memory.

  int rank = n;
  for (double rest = 0; rank > 0; --rank) {
    rest += values[rank - 1] * values[rank - 1];
    if (!(rest <= error * error)) break;
  }
  const ConstView kept = core.view().block(0, 0, m, rank);
  return {product(a.u.view(), Op::plain, kept, Op::plain),
          product(a.v.view(), Op::plain, transposed(kept).view(), Op::adjoint)};
}

}  // namespace selvage::compression
