// The sources q cancel the incident wave w on the surface: A q = -w. This solves A x = w, so what
// is radiated towards a direction whose wave is w' comes to -w'^T x.
#include "solution.hpp"

#include "single_layer.hpp"

namespace selvage::components::bem {
namespace {

using Operator = std::shared_ptr<const SingleLayer>;
using Tiled = TiledMatrix<Complex>;
using Sums = std::array<Complex, 2>;
/// It gets a part of a column, and where that starts.
using Adder = std::function<void(int row, int column, std::span<const Complex>, Sums&)>;

Clusters clusters_of(const Surface& surface, int most_tiles) {
  std::vector<Ball> balls;
  balls.reserve(surface.size());
  for (const Triangle& each : surface) balls.push_back({each.centre(), SingleLayer::reach(each)});
  return Clusters(balls, most_tiles);
}

Entries entries_of(const Operator& layer) {
  return
      [layer](int row, int column, MatrixView<Complex> block) { layer->fill(row, column, block); };
}

Entries waves_of(const Operator& layer, const Fan& fan) {
  return [layer, directions = fan.directions](int row, int column, MatrixView<Complex> block) {
    layer->fill_waves(row, std::span(directions).subspan(column), block);
  };
}

/// Two sums for each column, on every rank.
std::vector<Sums> sum_columns(const Tiled& matrix, Adder add) {
  const MatrixShape shape = matrix.shape();
  const auto sums = matrix.flow().create<Sums[]>("sums of " + matrix.name(), shape.columns, 0);
  const auto shared = std::make_shared<const Adder>(std::move(add));
  for (int j = 0; j < shape.tile_columns(); ++j) {
    for (int i = 0; i < shape.tile_rows(); ++i) {
      const auto task = [=](Site& /*site*/, std::span<const Complex> tile, std::span<Sums> all) {
        const std::size_t height = shape.height(i);
        for (int n = 0; n < shape.width(j); ++n) {
          const int column = j * shape.tile + n;
          (*shared)(i* shape.tile, column, tile.subspan(n * height, height), all[column]);
        }
      };
      matrix.flow().insert({.name = "sum", .rank = matrix.tile(i, j).owner()}, task,
                           read(matrix.tile(i, j)), modify(sums));
    }
  }
  return matrix.flow().get(sums);
}

/// In every `stride`-th row, against the entries as they are computed.
double residual_of(const Operator& layer, const Fan& incidence, const Tiled& x, int stride) {
  const auto sampled_waves = [stride, waves = waves_of(layer, incidence)](
                                 int row, int column, MatrixView<Complex> block) {
    for (int i = 0; i < block.rows; ++i)
      waves((row + i) * stride, column, block.block(i, 0, 1, block.columns));
  };
  const auto sampled_columns = [layer, stride](int row, int column, MatrixView<Complex> block) {
    for (int j = 0; j < block.columns; ++j)
      layer->fill(row, (column + j) * stride, block.block(0, j, block.rows, 1));
  };
  const auto add_squares = [](int /*row*/, int /*column*/, std::span<const Complex> values,
                              Sums& sums) {
    for (const Complex& value : values) sums[0] += std::norm(value);
  };
  const Tiled rest(x.flow(), "residual",
                   {(layer->size() - 1) / stride + 1, incidence.size(), x.shape().tile});
  rest.fill(sampled_waves);
  const auto before = sum_columns(rest, add_squares);
  add_product(-1, sampled_columns, x, rest);
  const auto after = sum_columns(rest, add_squares);
  double largest = 0;
  for (int n = 0; n < incidence.size() && !std::isnan(largest); ++n)
    largest = std::max(std::sqrt(after[n][0].real() / before[n][0].real()), largest);
  return largest;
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

/// These two return the bytes of the factor, and free it.
double solve_dense(const Operator& layer, const Tiled& x) {
  const MatrixShape shape{layer->size(), layer->size(), x.shape().tile, true};
  const Tiled matrix(x.flow(), "A", shape);
  matrix.fill(entries_of(layer));
  Factors<Complex>(matrix).solve(x);
  double entries = 0;
  for (int i = 0; i < shape.tile_rows(); ++i)
    entries += shape.height(i) * (1.0 * i * shape.tile + shape.height(i));
  return entries * sizeof(Complex);
}

double solve_compressed(const Operator& layer, const Clusters& clusters, double tolerance,
                        const Tiled& x) {
  const CompressedFactors factors(x.flow(), "A", clusters, entries_of(layer), tolerance);
  factors.solve(x);
  return static_cast<double>(factors.bytes());
}

}  // namespace

SolveBytes bytes_to_solve(const Settings& settings, int rank, int ranks) {
  constexpr double bytes_per_triangle = 2 * sizeof(Triangle) + 10 * sizeof(double);
  const int size = settings.triangles();
  const auto share_of = [&](int rows) {
    return static_cast<double>(rows) * settings.incidence.size() * sizeof(Complex) / ranks;
  };
  const double factor = settings.tolerance
                            ? CompressedFactors::least_bytes(size, *settings.tolerance) / ranks
                            : Tiled::bytes_on({size, size, settings.dense_tile, true}, rank, ranks);
  return {.surface = bytes_per_triangle * size,
          .factor = factor,
          .sources = share_of(size),
          .far_field = share_of(settings.observation.size()) * ranks};
}

Solution solve(Flow& flow, const Settings& settings, double wavenumber) {
  const Surface surface = settings.surface();
  const Clusters clusters = clusters_of(surface, settings.most_tiles);
  Surface renumbered;
  renumbered.reserve(surface.size());
  for (const int index : clusters.order()) renumbered.push_back(surface[index]);
  const auto layer = std::make_shared<const SingleLayer>(std::move(renumbered), wavenumber);

  const int tile = settings.tolerance ? clusters.tile() : settings.dense_tile;
  const Tiled x(flow, "sources", {layer->size(), settings.incidence.size(), tile});
  x.fill(waves_of(layer, settings.incidence));
  Solution solution;
  solution.factor_bytes = settings.tolerance
                              ? solve_compressed(layer, clusters, *settings.tolerance, x)
                              : solve_dense(layer, x);
  radiate(layer, settings, x, solution);
  const int rows = settings.residual_rows > 0 ? settings.residual_rows : layer->size();
  solution.residual = residual_of(layer, settings.incidence, x, std::max(layer->size() / rows, 1));
  return solution;
}

}  // namespace selvage::components::bem
