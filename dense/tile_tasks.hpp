// The tasks that work on single tiles, wherever they come to run.
#pragma once

#include <fmt/format.h>
#include <selvage/dense.hpp>

#include "dense/gpu_kernels.hpp"
#include "dense/host_kernels.hpp"

namespace selvage::dense {

/// Calls `work(kernels)` with those that suit the site.
template <class T, class Work>
void with_kernels([[maybe_unused]] const Site& site, const Work& work) {
#ifdef SELVAGE_GPU_BLAS
  if (site.kind == Site::Kind::gpu) return work(GpuKernels<T>(site.stream));
#endif
  work(HostKernels<T>{});
}

/// What a task needs to view the entries that it is handed.
struct TileSize {
  int rows;
  int columns;

  template <class T>
  MatrixView<T> operator()(std::span<T> entries) const {
    return {entries.data(), rows, columns};
  }
};

template <class T>
struct Tile {
  Tile(const TiledMatrix<T>& matrix, int i, int j)
      : flow(matrix.flow()),
        handle(matrix.tile(i, j)),
        size{matrix.shape().height(i), matrix.shape().width(j)} {}

  Flow& flow;
  const Handle<T[]>& handle;
  TileSize size;
};

/// c -= op(a) op(b)
template <class T>
void insert_product(const Insertion& how, Tile<T> a, Op op_a, Tile<T> b, Op op_b, Tile<T> c) {
  const auto task = [op_a, op_b, as_a = a.size, as_b = b.size, as_c = c.size](
                        Site& site, std::span<const T> left, std::span<const T> right,
                        std::span<T> sum) {
    with_kernels<T>(site, [&](const auto& kernels) {
      kernels.subtract_product(as_a(left), op_a, as_b(right), op_b, as_c(sum));
    });
  };
  c.flow.insert(how, task, read(a.handle), read(b.handle), modify(c.handle));
}

/// c -= a a^T, in the lower triangle.
template <class T>
void insert_square(const Insertion& how, Tile<T> a, Tile<T> c) {
  const auto task = [as_a = a.size, as_c = c.size](Site& site, std::span<const T> factor,
                                                   std::span<T> sum) {
    with_kernels<T>(site,
                    [&](const auto& kernels) { kernels.subtract_square(as_a(factor), as_c(sum)); });
  };
  c.flow.insert(how, task, read(a.handle), modify(c.handle));
}

/// As `trsm`.
template <class T>
void insert_division(const Insertion& how, Side side, Triangle triangle, Op op, Tile<T> a,
                     Tile<T> b) {
  const auto task = [side, triangle, op, as_a = a.size, as_b = b.size](
                        Site& site, std::span<const T> divisor, std::span<T> quotient) {
    with_kernels<T>(site, [&](const auto& kernels) {
      kernels.divide(side, triangle, op, as_a(divisor), as_b(quotient));
    });
  };
  b.flow.insert(how, task, read(a.handle), modify(b.handle));
}

template <class T>
void require_square(const TiledMatrix<T>& a) {
  if (a.shape().rows == a.shape().columns) return;
  throw std::invalid_argument(fmt::format("matrix '{}' is {} by {}, but it must be square.",
                                          a.name(), a.shape().rows, a.shape().columns));
}

template <class T>
void require_right_sides(const TiledMatrix<T>& a, const TiledMatrix<T>& b) {
  if (b.shape().rows == a.shape().rows && b.shape().tile == a.shape().tile &&
      !b.shape().is_symmetric) {
    return;
  }
  throw std::invalid_argument(
      fmt::format("matrix '{}' does not suit '{}'. Give it {} rows, tiles of {} and no symmetry.",
                  b.name(), a.name(), a.shape().rows, a.shape().tile));
}

}  // namespace selvage::dense
