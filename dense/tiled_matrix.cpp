#include <fmt/format.h>
#include <selvage/dense.hpp>
#include <selvage/memory_limits.hpp>

#include <cstdlib>

#include "dense/blas.hpp"
#include "dense/rank_grid.hpp"

namespace selvage {
namespace {

void check_shape(const std::string& name, const MatrixShape& shape) {
  if (shape.rows < 1 || shape.columns < 1 || shape.tile < 1) {
    throw std::invalid_argument(
        fmt::format("matrix '{}' has {} rows, {} columns and tiles of {}. Make each at least 1.",
                    name, shape.rows, shape.columns, shape.tile));
  }
  if (shape.is_symmetric && shape.rows != shape.columns) {
    throw std::invalid_argument(fmt::format("matrix '{}' is {} by {}, so it cannot be symmetric.",
                                            name, shape.rows, shape.columns));
  }
  if (std::max(shape.tile_rows(), shape.tile_columns()) > MatrixShape::most_tiles) {
    throw std::invalid_argument(
        fmt::format("matrix '{}' has {} by {} tiles, and a side takes up to {}. Enlarge them.",
                    name, shape.tile_rows(), shape.tile_columns(), MatrixShape::most_tiles));
  }
}

/// Each tile alone would be granted, and the system would end the run without a word.
void check_memory(const std::string& name, const MatrixShape& shape, double entry_bytes,
                  const Flow& flow) {
  const double entries = shape.rows * (shape.is_symmetric ? 0.5 : 1) * shape.columns;
  static const std::vector<MemoryLimit> limits = memory_limits();
  for (const MemoryLimit& limit : limits) {
    // A cgroup may hold one rank or all of a node.
    const int sharers = limit.kind == MemoryLimit::Kind::node ? flow.ranks_on_node() : 1;
    const double needed = entries * entry_bytes / flow.ranks() * sharers;
    if (needed <= limit.bytes) continue;
    throw std::runtime_error(
        fmt::format("matrix '{}' needs {:.1f} GiB {} that has {:.1f} GiB. Use more nodes.", name,
                    needed / (1 << 30), limit.place(), limit.bytes / (1 << 30)));
  }
}

/// In a triangle, the work of a row grows with its square, and that of a column falls off towards
/// both ends. So columns assigned in turn balance far better, and get the grid's longer side.
int owner_of(const MatrixShape& shape, int i, int j, int ranks) {
  return shape.is_symmetric ? dense::owner_of_tile(j, i, ranks) : dense::owner_of_tile(i, j, ranks);
}

}  // namespace

void require_blas() {
  // Or it starts a thread for each core as it loads, and each takes a buffer.
  [[maybe_unused]] static const int once =
      setenv("OPENBLAS_NUM_THREADS", "1", 1);  // NOLINT(concurrency-mt-unsafe)
  dense::openblas();
}

template <class T>
TiledMatrix<T>::TiledMatrix(Flow& flow, std::string name, const MatrixShape& shape)
    : flow_(&flow),
      name_(std::move(name)),
      shape_(shape),
      tiles_(std::make_shared<std::vector<Handle<T[]>>>()) {
  check_shape(name_, shape);
  check_memory(name_, shape, sizeof(T), flow);
  require_blas();
  for (int j = 0; j < shape.tile_columns(); ++j) {
    for (int i = 0; i < shape.tile_rows(); ++i) {
      Handle<T[]>& handle = tiles_->emplace_back();
      if (!shape.has_tile(i, j)) continue;
      handle = flow.create<T[]>(fmt::format("{}({},{})", name_, i, j),
                                static_cast<std::size_t>(shape.height(i)) * shape.width(j),
                                owner_of(shape, i, j, flow.ranks()));
    }
  }
}

template <class T>
double TiledMatrix<T>::bytes_on(const MatrixShape& shape, int rank, int ranks) {
  constexpr double bytes_of_handle = 128;  // which every rank has of every tile
  // A tile's owner is the sum of those of its row's first tile and its column's.
  std::vector<int> row_owners(shape.tile_rows());
  for (int i = 0; i < shape.tile_rows(); ++i) row_owners[i] = owner_of(shape, i, 0, ranks);
  double bytes = 0;
  for (int j = 0; j < shape.tile_columns(); ++j) {
    const int wanted = rank - owner_of(shape, 0, j, ranks);
    const int first = shape.is_symmetric ? j : 0;
    double rows = 0;
    for (int i = first; i < shape.tile_rows(); ++i) {
      if (row_owners[i] == wanted) rows += shape.height(i);
    }
    bytes += rows * shape.width(j) * sizeof(T) + (shape.tile_rows() - first) * bytes_of_handle;
  }
  return bytes;
}

template <class T>
const Handle<T[]>& TiledMatrix<T>::tile(int i, int j) const {
  if (!shape_.has_tile(i, j)) {
    throw std::out_of_range(
        fmt::format("matrix '{}' has no tile ({},{}). It has {} by {}, counted from 0{}.", name_, i,
                    j, shape_.tile_rows(), shape_.tile_columns(),
                    shape_.is_symmetric ? ", and none above the diagonal" : ""));
  }
  return (*tiles_)[i + j * shape_.tile_rows()];
}

template <class T>
void TiledMatrix<T>::fill(Filler filler) const {
  const auto shared = std::make_shared<const Filler>(std::move(filler));
  for (int j = 0; j < shape_.tile_columns(); ++j) {
    for (int i = shape_.is_symmetric ? j : 0; i < shape_.tile_rows(); ++i) {
      const auto task = [shared, shape = shape_, i, j](Site& /*site*/, std::span<T> entries) {
        (*shared)(i* shape.tile, j* shape.tile, {entries.data(), shape.height(i), shape.width(j)});
      };
      flow_->insert({.name = "fill"}, task, write(tile(i, j)));
    }
  }
}

template <class T>
std::vector<T> TiledMatrix<T>::gather() const {
  std::vector<T> entries(static_cast<std::size_t>(shape_.rows) * shape_.columns);
  const MatrixView<T> whole{entries.data(), shape_.rows, shape_.columns};
  for (int j = 0; j < shape_.tile_columns(); ++j) {
    for (int i = shape_.is_symmetric ? j : 0; i < shape_.tile_rows(); ++i) {
      const MatrixView<T> part =
          whole.block(i * shape_.tile, j * shape_.tile, shape_.height(i), shape_.width(j));
      const auto keep = [part](Site& /*site*/, std::span<const T> from) {
        for (int column = 0; column < part.columns; ++column) {
          std::copy_n(&from[std::ptrdiff_t{column} * part.rows], part.rows, &part(0, column));
        }
      };
      for (int rank = 0; rank < flow_->ranks(); ++rank) {
        flow_->insert({.name = "gather", .rank = rank}, keep, read(tile(i, j)));
      }
      flow_->drop_copies(tile(i, j));
    }
  }
  flow_->wait();
  return entries;
}

template class TiledMatrix<float>;
template class TiledMatrix<double>;
template class TiledMatrix<Complex>;

}  // namespace selvage
