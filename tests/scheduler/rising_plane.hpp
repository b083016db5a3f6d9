#pragma once

#include <selvage/selvage.hpp>

namespace selvage::test {

/// A solution of du/dt = du/dx + du/dy + du/dz.
struct RisingPlane {
  KOKKOS_FUNCTION double operator()(Vec3 at, double time) const {
    return at[0] + 2 * at[1] - 4 * at[2] - time;
  }
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const { u[p] = (*this)(p.position(), 0); }
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, Out<double> next) const {
    double rate = 0;
    for (int axis = 0; axis < 3; ++axis)
      rate += (u[p + unit(axis)] - u[p - unit(axis)]) / (2 * p.spacing()[axis]);
    next[p] = u[p] + p.dt() * rate;
  }
};

}  // namespace selvage::test
