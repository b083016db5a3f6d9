#include "boundary_elements/direct_solver.hpp"

namespace selvage::components::bem {
namespace {

using Method = SolverSettings::Method;

SolverSettings settled_on(Flow& flow, SolverSettings settings) {
  if (settings.method == Method::compressed)
    settings.method =
        BlockLowRankFactors::has_gpus(flow) ? Method::block_low_rank : Method::hierarchical;
  return settings;
}

Clusters clusters_for(const SolverSettings& settings, std::span<const Ball> unknowns) {
  if (settings.method == Method::block_low_rank)
    return Clusters::for_block_low_rank(unknowns,
                                        settings.most_tiles.value_or(MatrixShape::most_tiles));
  return settings.most_tiles ? Clusters(unknowns, *settings.most_tiles) : Clusters(unknowns);
}

double bytes_of_triangle(const MatrixShape& shape) {
  double entries = 0;
  for (int i = 0; i < shape.tile_rows(); ++i)
    entries += shape.height(i) * (1.0 * i * shape.tile + shape.height(i));
  return entries * sizeof(Complex);
}

/// Every `stride`-th column, where those fit into one tile.
Tiled sample_of_columns(const Tiled& x, int stride) {
  const MatrixShape shape = x.shape();
  Tiled sample(x.flow(), "sample of " + x.name(),
               {shape.rows, (shape.columns - 1) / stride + 1, shape.tile});
  for (int i = 0; i < shape.tile_rows(); ++i) {
    for (int j = 0; j < shape.tile_columns(); ++j) {
      const auto copy = [=](Site& /*site*/, std::span<Complex> to, std::span<const Complex> from) {
        const std::ptrdiff_t height = shape.height(i);
        for (int n = 0; n < shape.width(j); ++n) {
          const int column = j * shape.tile + n;
          if (column % stride == 0)
            std::copy_n(from.begin() + n * height, height, to.begin() + column / stride * height);
        }
      };
      x.flow().insert({.name = "sample"}, copy, modify(sample.tile(i, 0)), read(x.tile(i, j)));
    }
  }
  return sample;
}

std::vector<double> squared_norms(const Tiled& matrix) {
  const auto add = [](int /*row*/, int /*column*/, std::span<const Complex> values, Sums& sums) {
    for (const Complex& value : values) sums[0] += std::norm(value);
  };
  std::vector<double> norms;
  for (const Sums& sums : sum_columns(matrix, add)) norms.push_back(sums[0].real());
  return norms;
}

/// The entries in every `down`-th row and every `across`-th column.
Entries sample_of(const Entries& entries, int down, int across) {
  if (down == 1 && across == 1) return entries;
  return [=](int row, int column, MatrixView<Complex> block) {
    const int run = down == 1 ? block.rows : 1;
    for (int j = 0; j < block.columns; ++j) {
      for (int i = 0; i < block.rows; i += run)
        entries((row + i) * down, (column + j) * across, block.block(i, j, run, 1));
    }
  };
}

}  // namespace

DirectSolver::DirectSolver(Flow& flow, const SolverSettings& settings,
                           std::span<const Ball> unknowns)
    : flow_(&flow),
      settings_(settled_on(flow, settings)),
      clusters_(clusters_for(settings_, unknowns)) {}

int DirectSolver::tile() const {
  return settings_.method == Method::dense ? settings_.dense_tile : clusters_.tile();
}

Tiled DirectSolver::sides(const std::string& name, int count, const Entries& entries) const {
  Tiled x(*flow_, name, {static_cast<int>(order().size()), count, tile()});
  x.fill(entries);
  return x;
}

double DirectSolver::solve(const GalerkinMatrix& matrix, const std::vector<Tiled>& sides,
                           const std::string& name) const {
  const MatrixShape shape{matrix.size(), matrix.size(), tile(), true};
  if (settings_.method == Method::dense) {
    const Tiled whole(*flow_, name, shape);
    whole.fill(matrix.entries());
    const Factors<Complex> factors(whole);
    for (const Tiled& x : sides) factors.solve(x);
    return bytes_of_triangle(shape);
  }
  const auto solve_with = [&](const auto& factors) {
    for (const Tiled& x : sides) factors.solve(x);
    return static_cast<double>(factors.bytes());
  };
  if (settings_.method == Method::hierarchical)
    return solve_with(CompressedFactors(*flow_, name, clusters_, matrix.entries(),
                                        settings_.hierarchical_tolerance()));
  return solve_with(BlockLowRankFactors(*flow_, name, shape, matrix.assembly(*flow_, tile()),
                                        settings_.tolerance));
}

double DirectSolver::residual(const GalerkinMatrix& matrix, const Entries& right_sides,
                              const Tiled& x) const {
  constexpr int most_columns = 256;
  const bool takes_all = settings_.residual_rows == 0;
  const int down = takes_all ? 1 : std::max(matrix.size() / settings_.residual_rows, 1);
  // It is odd, so that columns which come in pairs are both sampled.
  const int across =
      takes_all ? 1 : ((x.shape().columns - 1) / std::min(most_columns, tile()) + 1) | 1;
  const Tiled solutions = across == 1 ? x : sample_of_columns(x, across);
  const int columns = solutions.shape().columns;

  const Tiled rest(*flow_, "residual", {(matrix.size() - 1) / down + 1, columns, tile()});
  rest.fill(sample_of(right_sides, down, across));
  add_product(-1, sample_of(matrix.entries(), 1, down), solutions, rest);
  const std::vector<double> after = squared_norms(rest);
  // Of all rows, since a wave may excite only a few.
  const std::vector<double> before =
      squared_norms(sides("sides", columns, sample_of(right_sides, 1, across)));
  // A field that is normal to a plate excites nothing but rounding errors.
  const double floor = 1e-20 * std::ranges::max(before);
  double largest = 0;
  for (int n = 0; n < columns && !std::isnan(largest); ++n) {
    if (after[n] != 0)
      largest = std::max(std::sqrt(down * after[n] / std::max(before[n], floor)), largest);
  }
  return largest;
}

std::vector<Sums> sum_columns(const Tiled& matrix, Adder add) {
  constexpr int columns_at_once = 16;
  const MatrixShape shape = matrix.shape();
  const auto sums = matrix.flow().create<Sums[]>("sums of " + matrix.name(), shape.columns, 0);
  const auto shared = std::make_shared<const Adder>(std::move(add));
  for (int j = 0; j < shape.tile_columns(); ++j) {
    for (int i = 0; i < shape.tile_rows(); ++i) {
      const auto task = [=](Site& /*site*/, std::span<const Complex> tile, std::span<Sums> all) {
        const std::size_t height = shape.height(i);
        const Adder& add_part = *shared;
        Group group;
        for (int first = 0; first < shape.width(j); first += columns_at_once) {
          group.spawn([&, first] {
            for (int n = first; n < std::min(first + columns_at_once, shape.width(j)); ++n) {
              const int column = j * shape.tile + n;
              add_part(i * shape.tile, column, tile.subspan(n * height, height), all[column]);
            }
          });
        }
        group.wait();
      };
      matrix.flow().insert({.name = "sum", .rank = matrix.tile(i, j).owner()}, task,
                           read(matrix.tile(i, j)), modify(sums));
    }
  }
  return matrix.flow().get(sums);
}

}  // namespace selvage::components::bem
