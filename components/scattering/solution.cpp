// The sources q cancel the incident wave w on the surface: A q = -w. This solves A x = w, so what
// is radiated towards a direction whose wave is w' comes to -w'^T x.
#include "solution.hpp"

#include "boundary_elements/direct_solver.hpp"
#include "single_layer.hpp"

namespace selvage::components::bem {
namespace {

using Operator = std::shared_ptr<const SingleLayer>;

Entries waves_of(const Operator& layer, const Fan& fan) {
  return [layer, directions = fan.directions](int row, int column, MatrixView<Complex> block) {
    layer->fill_waves(row, std::span(directions).subspan(column), block);
  };
}

void radiate(const Operator& layer, const Settings& settings, const Tiled& x, Solution& solution) {
  const Tiled observed(x.flow(), "far field",
                       {settings.observation.size(), settings.incidence.size(), x.shape().tile});
  add_product(-1, waves_of(layer, settings.observation), x, observed);
  const auto add_both_ways = [waves = waves_of(layer, settings.incidence)](
                                 int row, int column, std::span<const Complex> sources,
                                 Sums& sums) {
    std::vector<Complex> wave(sources.size());
    waves(row, column, {wave.data(), static_cast<int>(wave.size()), 1});
    for (std::size_t n = 0; n < wave.size(); ++n) {
      sums[0] -= wave[n] * sources[n];
      sums[1] -= std::conj(wave[n]) * sources[n];
    }
  };
  for (const auto& [backward, forward] : sum_columns(x, add_both_ways)) {
    solution.backward.push_back(backward);
    solution.forward.push_back(forward);
  }
  solution.observed = observed.gather();
}

}  // namespace

SolveBytes bytes_to_solve(const Settings& settings, int rank, int ranks) {
  constexpr double bytes_per_triangle = 2 * sizeof(Triangle) + 14 * sizeof(double);
  const int size = settings.body.triangles();
  const auto share_of = [&](int rows) {
    return static_cast<double>(rows) * settings.incidence.size() * sizeof(Complex) / ranks;
  };
  const SolverSettings& solver = settings.solver;
  const double factor = solver.method == SolverSettings::Method::dense
                            ? Tiled::bytes_on({size, size, solver.dense_tile, true}, rank, ranks)
                            : CompressedFactors::least_bytes(size, solver.tolerance) / ranks;
  return {.surface = bytes_per_triangle * size,
          .factor = factor,
          .sources = share_of(size),
          .far_field = share_of(settings.observation.size()) * ranks};
}

Solution solve(Flow& flow, const Settings& settings, double wavenumber) {
  const Surface surface = settings.body.surface();
  const DirectSolver solver(flow, settings.solver, SingleLayer::balls_of(surface));
  Surface renumbered;
  renumbered.reserve(surface.size());
  for (const int index : solver.order()) renumbered.push_back(surface[index]);
  const auto layer = std::make_shared<const SingleLayer>(std::move(renumbered), wavenumber);

  const Entries waves = waves_of(layer, settings.incidence);
  const Tiled x = solver.sides("sources", settings.incidence.size(), waves);
  Solution solution;
  solution.factor_bytes = solver.solve(*layer, {x});
  radiate(layer, settings, x, solution);
  solution.residual = solver.residual(*layer, waves, x);
  return solution;
}

}  // namespace selvage::components::bem
