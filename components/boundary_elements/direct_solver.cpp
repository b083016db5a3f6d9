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

double DirectSolver::solve(const GalerkinMatrix& matrix, const std::vector<Tiled>& sides) const {
  const std::string name = "the matrix";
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

double DirectSolver::residual(const GalerkinMatrix& matrix, const Entries& sides,
                              const Tiled& x) const {
  const int stride =
      settings_.residual_rows > 0 ? std::max(matrix.size() / settings_.residual_rows, 1) : 1;
  const auto sampled_sides = [stride, sides](int row, int column, MatrixView<Complex> block) {
    for (int i = 0; i < block.rows; ++i)
      sides((row + i) * stride, column, block.block(i, 0, 1, block.columns));
  };
  const auto sampled_columns = [stride, entries = matrix.entries()](int row, int column,
                                                                    MatrixView<Complex> block) {
    if (stride == 1) entries(row, column, block);
    for (int j = 0; j < block.columns && stride > 1; ++j)
      entries(row, (column + j) * stride, block.block(0, j, block.rows, 1));
  };
  const auto add_squares = [](int /*row*/, int /*column*/, std::span<const Complex> values,
                              Sums& sums) {
    for (const Complex& value : values) sums[0] += std::norm(value);
  };
  const Tiled rest(*flow_, "residual",
                   {(matrix.size() - 1) / stride + 1, x.shape().columns, tile()});
  rest.fill(sampled_sides);
  const auto before = sum_columns(rest, add_squares);
  add_product(-1, sampled_columns, x, rest);
  const auto after = sum_columns(rest, add_squares);
  // A field that is normal to a plate excites nothing but rounding errors.
  double floor = 0;
  for (const Sums& sums : before) floor = std::max(floor, 1e-20 * sums[0].real());
  double largest = 0;
  for (std::size_t n = 0; n < after.size() && !std::isnan(largest); ++n) {
    if (after[n][0].real() == 0) continue;
    largest =
        std::max(std::sqrt(after[n][0].real() / std::max(before[n][0].real(), floor)), largest);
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
