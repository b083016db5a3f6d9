// LL^T of a complex-symmetric matrix whose distant blocks are kept in low-rank form.
#pragma once

#include <selvage/dense.hpp>
#include <selvage/geometry.hpp>

namespace selvage {

namespace compression {
class ClusterTree;
class Tiles;
}  // namespace compression

/// Where an unknown lies. If two balls do not meet, their entry must vary smoothly with both.
struct Ball {
  Vec3 centre;
  double radius = 0;
};

/// Numbers the unknowns so that neighbours in space are neighbours in the matrix.
class Clusters {
 public:
  /// A side of the matrix gets up to `most_tiles` tiles, which are what the ranks share.
  explicit Clusters(std::span<const Ball> unknowns, int most_tiles = 16);

  /// For each row of the matrix, its index in `unknowns`.
  std::span<const int> order() const;
  /// The rows of each tile but the last.
  int tile() const;

 private:
  friend class CompressedFactors;
  std::shared_ptr<const compression::ClusterTree> tree_;
};

/// Sets `block` to a matrix's entries from (row, column) on. Many threads call it at once.
using Entries = std::function<void(int row, int column, MatrixView<Complex> block)>;

/// All ranks make the same calls. They insert tasks, and only `bytes` waits for them.
class CompressedFactors {
 public:
  static constexpr double least_tolerance = 1e-12;
  static constexpr double most_tolerance = 0.1;

  /// A low estimate of `bytes()`, for `Component::memory_needs`. The true size follows from the
  /// entries, and is known only once they are factored.
  static double least_bytes(int unknowns, double tolerance);

  /// Assembles and factors the matrix, numbered as `clusters.order()`. Each block of L L^T is
  /// within about `tolerance` of the matrix's, relative to its norm. A tiny pivot fails its task.
  CompressedFactors(Flow& flow, const std::string& name, const Clusters& clusters, Entries entries,
                    double tolerance);

  /// Replaces the right-hand sides by the solutions. Their tile must be `clusters.tile()`.
  void solve(const TiledMatrix<Complex>& sides) const;

  /// Of the factor's values, on all ranks together.
  std::int64_t bytes() const;

 private:
  std::shared_ptr<compression::Tiles> tiles_;
};

/// y += alpha m^T x, where m is computed a few columns at a time, and neither stored nor
/// compressed.
void add_product(Complex alpha, Entries m, const TiledMatrix<Complex>& x,
                 const TiledMatrix<Complex>& y);

}  // namespace selvage
