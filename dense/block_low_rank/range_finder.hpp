// The decisions in the compression of a tile S. They are taken where the tile is, and write the
// tables for the products that follow, so a GPU finds a rank without the host.
//
// Each round multiplies S by a few random vectors, adds a basis of the results to Q, and takes
// Q W^H out of S, where W = S^H Q. What is left of the samples measures what is left of S.
#pragma once

#include "dense/block_low_rank/small_tasks.hpp"

namespace selvage::block_low_rank {

/// Pivoted Cholesky on the Gram matrix of some columns X. Then X `mix` is orthonormal, and X is
/// about X `mix` `factor`^H.
struct GramBasis {
  Number* gram = nullptr;
  Number* mix = nullptr;
  Number* factor = nullptr;
  double* rest = nullptr;  ///< The squared norm that is left of each column.

  /// Takes columns until `stops(taken, the sum of the rest, its largest)`, and returns their
  /// number.
  template <class Team, class Stops>
  SELVAGE_FUNCTION int select(const Team& team, int count, const Stops& stops) const {
    for (int i = team.index; i < count; i += team.size) rest[i] = column_of(gram, count, i)[i].real;
    for (int taken = 0;; ++taken) {
      team.barrier();
      int pivot = 0;
      double sum = 0;
      double largest = 0;
      for (int i = 0; i < count; ++i) {
        sum += rest[i];
        pivot = rest[i] > largest ? i : pivot;
        largest = rest[i] > largest ? rest[i] : largest;
      }
      team.barrier();
      if (stops(taken, sum, largest) || largest == 0) return taken;
      const double scale = 1 / ::sqrt(largest);
      for (int i = team.index; i < count; i += team.size) eliminate(count, taken, pivot, scale, i);
    }
  }

 private:
  SELVAGE_FUNCTION void eliminate(int count, int taken, int pivot, double scale, int i) const {
    Number in_factor = column_of(gram, count, pivot)[i];
    Number in_mix{i == pivot ? 1.0 : 0.0, 0};
    for (int earlier = 0; earlier < taken; ++earlier) {
      const Number weight = column_of(factor, count, earlier)[pivot].conjugate().scaled(-1);
      in_factor.add_product(column_of(factor, count, earlier)[i], weight);
      in_mix.add_product(column_of(mix, count, earlier)[i], weight);
    }
    in_factor = in_factor.scaled(scale);
    column_of(factor, count, taken)[i] = in_factor;
    column_of(mix, count, taken)[i] = in_mix.scaled(scale);
    const double left = rest[i] - in_factor.squared();
    rest[i] = i == pivot || left < 0 ? 0 : left;
  }
};

/// The state of one tile.
struct RangeFinder {
  /// Its products, each in a table with those of the other tiles.
  enum Step : std::uint8_t {
    sample,
    sample_gram,
    extend,
    project,
    deflate,  // in each round
    whole_gram,
    restore,
    left_factor,
    right_basis,
    right_factor,
    steps
  };
  static constexpr int samples = 32;

  /// From this rank on, the factors would be larger than the tile.
  SELVAGE_FUNCTION static int most_rank(int rows, int columns) {
    return static_cast<int>(static_cast<std::int64_t>(rows) * columns / (rows + columns));
  }
  /// A few rounds may end early, where the singular values fall steeply.
  SELVAGE_FUNCTION static int rounds(int rows, int columns) {
    return most_rank(rows, columns) / samples + 4;
  }

  int rows;
  int columns;
  double tolerance;
  Number* tile;
  const double* squares;  ///< Of its rows, as they were assembled.
  const Number* random;
  const Number* inverse;  ///< Of the diagonal tile of L.
  Number* result;         ///< U and then V, where U V^T is S times the transpose of `inverse`.
  std::int64_t* size;

  Number* sampled = nullptr;
  Number* q = nullptr;
  Number* w = nullptr;
  GramBasis basis = {};
  Product* products = nullptr;
  int table_size = 0;
  Identity* identity = nullptr;
  int round = 0;
  int rank = 0;
  bool is_over = false;
  bool has_converged = false;
  double allowance = 0;  ///< Squared.

  SELVAGE_FUNCTION Product& product(Step step) const {
    return column_of(products, table_size, step)[0];
  }
  SELVAGE_FUNCTION Product sampling() const {
    return {rows,      samples,   columns,
            tile,      Op::plain, column_of(random, columns, round * samples),
            Op::plain, sampled};
  }
  SELVAGE_FUNCTION Product gram_of(const Number* matrix, int height, int count) const {
    return {count, count, height, matrix, Op::adjoint, matrix, Op::plain, basis.gram};
  }
};

/// Chooses the new columns of Q from a round's samples.
struct ExtendRange {
  static constexpr bool divisible = false;
  RangeFinder* finder;

