// The arithmetic of tools/benchmarks/species_bench.cpp as hand-written loops, on one core.
//
//   species_baseline CELLS SPECIES STEPS
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <numbers>
#include <string>
#include <vector>

namespace {

constexpr double dt = 1e-5;

void look_up(const std::vector<double>& table, const std::vector<double>& temperature,
             std::vector<double>& rates) {
  for (std::size_t p = 0; p < rates.size(); ++p) {
    const double steps = (temperature[p] - 300) / 10;
    const double from_zero = steps < 0 ? 0 : steps;
    const int node = static_cast<int>(from_zero > 198 ? 198 : from_zero);
    rates[p] = table[node] + (steps - node) * (table[node + 1] - table[node]);
  }
}

void step_species(std::ptrdiff_t n, double gain, double loss, const double* k, const double* parent,
                  double* y, double* __restrict next) {
  const std::ptrdiff_t row = n + 2;
  const auto cells = static_cast<double>(n);
  for (std::ptrdiff_t j = 1; j <= n; ++j) {
    y[j * row] = y[j * row + n];
    y[j * row + n + 1] = y[j * row + 1];
    y[j] = y[n * row + j];
    y[(n + 1) * row + j] = y[row + j];
  }
  for (std::ptrdiff_t j = 1; j <= n; ++j) {
    for (std::ptrdiff_t p = j * row + 1; p <= j * row + n; ++p) {
      const double around = y[p - 1] + y[p + 1] + y[p - row] + y[p + row];
      next[p] = y[p] +
                dt * (1e-3 * cells * cells * (around - 4 * y[p]) - cells * (y[p] - y[p - 1])) +
                dt * k[p] * (gain * parent[p] - loss * y[p]);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const std::ptrdiff_t n = std::stoi(argv[1]);
  const int species = std::stoi(argv[2]);
  const int steps = std::stoi(argv[3]);
  const std::ptrdiff_t row = n + 2;
  const std::ptrdiff_t size = row * row + 8;
  std::vector<double> y(species * size);
  std::vector<double> next(y.size());
  std::vector<double> rates(size);
  std::vector<double> table(200);
  const std::vector<double> temperature(size, 1000);
  for (int node = 0; node < 200; ++node) table[node] = 20 * std::exp(-2000.0 / (300 + 10 * node));
  for (std::ptrdiff_t p = 0; p < row * row; ++p) {
    const double x = (static_cast<double>(p % row) - 0.5) / static_cast<double>(n);
    y[p] = 1 + 0.5 * std::sin(2 * std::numbers::pi * x);
  }
  for (int step = 0; step < steps; ++step) {
    look_up(table, temperature, rates);
    for (int s = 0; s < species; ++s) {
      step_species(n, s > 0 ? 1 : 0, s + 1 < species ? 1 : 0, rates.data(),
                   &y[(s > 0 ? s - 1 : 0) * size], &y[s * size], &next[s * size]);
    }
    y.swap(next);
  }
  std::printf("%.17g\n", y[(species > 2 ? 2 : 0) * size + row + 1]);
}
