#include "dense/compression/updates.hpp"

#include <utility>

#include "dense/host_kernels.hpp"

namespace selvage::compression {
namespace {

// What a truncation may lose, as shares of the block's allowance.
constexpr double interim_share = 0.25;
constexpr double final_share = 0.5;

/// Up to this size, a sum is quicker to compress in full than from its factors.
constexpr int most_rows_summed_in_full = 100;
/// A pile is truncated once it has doubled and grown by this much. Less saves memory but costs
/// time.
constexpr int spare_rank = 24;

void append(LowRank& sum, const Block& whole, int row, int column, ConstView u, ConstView v) {
  if (sum.rank() == 0) sum = {Matrix(whole.rows, 0), Matrix(whole.columns, 0)};
  assign(u, rows_of(sum.u.widen(u.columns), row, u.rows));
  assign(v, rows_of(sum.v.widen(v.columns), column, v.rows));
}

void truncate_pile(Block& c) {
  c.low = truncated(c.low, interim_share * c.allowance);
  c.truncated_rank = c.low.rank();
}

void expand_into(const Block& c, View sum) {
  add_to(c.full.view(), sum);
  if (c.low.rank() > 0)
    dense::gemm<Complex>(1.0, c.low.u.view(), Op::plain, c.low.v.view(), Op::transposed, 1.0, sum);
  for (int part = 0; part < std::ssize(c.quarters); ++part)
    expand_into(c.quarters[part], quarter_of(sum, part / 2, part % 2));
}

void make_full(Block& c) {
  c.full_view();
  Matrix sum = std::exchange(c.full, {});
  expand_into(c, sum.view());
  c.full = std::move(sum);
  c.low = {};
  c.quarters = std::vector<Block>();
}

/// Leaves all of the block in `low`, whose `u` is orthonormal.
void make_low_rank(Block& c) {
  if (!c.full.is_empty() || (!c.quarters.empty() && c.rows <= most_rows_summed_in_full)) {
    make_full(c);
    c.low = compressed(std::exchange(c.full, {}).view(), interim_share * c.allowance);
    return;
  }
  if (!c.quarters.empty()) {
    for_quarters(c, [&](int row, int column) { make_low_rank(c.quarter(row, column)); });
    for (int part = 0; part < 4; ++part) {
      const LowRank& low = c.quarters[part].low;
      if (low.rank() == 0) continue;
      append(c.low, c, part / 2 * head_of(c.rows), part % 2 * head_of(c.columns), low.u.view(),
             low.v.view());
    }
    c.quarters = std::vector<Block>();
  }
  truncate_pile(c);
}

void hand_down(Block& c) {
  if (c.low.rank() > c.truncated_rank) truncate_pile(c);
  const LowRank low = std::exchange(c.low, {});
  const Matrix full = std::exchange(c.full, {});
  for_quarters(c, [&](int row, int column) {
    Block& part = c.quarter(row, column);
    if (!full.is_empty()) add_to(quarter_of(full.view(), row, column), part.full_view());
    add_low_rank(part, half_of(low.u.view(), row), half_of(low.v.view(), column));
  });
}

}  // namespace

void add_low_rank(Block& c, ConstView u, ConstView v) {
  if (u.columns == 0) return;
  if (!c.full.is_empty()) {
    dense::gemm<Complex>(1.0, u, Op::plain, v, Op::transposed, 1.0, c.full.view());
    return;
  }
  append(c.low, c, 0, 0, u, v);
  if (c.is_leaf && c.rows <= most_rows_summed_in_full &&
      c.low.rank() >= break_even_rank(c.rows, c.columns)) {
    make_full(c);
  } else if (c.low.rank() > 2 * c.truncated_rank + spare_rank) {
    truncate_pile(c);
  }
}

void settle(Block& c) {
  if (!c.is_leaf) {
    hand_down(c);
    return;
  }
  if (!c.is_diagonal) {  // Even between neighbours, a block is often of low rank.
    make_low_rank(c);
    c.low = tightened(c.low, final_share * c.allowance);
    if (c.low.rank() < break_even_rank(c.rows, c.columns)) return;
  }
  make_full(c);
}

}  // namespace selvage::compression
