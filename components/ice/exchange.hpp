// The small systems by which the materials at one point pull on each other.
#pragma once

#include "ice/phases.hpp"

namespace selvage::components::fluids {

/// Up to four materials get kernels of their own, whose loops unroll.
template <int Most>
SELVAGE_FUNCTION int count_within(int count) {
  return Most < most_materials ? Most : count;
}

/// Calls `declare` with the `Most` for so many materials, as a constant.
template <class Declare>
void with_capacity(int count, const Declare& declare) {
  if (count == 1) return declare(std::integral_constant<int, 1>{});
  if (count == 2) return declare(std::integral_constant<int, 2>{});
  if (count == 3) return declare(std::integral_constant<int, 3>{});
  if (count == 4) return declare(std::integral_constant<int, 4>{});
  declare(std::integral_constant<int, most_materials>{});
}

template <int Most>
struct Rates {
  Rates(const Exchange& exchange, int count) : follows_masses(exchange.follows_masses) {
    for (int n = 0; n < count * count; ++n) of[n / count][n % count] = exchange.rates[n];
  }

  /// Uintah's variable rate locks a trace to the material around it.
  template <class V>
  SELVAGE_FUNCTION V between(int m, int n, const V (&mass)[Most]) const {
    if (!follows_masses) return of[m][n];
    const V ratio = math::max(mass[m], mass[n]) / math::min(mass[m], mass[n]);
    return math::min(math::max(ratio * ratio, 1e5), 1e12);
  }

  double of[Most][Most] = {};
  bool follows_masses;
};

/// Takes material `k` out of the equations of those after it.
template <class V, int Most, int Size>
SELVAGE_FUNCTION void eliminate(int k, int count, V (&inertia)[Most], V (&pull)[Most][Most],
                                V (&x)[Most][Size]) {
  V diagonal = inertia[k];
  for (int j = 1; j < count; ++j) {
    if (j > k) diagonal += pull[k][j];
  }
  const V inverse = 1 / diagonal;
  for (int j = 1; j < count; ++j) {
    if (j > k) pull[k][j] *= inverse;
  }
  for (int i = 1; i < count; ++i) {
    if (i <= k) continue;
    const V carried = pull[i][k] * (inertia[k] * inverse);
    inertia[i] += carried;
    const V share = carried / inertia[i];
    for (int n = 0; n < Size; ++n) x[i][n] += share * (x[k][n] - x[i][n]);
    for (int j = 1; j < count; ++j) {
      if (j > k && j != i) pull[i][j] += pull[i][k] * pull[k][j];
    }
  }
}

/// Solves x_m + sum_n pull_mn (x_m - x_n) = the x_m given, for each of `Size` values.
///
/// Rates of 1e15 would leave Gauss's elimination no digits. This one subtracts no coefficients, as
/// Grassmann, Taksar and Heyman's, and each value stays a mean of those given.
template <class V, int Most, int Size>
SELVAGE_FUNCTION void relax(int count, V (&pull)[Most][Most], V (&x)[Most][Size]) {
  V inertia[Most];
  for (int m = 0; m < count; ++m) inertia[m] = 1;
  for (int k = 0; k < count - 1; ++k) eliminate(k, count, inertia, pull, x);
  for (int k = count - 2; k >= 0; --k) {
    for (int n = 0; n < Size; ++n) {
      V change = 0;
      for (int j = 1; j < count; ++j) {
        if (j > k) change += pull[k][j] * (x[j][n] - x[k][n]);
      }
      x[k][n] += change;
    }
  }
}

}  // namespace selvage::components::fluids
