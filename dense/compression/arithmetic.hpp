// The steps of LL^T and of its solve, on hierarchical matrices. All that they read must be settled.
#pragma once

#include "dense/compression/block.hpp"
#include "dense/host_kernels.hpp"

namespace selvage::compression {

/// y += alpha op(a) x, for a block off the diagonal.
void multiply(double alpha, const Block& a, Op op, ConstView x, View y);

/// x = op(l)^-1 x
void substitute(const Block& l, Op op, View x);

/// c -= a b^T
void subtract_product(Block& c, const Block& a, const Block& b);

/// b = b l^-T, settled.
void divide_by_transpose(Block& b, const Block& l);

/// a = L L^T, settled. It returns the first pivot that is not above `tiny`, and then stops.
std::optional<dense::BadPivot> factor(Block& a, double tiny);

/// The largest real or imaginary part in the leaves on the diagonal.
double largest_on_diagonal(const Block& a);

}  // namespace selvage::compression
