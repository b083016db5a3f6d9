#include "host_kernels.hpp"

#include <algorithm>
#include <cmath>

#include "blas.hpp"

namespace selvage::dense {
namespace {

/// BLAS refuses a stride of 0, even for an empty matrix.
template <class T>
int leading(MatrixView<T> a) {
  return std::max(a.stride, 1);
}

/// OpenBLAS's trsm is far slower than its gemm, so it gets only triangles of up to this order.
constexpr int largest_direct_triangle = 64;

template <class T>
class HostFactoring {
 public:
  static constexpr int leaf = 16;

  explicit HostFactoring(double tiny) : tiny_(tiny) {}
  std::optional<BadPivot> bad_pivot() const { return bad_pivot_; }

  static void divide(Side side, Triangle triangle, Op op, Operand<T> a, MatrixView<T> b) {
    trsm(side, triangle, op, a, b);
  }
  static void subtract_square(Operand<T> a, MatrixView<T> c) { syrk(-1, a, 1, c); }
  static void subtract_product(Operand<T> a, Op op_a, Operand<T> b, Op op_b, MatrixView<T> c) {
    gemm(-1, a, op_a, b, op_b, 1, c);
  }

  void symmetric_leaf(MatrixView<T> a, int first) {
    for (int k = 0; k < a.rows; ++k) {
      const double size = std::same_as<T, double> ? std::real(a(k, k)) : std::abs(a(k, k));
      if (!accepts(first + k, size)) return;
      a(k, k) = std::sqrt(a(k, k));
      scale_column(a, k);
      for (int j = k + 1; j < a.rows; ++j) {
        for (int i = j; i < a.rows; ++i) a(i, j) -= a(i, k) * a(j, k);
      }
    }
  }

  void lu_leaf(MatrixView<T> a, int first) {
    for (int k = 0; k < a.rows; ++k) {
      if (!accepts(first + k, std::abs(a(k, k)))) return;
      scale_column(a, k);
      for (int j = k + 1; j < a.rows; ++j) {
        for (int i = k + 1; i < a.rows; ++i) a(i, j) -= a(i, k) * a(k, j);
      }
    }
  }

 private:
  bool accepts(int row, double size) {
    const bool is_sound = std::isfinite(size) && size > tiny_;
    if (!bad_pivot_ && !is_sound) bad_pivot_ = BadPivot{row, size};
    return !bad_pivot_;
  }

  static void scale_column(MatrixView<T> a, int k) {
    const T inverse = T{1} / a(k, k);
    for (int i = k + 1; i < a.rows; ++i) a(i, k) *= inverse;
  }

  double tiny_;
  std::optional<BadPivot> bad_pivot_;
};

}  // namespace

template <class T>
void gemm(Scalar<T> alpha, Operand<T> a, Op op_a, Operand<T> b, Op op_b, Scalar<T> beta,
          MatrixView<T> c) {
  static const Routine<T> routine("gemm");
  routine(static_cast<char>(op_a), static_cast<char>(op_b), c.rows, c.columns,
          op_a == Op::plain ? a.columns : a.rows, alpha, a.data, leading(a), b.data, leading(b),
          beta, c.data, leading(c));
}

template <class T>
void syrk(Scalar<T> alpha, Operand<T> a, Scalar<T> beta, MatrixView<T> c) {
  static const Routine<T> routine("syrk");
  routine('L', 'N', c.rows, a.columns, alpha, a.data, leading(a), beta, c.data, leading(c));
}

template <class T>
void trsm(Side side, Triangle triangle, Op op, Operand<T> a, MatrixView<T> b) {
  if (b.rows == 0 || b.columns == 0) return;
  const bool is_upper = triangle == Triangle::upper;
  if (a.rows <= largest_direct_triangle) {
    static const Routine<T> routine("trsm");
    routine(static_cast<char>(side), is_upper ? 'U' : 'L', static_cast<char>(op),
            triangle == Triangle::unit_lower ? 'U' : 'N', b.rows, b.columns, T{1}, a.data,
            leading(a), b.data, leading(b));
    return;
  }

  const int head = first_half(a.rows);
  const int tail = a.rows - head;
  const bool is_left = side == Side::left;
  const auto part = [&](int from, int size) {
    return std::pair(a.block(from, from, size, size),
                     is_left ? b.block(from, 0, size, b.columns) : b.block(0, from, b.rows, size));
  };
  auto earlier = part(0, head);
  auto later = part(head, tail);
  const bool acts_as_lower = is_upper == (op != Op::plain);
  if (acts_as_lower != is_left) std::swap(earlier, later);

  const auto coupling = is_upper ? a.block(0, head, head, tail) : a.block(head, 0, tail, head);
  trsm(side, triangle, op, earlier.first, earlier.second);
  if (is_left) {
    gemm(-1, coupling, op, earlier.second, Op::plain, 1, later.second);
  } else {
    gemm(-1, earlier.second, Op::plain, coupling, op, 1, later.second);
  }
  trsm(side, triangle, op, later.first, later.second);
}

template <class T>
double largest_part(MatrixView<const T> a, bool lower_only) {
  double largest = 0;
  for (int j = 0; j < a.columns; ++j) {
    for (int i = lower_only ? j : 0; i < a.rows; ++i) {
      const double part = std::max(std::abs(std::real(a(i, j))), std::abs(std::imag(a(i, j))));
      largest = std::max(largest, part);
    }
  }
  return largest;
}

template <class T>
std::optional<BadPivot> factor_symmetric(MatrixView<T> a, double tiny) {
  HostFactoring<T> kernels(tiny);
  halve_symmetric(kernels, a);
  return kernels.bad_pivot();
}

template <class T>
std::optional<BadPivot> factor_lu(MatrixView<T> a, double tiny) {
  HostFactoring<T> kernels(tiny);
  halve_lu(kernels, a);
  return kernels.bad_pivot();
}

template void gemm(double, Operand<double>, Op, Operand<double>, Op, double, MatrixView<double>);
template void syrk(double, Operand<double>, double, MatrixView<double>);
template void trsm(Side, Triangle, Op, Operand<double>, MatrixView<double>);
template double largest_part(MatrixView<const double>, bool);
template std::optional<BadPivot> factor_symmetric(MatrixView<double>, double);
template std::optional<BadPivot> factor_lu(MatrixView<double>, double);

template void gemm(Complex, Operand<Complex>, Op, Operand<Complex>, Op, Complex,
                   MatrixView<Complex>);
template void syrk(Complex, Operand<Complex>, Complex, MatrixView<Complex>);
template void trsm(Side, Triangle, Op, Operand<Complex>, MatrixView<Complex>);
template double largest_part(MatrixView<const Complex>, bool);
template std::optional<BadPivot> factor_symmetric(MatrixView<Complex>, double);
template std::optional<BadPivot> factor_lu(MatrixView<Complex>, double);

}  // namespace selvage::dense
