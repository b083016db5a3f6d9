// D3Q19 flow around a cylinder: what the component and its baseline have in common.
#pragma once

namespace boltzmann {

constexpr int directions = 19;
constexpr long cells[] = {128, 64, 32};

struct Lattice {
  int c[directions][3] = {{0, 0, 0},  {1, 0, 0},   {-1, 0, 0},  {0, 1, 0},   {0, -1, 0},
                          {0, 0, 1},  {0, 0, -1},  {1, 1, 0},   {-1, -1, 0}, {1, -1, 0},
                          {-1, 1, 0}, {1, 0, 1},   {-1, 0, -1}, {1, 0, -1},  {-1, 0, 1},
                          {0, 1, 1},  {0, -1, -1}, {0, 1, -1},  {0, -1, 1}};
};

constexpr double weight(int q) {
  if (q == 0) return 1.0 / 3;
  return q < 7 ? 1.0 / 18 : 1.0 / 36;
}
constexpr int opposite(int q) { return q == 0 ? 0 : ((q - 1) ^ 1) + 1; }
constexpr bool is_in_cylinder(long i, long j) {
  return (i - 16) * (i - 16) + (j - 16) * (j - 16) < 25;
}

struct Moments {
  double density = 0;
  double x = 0;
  double y = 0;
  double z = 0;

  constexpr void add(int q, double f) {
    constexpr Lattice lattice;
    density += f;
    x += lattice.c[q][0] * f;
    y += lattice.c[q][1] * f;
    z += lattice.c[q][2] * f;
  }
  constexpr void finish() {
    const double inverse = 1 / density;
    x *= inverse;
    y *= inverse;
    z *= inverse;
  }
  constexpr double relaxed(int q, double f, bool is_solid) const {
    constexpr Lattice lattice;
    const double along = lattice.c[q][0] * x + lattice.c[q][1] * y + lattice.c[q][2] * z;
    const double rest = 1 - 1.5 * (x * x + y * y + z * z);
    const double fluid = f + 1.25 * (weight(q) * density * (rest + along * (3 + 4.5 * along)) - f) +
                         3e-6 * weight(q) * lattice.c[q][0];
    return is_solid ? weight(q) : fluid;
  }
};

}  // namespace boltzmann
