#include "dense/compression/tiles.hpp"

#include <fmt/format.h>

#include "dense/compression/arithmetic.hpp"
#include "dense/compression/assembly.hpp"
#include "dense/rank_grid.hpp"

namespace selvage::compression {
namespace {

/// Cuts right-hand sides into batches for a group. The cuts do not depend on the threads.
void for_batches(int rows, int columns, const std::function<void(int, int)>& work) {
  constexpr int most_in_batch = 24;
  const int batches = (columns - 1) / most_in_batch + 1;
  for_parts(rows, batches, [&](int batch) {
    const int first = batch * columns / batches;
    work(first, (batch + 1) * columns / batches - first);
  });
}

template <class T>
MatrixView<T> columns_of(std::span<T> values, int rows, int first, int count) {
  return {values.data() + std::ptrdiff_t{first} * rows, rows, count};
}

}  // namespace

Tiles::Tiles(Flow& flow, std::string name, std::shared_ptr<const ClusterTree> tree)
    : flow_(&flow), name_(std::move(name)), tree_(std::move(tree)), count_(tree_->tiles()) {
  for (int i = 0; i < count_; ++i) {
    for (int j = 0; j <= i; ++j) {
      tiles_.push_back(flow.create<Block>(fmt::format("{}({},{})", name_, i, j),
                                          dense::owner_of_tile(i, j, flow.ranks())));
    }
    tiny_pivots_.push_back(flow.create<double>(name_ + "'s least pivot", tile(i, i).owner()));
  }
}

/// Of the task that changes `column` in that step of the elimination. One rank finishes a column
/// before it starts the next, so that only one holds piles of updates. Several would then have to
/// keep all that they receive, so they go step by step, and look one column ahead.
int Tiles::priority(int column, int step) const {
  return count_ - (flow_->ranks() == 1 ? column : std::min(column, step + 2));
}

void Tiles::assemble(Entries entries, double tolerance) {
  const auto shared = std::make_shared<const Entries>(std::move(entries));
  for (int j = 0; j < count_; ++j) {
    for (int i = j; i < count_; ++i) {
      const auto task = [shared, tree = tree_, tolerance, i, j](Site& /*site*/, Block& a) {
        a = compression::assemble(*tree, tree->cluster_of_tile(i), tree->cluster_of_tile(j),
                                  *shared, tolerance);
        if (!std::isfinite(a.allowance))
          throw std::runtime_error("the tile's norm is not finite. Check its entries.");
        if (i == j && a.allowance == 0 && largest_on_diagonal(a) > 0)
          throw std::runtime_error("the squares of the tile's entries underflow. Scale them up.");
      };
      flow_->insert({.name = "assemble", .priority = priority(j, 0)}, task, write(tile(i, j)));
    }
    const auto measure = [](Site& /*site*/, const Block& a, double& tiny) {
      tiny = dense::tiny_pivot_ratio<Complex> * largest_on_diagonal(a);
    };
    flow_->insert({.name = "measure", .priority = priority(j, 0)}, measure, read(tile(j, j)),
                  write(tiny_pivots_[j]));
  }
}

void Tiles::factor() {
  const auto divide = [](Site& /*site*/, const Block& l, Block& b) { divide_by_transpose(b, l); };
  const auto update = [](Site& /*site*/, const Block& a, const Block& b, Block& c) {
    subtract_product(c, a, b);
  };
  const auto square = [](Site& /*site*/, const Block& a, Block& c) { subtract_product(c, a, a); };
  flow_->show_progress("factoring " + name_, 0, flow_->create<char>("the start of " + name_, 0));
  for (int k = 0; k < count_; ++k) {
    const auto diagonal = [first = k * tree_->tile_size()](Site& /*site*/, Block& a, double& tiny) {
      if (const std::optional<dense::BadPivot> bad = compression::factor(a, tiny)) {
        throw std::runtime_error(fmt::format(
            "the pivot of row {} has the size {:.3g}, which is tiny or not finite. The matrix is "
            "singular, or needs pivoting.",
            first + bad->row, bad->size));
      }
    };
    flow_->insert({.name = "factor", .priority = priority(k, k)}, diagonal, modify(tile(k, k)),
                  modify(tiny_pivots_[k]));
    flow_->show_progress("factoring " + name_, (k + 1.0) / count_, tiny_pivots_[k]);
    for (int i = k + 1; i < count_; ++i) {
      flow_->insert({.name = "divide", .priority = priority(k, k)}, divide, read(tile(k, k)),
                    modify(tile(i, k)));
    }
    for (int j = k + 1; j < count_; ++j) {
      const Insertion insertion{.name = "update", .priority = priority(j, k)};
      flow_->insert(insertion, square, read(tile(j, k)), modify(tile(j, j)));
      for (int i = j + 1; i < count_; ++i)
        flow_->insert(insertion, update, read(tile(i, k)), read(tile(j, k)), modify(tile(i, j)));
    }
    for (int i = k; i < count_; ++i) flow_->drop_copies(tile(i, k));
  }
}

/// The right-hand sides go to the factor's tiles, since they are usually the smaller.
void Tiles::sweep(const TiledMatrix<Complex>& sides, int column, Op op) {
  const bool is_forward = op == Op::plain;
  const int width = sides.shape().width(column);
  const auto divide = [op, width](Site& /*site*/, const Block& l, std::span<Complex> x) {
    for_batches(l.rows, width, [&](int first, int count) {
      substitute(l, op, columns_of(x, l.rows, first, count));
    });
  };
  const auto update = [op, width](Site& /*site*/, const Block& l, std::span<const Complex> x,
                                  std::span<Complex> y) {
    for_batches(l.rows, width, [&](int first, int count) {
      multiply(-1, l, op, columns_of(x, static_cast<int>(x.size() / width), first, count),
               columns_of(y, static_cast<int>(y.size() / width), first, count));
    });
  };
  for (int step = 0; step < count_; ++step) {
    const int k = is_forward ? step : count_ - 1 - step;
    flow_->insert({.name = "substitute", .rank = tile(k, k).owner()}, divide, read(tile(k, k)),
                  modify(sides.tile(k, column)));
    for (int later = step + 1; later < count_; ++later) {
      const int i = is_forward ? later : count_ - 1 - later;
      const Handle<Block>& l = tile(std::max(i, k), std::min(i, k));
      flow_->insert({.name = "eliminate", .rank = l.owner()}, update, read(l),
                    read(sides.tile(k, column)), modify(sides.tile(i, column)));
    }
    flow_->drop_copies(sides.tile(k, column));
  }
}

void Tiles::solve(const TiledMatrix<Complex>& sides) {
  const MatrixShape& shape = sides.shape();
  if (shape.rows != std::ssize(tree_->order()) || shape.tile != tree_->tile_size() ||
      shape.is_symmetric) {
    throw std::invalid_argument(fmt::format(
        "'{}' does not fit the matrix '{}'. Give it {} rows, tiles of {}, and no symmetry.",
        sides.name(), name_, tree_->order().size(), tree_->tile_size()));
  }
  for (int column = 0; column < shape.tile_columns(); ++column) {
    sweep(sides, column, Op::plain);
    sweep(sides, column, Op::transposed);
  }
}

std::int64_t Tiles::bytes() {
  const Handle<std::int64_t> total = flow_->create<std::int64_t>(name_ + "'s bytes", 0);
  const auto add = [](Site& /*site*/, const Block& a, std::int64_t& sum) { sum += a.bytes(); };
  for (const Handle<Block>& each : tiles_)
    flow_->insert({.name = "measure", .rank = each.owner()}, add, read(each), modify(total));
  return flow_->get(total);
}

}  // namespace selvage::compression