  template <class Team>
  SELVAGE_FUNCTION void run(const Team& team) const {
    RangeFinder now = *finder;
    const int fresh = now.is_over ? 0 : choose(team, now);
    team.barrier();
    if (team.index > 0) return;
    constexpr Op plain = Op::plain;
    Number* q = column_of(now.q, now.rows, now.rank);
    Number* w = column_of(now.w, now.columns, now.rank);
    now.product(RangeFinder::extend) = {
        now.rows, fresh, RangeFinder::samples, now.sampled, plain, now.basis.mix, plain, q};
    now.product(RangeFinder::project) = {now.columns, fresh, now.rows, now.tile,
                                         Op::adjoint, q,     plain,    w};
    const int changed = now.has_converged || fresh == 0 ? 0 : now.rows;
    now.product(RangeFinder::deflate) = {changed, now.columns, fresh,    q, plain,
                                         w,       Op::adjoint, now.tile, -1};
    now.rank += fresh;
    ++now.round;
    now.is_over =
        now.has_converged || fresh == 0 || now.round == RangeFinder::rounds(now.rows, now.columns);
    now.product(RangeFinder::sample) = now.is_over ? Product{} : now.sampling();
    if (now.is_over) now.product(RangeFinder::sample_gram) = {};
    if (now.has_converged)
      now.product(RangeFinder::whole_gram) = now.gram_of(now.w, now.columns, now.rank);
    *finder = now;
  }

 private:
  template <class Team>
  SELVAGE_FUNCTION static int choose(const Team& team, RangeFinder& now) {
    constexpr int least_spare = 8;      // samples, to measure the rest with
    constexpr double share = 0.25;      // of the allowance; truncation takes the rest
    constexpr double resolved = 1e-10;  // A Gram matrix squares the condition number,
    constexpr double rounding = 3e-13;  // and hides a rest below this.
    if (now.round == 0) {
      for (int i = 0; i < now.rows; ++i) now.allowance += now.squares[i];
      now.allowance *= now.tolerance * now.tolerance;
    }
    const int room = RangeFinder::most_rank(now.rows, now.columns) - now.rank;
    double first = 0;
    return now.basis.select(team, RangeFinder::samples, [&](int taken, double sum, double largest) {
      if (taken == 0) first = largest;
      const int spare = RangeFinder::samples - taken;
      now.has_converged =
          spare >= least_spare && sum + rounding * first <= spare * share * now.allowance;
      return now.has_converged || taken == room || !(largest > resolved * first);
    });
  }
};

/// Recompresses Q W^H to the columns of W that matter. If no low rank was found, it keeps S whole.
struct Truncate {
  static constexpr bool divisible = false;
  const RangeFinder* finder;

  template <class Team>
  SELVAGE_FUNCTION void run(const Team& team) const {
    constexpr double share = 0.75;
    constexpr Op plain = Op::plain;
    const RangeFinder& now = *finder;
    const auto is_within = [&](int /*taken*/, double sum, double /*largest*/) {
      return sum <= share * now.allowance;
    };
    const int rank = now.has_converged ? now.basis.select(team, now.rank, is_within) : now.columns;
    if (team.index > 0) return;
    *now.size = static_cast<std::int64_t>(now.rows + now.columns) * rank;
    Number* v = column_of(now.result, now.rows, rank);
    if (!now.has_converged) {
      now.product(RangeFinder::restore) = {now.rows, now.columns, now.rank, now.q, plain,
                                           now.w,    Op::adjoint, now.tile, 1};
      // With `inverse` for V, products of two such tiles would square its condition number.
      now.product(RangeFinder::left_factor) = {now.rows, rank,        now.columns,    now.tile,
                                               plain,    now.inverse, Op::transposed, now.result};
      *now.identity = {v, rank};
      return;
    }
    now.product(RangeFinder::left_factor) = {now.rows,         rank,  now.rank,  now.q, plain,
                                             now.basis.factor, plain, now.result};
    now.product(RangeFinder::right_basis) = {rank,        now.columns, now.rank,    now.basis.mix,
                                             Op::adjoint, now.w,       Op::adjoint, now.tile};
    now.product(RangeFinder::right_factor) = {now.columns, rank,     now.columns,    now.inverse,
                                              plain,       now.tile, Op::transposed, v};
  }
};

}  // namespace selvage::block_low_rank
