#include "dense/host_kernels.hpp"

#include <algorithm>
#include <cmath>

#include "dense/blas.hpp"

namespace selvage::dense {
namespace {

/// BLAS refuses a stride of 0, even for an empty matrix.
template <class T>
int leading(MatrixView<T> a) {
  return std::max(a.stride, 1);
}

/// With AVX-512, OpenBLAS's trsm is far slower than its gemm, so it gets only triangles of up to
/// this order.
constexpr int largest_direct_triangle = 64;

template <class T>
class HostLeaves {
 public:
  static constexpr int order = 16;

  explicit HostLeaves(PivotCheck* check) : check_(check) {}

  void symmetric(MatrixView<T> a, int first) const {
    for (int k = 0; k < a.rows; ++k) {
      const double size = std::floating_point<T> ? std::real(a(k, k)) : std::abs(a(k, k));
      if (!accepts(first + k, size)) return;
      a(k, k) = std::sqrt(a(k, k));
      scale_column(a, k);
      for (int j = k + 1; j < a.rows; ++j) {
        for (int i = j; i < a.rows; ++i) a(i, j) -= a(i, k) * a(j, k);
      }
    }
  }

  void lu(MatrixView<T> a, int first) const {
    for (int k = 0; k < a.rows; ++k) {
      if (!accepts(first + k, std::abs(a(k, k)))) return;
      scale_column(a, k);
      for (int j = k + 1; j < a.rows; ++j) {
        for (int i = k + 1; i < a.rows; ++i) a(i, j) -= a(i, k) * a(k, j);
      }
    }
  }

 private:
  bool accepts(int row, double size) const {
    const bool is_sound = std::isfinite(size) && size > check_->tiny;
    if (!is_sound && check_->bad.row < 0) check_->bad = {row, size};
    return check_->bad.row < 0;
  }

  static void scale_column(MatrixView<T> a, int k) {
    const T inverse = T{1} / a(k, k);
    for (int i = k + 1; i < a.rows; ++i) a(i, k) *= inverse;
  }

  PivotCheck* check_;
};

std::optional<BadPivot> fault_of(const PivotCheck& check) {
  return check.bad.row < 0 ? std::nullopt : std::optional(check.bad);
}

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
  PivotCheck check{tiny};
  HostKernels<T>::factor_symmetric(a, &check);
  return fault_of(check);
}

template <class T>
void HostKernels<T>::factor_symmetric(MatrixView<T> a, PivotCheck* check) {
  halve_symmetric(HostKernels{}, HostLeaves<T>(check), a);
}

template <class T>
std::optional<BadPivot> factor_lu(MatrixView<T> a, double tiny) {
  PivotCheck check{tiny};
  HostKernels<T>::factor_lu(a, &check);
  return fault_of(check);
}

template <class T>
void HostKernels<T>::factor_lu(MatrixView<T> a, PivotCheck* check) {
  halve_lu(HostKernels{}, HostLeaves<T>(check), a);
}

template struct HostKernels<float>;
template struct HostKernels<double>;
template struct HostKernels<Complex>;

template void gemm(float, Operand<float>, Op, Operand<float>, Op, float, MatrixView<float>);
template void syrk(float, Operand<float>, float, MatrixView<float>);
template void trsm(Side, Triangle, Op, Operand<float>, MatrixView<float>);
template double largest_part(MatrixView<const float>, bool);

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
