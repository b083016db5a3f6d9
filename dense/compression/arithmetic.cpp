#include "dense/compression/arithmetic.hpp"

#include "dense/compression/updates.hpp"

namespace selvage::compression {
namespace {

using dense::gemm;

/// -a x
Matrix negated_product(const Block& a, ConstView x) {
  Matrix y(a.rows, x.columns);
  multiply(-1, a, Op::plain, x, y.view());
  return y;
}

/// All but the last ones that together are within `error`.
int columns_that_matter(ConstView a, double error) {
  int count = a.columns;
  for (double rest = 0; count > 0; --count) {
    rest += squared_norm(a.block(0, count - 1, a.rows, 1));
    if (!(rest <= error * error)) break;
  }
  return count;
}

/// What a single product may lose, as a share of the allowance. A block takes dozens of them.
constexpr double product_share = 0.1;

// Settled blocks have orthonormal `u`s, so the weight of these products shows before they are
// formed. It often falls off at a far lower rank than that of either factor.

void subtract_product_of_low_ranks(Block& c, const LowRank& a, const LowRank& b) {
  if (a.rank() == 0 || b.rank() == 0) return;
  Matrix core(a.rank(), b.rank());
  gemm<Complex>(-1.0, a.v.view(), Op::transposed, b.v.view(), Op::plain, 1.0, core.view());
  const LowRank kept = compressed(core.view(), product_share * c.allowance);
  add_low_rank(c, product(a.u.view(), Op::plain, kept.u.view(), Op::plain).view(),
               product(b.u.view(), Op::plain, kept.v.view(), Op::plain).view());
}

void subtract_mixed_product(Block& c, const Block& a, const Block& b) {
  const LowRank& thin = a.is_low_rank() ? a.low : b.low;
  if (thin.rank() == 0) return;
  const Matrix weights = negated_product(a.is_low_rank() ? b : a, thin.v.view());
  const int rank = columns_that_matter(weights.view(), product_share * c.allowance);
  const ConstView own = thin.u.view().block(0, 0, thin.u.rows(), rank);
  const ConstView other = weights.view().block(0, 0, weights.rows(), rank);
  add_low_rank(c, a.is_low_rank() ? own : other, a.is_low_rank() ? other : own);
}

void subtract_full_product(Block& c, const Block& a, const Block& b) {
  if (b.full.is_empty()) {
    const Matrix flipped = negated_product(b, transposed(a.full.view()).view());
    add_to(transposed(flipped.view()).view(), c.full_view());
  } else if (a.full.is_empty()) {
    multiply(-1, a, Op::plain, transposed(b.full.view()).view(), c.full_view());
  } else {
    gemm<Complex>(-1.0, a.full.view(), Op::plain, b.full.view(), Op::transposed, 1.0,
                  c.full_view());
  }
}

}  // namespace

void multiply(double alpha, const Block& a, Op op, ConstView x, View y) {
  const bool is_plain = op == Op::plain;
  if (!a.quarters.empty()) {
    for (int to = 0; to < 2; ++to) {
      for (int from = 0; from < 2; ++from) {
        multiply(alpha, is_plain ? a.quarter(to, from) : a.quarter(from, to), op, half_of(x, from),
                 half_of(y, to));
      }
    }
  } else if (!a.full.is_empty()) {
    gemm<Complex>(alpha, a.full.view(), op, x, Op::plain, 1.0, y);
  } else if (a.low.rank() > 0) {
    const Matrix inner =
        product((is_plain ? a.low.v : a.low.u).view(), Op::transposed, x, Op::plain);
    gemm<Complex>(alpha, (is_plain ? a.low.u : a.low.v).view(), Op::plain, inner.view(), Op::plain,
                  1.0, y);
  }
}

void substitute(const Block& l, Op op, View x) {
  if (l.quarters.empty()) {
    dense::trsm<Complex>(dense::Side::left, dense::Triangle::lower, op, l.full.view(), x);
    return;
  }
  const int first = op == Op::plain ? 0 : 1;
  const int second = 1 - first;
  substitute(l.quarter(first, first), op, half_of(x, first));
  multiply(-1, l.quarter(1, 0), op, half_of(x, first), half_of(x, second));
  substitute(l.quarter(second, second), op, half_of(x, second));
}

void subtract_product(Block& c, const Block& a, const Block& b) {
  if (a.is_low_rank() && b.is_low_rank()) {
    subtract_product_of_low_ranks(c, a.low, b.low);
  } else if (a.is_low_rank() || b.is_low_rank()) {
    subtract_mixed_product(c, a, b);
  } else if (a.quarters.empty() || b.quarters.empty()) {
    subtract_full_product(c, a, b);
  } else {
    if (c.quarters.empty()) c.divide();
    for_quarters(c, [&](int i, int j) {
      for (int k = 0; k < 2; ++k)
        subtract_product(c.quarter(i, j), a.quarter(i, k), b.quarter(j, k));
    });
  }
}

void divide_by_transpose(Block& b, const Block& l) {
  settle(b);
  if (!b.quarters.empty()) {
    for_parts(b.rows, 2, [&](int row) {
      divide_by_transpose(b.quarter(row, 0), l.quarter(0, 0));
      subtract_product(b.quarter(row, 1), b.quarter(row, 0), l.quarter(1, 0));
      divide_by_transpose(b.quarter(row, 1), l.quarter(1, 1));
    });
  } else if (!b.full.is_empty()) {
    Matrix flipped = transposed(b.full.view());
    substitute(l, Op::plain, flipped.view());
    b.full = transposed(flipped.view());
  } else if (b.low.rank() > 0) {
    substitute(l, Op::plain, b.low.v.view());
  }
}

std::optional<dense::BadPivot> factor(Block& a, double tiny) {
  settle(a);
  if (a.quarters.empty()) return dense::factor_symmetric<Complex>(a.full.view(), tiny);
  if (const auto bad = factor(a.quarter(0, 0), tiny)) return bad;
  divide_by_transpose(a.quarter(1, 0), a.quarter(0, 0));
  subtract_product(a.quarter(1, 1), a.quarter(1, 0), a.quarter(1, 0));
  std::optional<dense::BadPivot> bad = factor(a.quarter(1, 1), tiny);
  if (bad) bad->row += head_of(a.rows);
  return bad;
}

double largest_on_diagonal(const Block& a) {
  if (a.quarters.empty()) return dense::largest_part<Complex>(a.full.view(), true);
  return std::max(largest_on_diagonal(a.quarter(0, 0)), largest_on_diagonal(a.quarter(1, 1)));
}

}  // namespace selvage::compression
