#include "dense/block_low_rank/tiles.hpp"

#include <numbers>
#include <random>

#include "dense/block_low_rank/kernels.hpp"
#include "dense/pivot_verdict.hpp"
#include "dense/tile_tasks.hpp"

namespace selvage::block_low_rank {
namespace {

/// The columns of tiles whose products one task subtracts.
constexpr int terms_in_update = 16;

using Values = std::span<Complex>;
using ConstValues = std::span<const Complex>;

}  // namespace

Tiles::Tiles(Flow& flow, std::string name, const MatrixShape& shape, double tolerance, Runs runs)
    : flow_(&flow),
      name_(std::move(name)),
      shape_(shape),
      count_(shape.tile_rows()),
      tolerance_(tolerance),
      runs_(runs),
      own_bytes_(std::make_shared<std::atomic<std::int64_t>>()),
      measuring_([](Site& site, std::span<const RowNorms> all) {
        run_table(site, site.upload(std::vector(all.begin(), all.end())));
      }),
      counting_([bytes = own_bytes_](Site& /*site*/, std::span<const std::int64_t> all) {
        for (const std::int64_t each : all) *bytes += each;
      }) {
  shape_.tile = std::min(shape.tile, shape.rows);
  for (int i = 0; i < count_; ++i) {
    const std::size_t order = shape_.height(i);
    for (int j = 0; j <= i; ++j) {
      tiles_.push_back(flow.create<Complex[]>(fmt::format("{}({},{})", name_, i, j),
                                              i == j ? order * order : 0, owner(i)));
    }
  }
}

void Tiles::create_workspaces() {
  constexpr std::int64_t without_devices = 32;
  constexpr std::int64_t parts_of_device = 6;
  const auto size = static_cast<std::size_t>(shape_.tile) * shape_.tile;
  const std::int64_t memory = flow_->device_memory();
  const std::int64_t fitting =
      memory > 0 ? memory / parts_of_device / static_cast<std::int64_t>(size * sizeof(Complex))
                 : without_devices;
  const std::int64_t two_columns = std::int64_t{2} * ((count_ - 1) / flow_->ranks() + 1);
  workspaces_.resize(flow_->ranks());
  for (int rank = 0; rank < flow_->ranks(); ++rank) {
    while (std::ssize(workspaces_[rank]) < std::clamp<std::int64_t>(fitting, 2, two_columns)) {
      workspaces_[rank].push_back(
          {flow_->create<Complex[]>("a dense tile of " + name_, size, rank),
           flow_->create<double[]>("norms in " + name_, shape_.tile, rank)});
    }
  }
}

void Tiles::create_random() {
  const std::size_t size = std::size_t{RangeFinder::samples} * shape_.tile *
                           RangeFinder::rounds(shape_.tile, shape_.tile);
  random_ = flow_->create<Complex[]>("random vectors", size, 0);
  const auto draw = [](Site& /*site*/, Values values) {
    std::mt19937 bits;  // NOLINT(bugprone-random-generator-seed): runs must repeat
    for (Complex& value : values)
      value = std::polar(1.0, 2 * std::numbers::pi * 0x1p-32 * static_cast<double>(bits()));
  };
  flow_->insert({.name = "draw", .urgent = true}, draw, write(random_));
}

/// Left-looking, so that a tile is dense only briefly, and is compressed once.
void Tiles::factor(const TileAssembly& assembly) {
  create_workspaces();
  create_random();
  const int rows_at_once = static_cast<int>(workspaces_.front().size()) / 2 * flow_->ranks();
  flow_->show_progress("factoring " + name_, 0, flow_->create<char>("the start of " + name_, 0));
  for (int j = 0; j < count_; ++j) {
    for (int i = j; i < count_; i += rows_at_once)
      factor_rows(assembly, i, std::min(i + rows_at_once, count_), j);
    for (int k = 0; k <= j; ++k) flow_->drop_copies(tile(j, k));
    const double done = (j + 1.0) / count_;  // A column's work goes as j (count - j).
    flow_->show_progress("factoring " + name_, done * done * (3 - 2 * done), last_check_);
  }
  workspaces_.clear();
  random_ = {};
}

void Tiles::factor_rows(const TileAssembly& assembly, int first, int end, int j) {
  std::vector<Workspace> work;
  for (int i = first; i < end; ++i) {
    std::vector<Workspace>& own = workspaces_[owner(i)];
    work.push_back(own.front());
    std::ranges::rotate(own, own.begin() + 1);
    assembly(how("assemble"), {i * shape_.tile, j * shape_.tile, shape_.height(i), shape_.width(j)},
             work.back().tile);
  }
  for (int i = first; i < end; ++i) measure(i, j, work[i - first]);
  for (int k = 0; k < j; k += terms_in_update) {
    for (int i = first; i < end; ++i) update(i, j, k, work[i - first]);
  }
  if (first == j) invert_diagonal(j, work.front());
  for (int i = std::max(first, j + 1); i < end; ++i) compress(i, j, work[i - first]);
  const auto size_of = [](ConstValues values) {
    return static_cast<std::int64_t>(values.size_bytes());
  };
  for (int i = first; i < end; ++i)
    flow_->insert(how("count"), counting_, size_of, read(tile(i, j)));
}

void Tiles::measure(int i, int j, const Workspace& work) const {
  const auto describe = [rows = shape_.height(i), columns = shape_.width(j)](
                            ConstValues values, std::span<double> squares) {
    return RowNorms{numbers(values.data()), rows, columns, squares.data()};
  };
  flow_->insert(how("measure"), measuring_, describe, read(work.tile), write(work.squares));
}

void Tiles::update(int i, int j, int first, const Workspace& work) const {
  const int end = std::min(first + terms_in_update, j);
  std::vector<Array> factors;
  for (int k = first; k < end; ++k) factors.insert(factors.end(), {tile(i, k), tile(j, k)});
  const auto describe = [rows = shape_.height(i), columns = shape_.width(j), size = shape_.tile](
                            Values values, const std::vector<ConstValues>& pairs, Values room) {
    Update update{{values.data(), rows, columns}, {}, size, numbers(room.data())};
    for (std::size_t n = 0; n < pairs.size(); n += 2)
      update.terms.push_back({{pairs[n], rows, size}, {pairs[n + 1], columns, size}});
    return update;
  };
  flow_->insert(how("update", i == j && end == j), updating_, describe, modify(work.tile),
                read(factors), scratch<Complex>(Update::scratch_size(shape_.tile)));
}

/// With the inverse, dividing by the tile is a product, which can be batched.
void Tiles::invert_diagonal(int j, const Workspace& work) {
  using dense::PivotCheck;
  const auto invert = [order = shape_.height(j)](Site& site, Values inverse, Values values,
                                                 std::span<const double> squares,
                                                 std::span<PivotCheck> check) {
    const DiagonalStart start{order, squares.data(), dense::tiny_pivot_ratio<Complex>, check.data(),
                              numbers(inverse.data())};
    run_table(site, site.upload(std::vector{start}));
    dense::with_kernels<Complex>(site, [&](const auto& kernels) {
      const MatrixView<Complex> factor{values.data(), order, order};
      kernels.factor_symmetric(factor, check.data());
      kernels.divide(dense::Side::left, dense::Triangle::lower, Op::plain, factor,
                     {inverse.data(), order, order});
    });
  };
  const auto check =
      flow_->create<PivotCheck[]>(fmt::format("pivots of {}({},{})", name_, j, j), 1, owner(j));
  flow_->insert(how("factor", true), invert, write(tile(j, j)), modify(work.tile),
                read(work.squares), write(check));
  dense::insert_verdict(*flow_, {name_, j, j * shape_.tile, false}, check, last_check_);
  last_check_ = check;
}

void Tiles::compress(int i, int j, const Workspace& work) const {
  const int rows = shape_.height(i);
  const int columns = shape_.width(j);
  const auto describe = [rows, columns, tolerance = tolerance_](
                            Resizable<Complex> result, Values values,
                            std::span<const double> squares, ConstValues random,
                            ConstValues inverse, Values room) {
    RangeFinder finder{.rows = rows,
                       .columns = columns,
                       .tolerance = tolerance,
                       .tile = numbers(values.data()),
                       .squares = squares.data(),
                       .random = numbers(random.data()),
                       .inverse = numbers(inverse.data()),
                       .result = numbers(result.room.data()),
                       .size = result.size};
    give_scratch(finder, room);
    return finder;
  };
  flow_->insert(how("compress"), compressing_, describe,
                write_up_to(tile(i, j), static_cast<std::size_t>(rows + columns) * columns),
                modify(work.tile), read(work.squares), read(random_), read(tile(j, j)),
                scratch<Complex>(finder_scratch_size(rows, columns)));
}

/// Each tile of the right-hand sides stays on one rank, since it is often larger than L's.
void Tiles::sweep(const TiledMatrix<Complex>& sides, int column, Op op) const {
  const bool is_forward = op == Op::plain;
  const int width = sides.shape().width(column);
  const auto room = scratch<Complex>(static_cast<std::size_t>(shape_.tile) * width);
  const auto on_owner = [this](const char* name, int i) {
    return Insertion{.name = name, .runs = runs_, .rank = owner(i)};
  };
  for (int step = 0; step < count_; ++step) {
    const int k = is_forward ? step : count_ - 1 - step;
    const auto substitute = [op, width, order = shape_.height(k)](ConstValues inverse, Values x,
                                                                  Values spare) {
      return Substitution{numbers(inverse.data()), op, order, width, numbers(x.data()),
                          numbers(spare.data())};
    };
    flow_->insert(on_owner("substitute", k), substituting_, substitute, read(tile(k, k)),
                  modify(sides.tile(k, column)), room);
    for (int later = step + 1; later < count_; ++later) {
      const int i = is_forward ? later : count_ - 1 - later;
      const Array& l = tile(std::max(i, k), std::min(i, k));
      const auto eliminate = [is_forward, width, rows = shape_.height(std::max(i, k)),
                              columns = shape_.tile](ConstValues values, ConstValues x, Values y,
                                                     Values spare) {
        const LowRankTile stored(values, rows, columns);
        return Elimination{is_forward ? stored : stored.transposed(), width, numbers(x.data()),
                           numbers(y.data()), numbers(spare.data())};
      };
      flow_->insert(on_owner("eliminate", i), eliminating_, eliminate, read(l),
                    read(sides.tile(k, column)), modify(sides.tile(i, column)), room);
      flow_->drop_copies(l);
    }
    flow_->drop_copies(sides.tile(k, column));
  }
}

void Tiles::solve(const TiledMatrix<Complex>& sides) const {
  const MatrixShape& shape = sides.shape();
  if (shape.rows != shape_.rows || shape.height(0) != shape_.tile || shape.is_symmetric) {
    throw std::invalid_argument(fmt::format(
        "'{}' does not fit the matrix '{}'. Give it {} rows, tiles of {}, and no symmetry.",
        sides.name(), name_, shape_.rows, shape_.tile));
  }
  for (int column = 0; column < shape.tile_columns(); ++column) {
    sweep(sides, column, Op::plain);
    sweep(sides, column, Op::transposed);
  }
}

std::int64_t Tiles::bytes() const {
  flow_->wait();
  const Handle<std::int64_t> total = flow_->create<std::int64_t>(name_ + "'s bytes", 0);
  const auto add = [own = own_bytes_->load()](Site& /*site*/, std::int64_t& sum) { sum += own; };
  for (int rank = 0; rank < flow_->ranks(); ++rank)
    flow_->insert({.name = "count", .rank = rank}, add, modify(total));
  return flow_->get(total);
}

}  // namespace selvage::block_low_rank
