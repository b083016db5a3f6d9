// The deposit and the push of examples/pic as plain loops over unsorted particles, without the
// solve. It prints the nanoseconds for a particle and a step.
//
//   pic_baseline CELLS STEPS
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>

namespace {

constexpr int side = 4;  // particles along a cell
constexpr double dt = 0.05;

struct Plasma {
  int cells;
  int row = cells + 4;
  std::vector<double> x = {}, y = {}, u = {}, v = {}, rho = {}, phi = {};

  /// Calls `visit(index, weight)` for the four cells that a particle's cloud overlaps.
  template <class Visit>
  void cloud(std::size_t p, const Visit& visit) const {
    const double s = x[p] * cells + 1.5;
    const double t = y[p] * cells + 1.5;
    const int i = static_cast<int>(s);
    const int j = static_cast<int>(t);
    const double a = s - i;
    const double b = t - j;
    visit(j * row + i, (1 - a) * (1 - b));
    visit(j * row + i + 1, a * (1 - b));
    visit((j + 1) * row + i, (1 - a) * b);
    visit((j + 1) * row + i + 1, a * b);
  }

  double step() {
    std::fill(rho.begin(), rho.end(), 1);
    for (std::size_t p = 0; p < x.size(); ++p)
      cloud(p, [&](int c, double weight) { rho[c] -= weight / (side * side); });
    double kinetic = 0;
    for (std::size_t p = 0; p < x.size(); ++p) {
      double along_x = 0;
      double along_y = 0;
      cloud(p, [&](int c, double weight) {
        along_x += weight * cells / 2 * (phi[c + 1] - phi[c - 1]);
        along_y += weight * cells / 2 * (phi[c + row] - phi[c - row]);
      });
      x[p] += dt * (u[p] += dt * along_x);
      y[p] += dt * (v[p] += dt * along_y);
      x[p] -= std::floor(x[p]);
      y[p] -= std::floor(y[p]);
      kinetic += u[p] * u[p] + v[p] * v[p];
    }
    return kinetic;
  }
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return std::fputs("usage: pic_baseline CELLS STEPS\n", stderr), 2;
  Plasma plasma{static_cast<int>(std::strtol(argv[1], nullptr, 10))};
  const long steps = std::strtol(argv[2], nullptr, 10);
  const auto position = [&](int cell, int n) { return (cell + (n + 0.5) / side) / plasma.cells; };
  for (int cell = 0; cell < plasma.cells * plasma.cells; ++cell) {
    for (int n = 0; n < side * side; ++n) {
      plasma.x.push_back(position(cell % plasma.cells, n % side));
      plasma.y.push_back(position(cell / plasma.cells, n / side));
    }
  }
  plasma.u = plasma.v = std::vector<double>(plasma.x.size());
  for (int c = 0; c < plasma.row * plasma.row; ++c) plasma.phi.push_back(1e-5 * std::sin(0.1 * c));
  plasma.rho = plasma.phi;

  double kinetic = 0;
  const std::clock_t start = std::clock();
  for (long step = 0; step < steps; ++step) kinetic += plasma.step();
  const double updates = static_cast<double>(steps) * static_cast<double>(plasma.x.size());
  std::printf("%g %g\n", 1e9 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / updates,
              kinetic + plasma.rho[5 * plasma.row + 5]);
}
