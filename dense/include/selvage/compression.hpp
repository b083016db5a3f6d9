/// @file
/// L L^T factorisation of a complex-symmetric matrix whose distant blocks are kept in low-rank
/// form.
#pragma once

#include <selvage/dense.hpp>
#include <selvage/geometry.hpp>

namespace selvage {

namespace compression {
class ClusterTree;
class Tiles;
}  // namespace compression

/// Where an unknown lies. If two balls do not meet, their matrix entry must vary smoothly with both
/// positions.
struct Ball {
  Vec3 centre;        ///< The position of the unknown.
  double radius = 0;  ///< It must cover all that gets a near-field formula.
};

/// Numbers the unknowns so that neighbours in space are neighbours in the matrix.
class Clusters {
 public:
  /// A side of the matrix gets at most `most_tiles` matrix tiles, which are divided among the
  /// ranks.
  explicit Clusters(std::span<const Ball> unknowns, int most_tiles = 16);
  /// With the smaller matrix tiles that suit `BlockLowRankFactors`.
  static Clusters for_block_low_rank(std::span<const Ball> unknowns,
                                     int most_tiles = MatrixShape::most_tiles);

  /// For each row of the matrix, its index in `unknowns`.
  std::span<const int> order() const;
  /// The number of rows in each matrix tile but the last.
  int tile() const;

 private:
  friend class CompressedFactors;
  Clusters(std::span<const Ball> unknowns, int most_tiles, int least_side);

  std::shared_ptr<const compression::ClusterTree> tree_;
};

/// Fills `block` with a matrix's entries, starting at (`row`, `column`), on either side of the
/// diagonal. Many threads call it at once.
using Entries = std::function<void(int row, int column, MatrixView<Complex> block)>;

/// The compressed factors of a matrix. All ranks must make the same calls. The calls insert tasks
/// into the flow, and only `bytes` waits for them.
class CompressedFactors {
 public:
  ///@{
  /// The range of tolerances that is accepted.
  static constexpr double least_tolerance = 1e-12;
  static constexpr double most_tolerance = 0.1;
  ///@}

  /// A low estimate of `bytes()`, for `Component::memory_needs`. The true size follows from the
  /// entries, and is known only once they are factored.
  static double least_bytes(int unknowns, double tolerance);

  /// Assembles and factors the matrix, numbered as in `clusters.order()`. Each block of L L^T is
  /// within about `tolerance` of the matrix's, relative to its norm. There is no pivoting, and a
  /// tiny pivot fails the flow.
  CompressedFactors(Flow& flow, const std::string& name, const Clusters& clusters, Entries entries,
                    double tolerance);

  /// Overwrites the right-hand sides with the solutions. Their tile size must be `clusters.tile()`.
  void solve(const TiledMatrix<Complex>& sides) const;

  /// Waits, and returns the size of the factor's values, summed over all ranks.
  std::int64_t bytes() const;

 private:
  std::shared_ptr<compression::Tiles> tiles_;
};

/// y += alpha m^T x, where m is computed a few columns at a time, and neither stored nor
/// compressed.
void add_product(Complex alpha, Entries m, const TiledMatrix<Complex>& x,
                 const TiledMatrix<Complex>& y);

}  // namespace selvage
