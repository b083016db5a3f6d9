// Multigrid that sums the equations of neighbouring cells, and smooths single cells.
#pragma once

#include "solver/matrix.hpp"

namespace selvage::solver {

struct SmoothFromZero {
  double weight;
  KOKKOS_FUNCTION void operator()(Point p, In<double> inverse, In<double> r, Out<double> z) const {
    z[p] = weight * inverse[p] * r[p];
  }
};

struct Dot {
  KOKKOS_FUNCTION void operator()(Point p, In<double> a, In<double> b, double& sum) const {
    sum = a[p] * b[p];
  }
};

struct Restrict {
  Int3 ratio;
  Int3 fine_end;

  KOKKOS_FUNCTION void operator()(Point p, In<double> defect, Out<double> r) const {
    const Int3 first{p[0] * ratio[0], p[1] * ratio[1], p[2] * ratio[2]};
    // Beyond an odd end lies a periodic image, which another coarse cell covers.
    const auto pair = [&](int axis, Int3 cell, const auto& term) {
      const bool has_second = ratio[axis] == 2 && cell[axis] + 1 < fine_end[axis];
      return term(cell) + (has_second ? term(cell + unit(axis)) : 0.0);
    };
    const auto value = [&](Int3 cell) { return defect[cell]; };
    const auto row = [&](Int3 cell) { return pair(0, cell, value); };
    const auto plane = [&](Int3 cell) { return pair(1, cell, row); };
    r[p] = pair(2, first, plane);
  }
};

struct Prolong {
  Int3 halvings;
  KOKKOS_FUNCTION void operator()(Point p, In<double> coarse, InOut<double> z) const {
    z[p] += coarse[{p[0] >> halvings[0], p[1] >> halvings[1], p[2] >> halvings[2]}];
  }
};

/// Jacobi sweeps with these weights make a Chebyshev polynomial, which damps the eigenvalues of
/// A / diagonal that the next grid cannot represent: from 1 / its halved axes up to 2.
std::vector<double> chebyshev_weights(const MultigridLevel& level, int sweeps);

/// Declares one V-cycle for A z = r from z = 0, and returns z. As a map from r to z it is symmetric
/// and positive, which conjugate gradients need. With `rz`, it also computes the product of the
/// two.
CellField<double> v_cycle(std::span<MultigridLevel> hierarchy, const Matrix& matrix,
                          const std::string& name, const CellField<double>& r,
                          const Sum<>* rz = nullptr);

}  // namespace selvage::solver
