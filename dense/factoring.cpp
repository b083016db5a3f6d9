// The tasks of a factorisation, and the order in which they are inserted.
#include "dense/pivot_verdict.hpp"
#include "dense/tile_tasks.hpp"

namespace selvage {
namespace dense {
namespace {

/// The columns of tiles in a panel. A tile takes all of a panel's updates in a row, so a device
/// that holds 50 tiles fetches one for every three tasks. It changes no result.
constexpr int panel_width = 4;

/// Some consecutive rows or columns of tiles.
struct Band {
  int begin = 0;
  int end = 0;
};

template <class T>
class Factoring {
 public:
  Factoring(const TiledMatrix<T>& a, Runs runs)
      : a_(a), flow_(a.flow()), shape_(a.shape()), count_(shape_.tile_rows()), runs_(runs) {}

  /// Right-looking, and one panel ahead: the next is finished before the rest is updated.
  void insert_all() {
    for (int k = 0; k < count_; ++k) measure(k);
    Band last;
    while (last.end < count_) {
      const Band panel = band_from(last.end);
      for (int i = panel.begin; i < count_; ++i) advance({i, i + 1}, panel, last, panel);
      if (!shape_.is_symmetric) {
        for (int j = panel.end; j < count_; ++j) advance(panel, {j, j + 1}, last, panel);
      }
      update_rest(last, panel.end);
      drop_copies(last);
      last = panel;
    }
    drop_copies(last);
  }

 private:
  Band band_from(int begin) const { return {begin, std::min(begin + panel_width, count_)}; }
  Tile<T> at(int i, int j) const { return {a_, i, j}; }

  template <class Visit>
  void each_tile(Band rows, Band columns, const Visit& visit) const {
    for (int i = rows.begin; i < rows.end; ++i) {
      for (int j = columns.begin; j < columns.end; ++j) {
        if (shape_.has_tile(i, j)) visit(i, j);
      }
    }
  }

  /// Makes final some tiles of `panel`, which lack the updates from `last` on.
  void advance(Band rows, Band columns, Band last, Band panel) const {
    // Everything waits for the panel, so it goes first, and a slow core must not take it from a
    // device. But a device that left the order of insertion would fetch tiles twice. Ranks may
    // differ in this, since only the one that runs a task reads its priority.
    Insertion how{.name = "",
                  .priority = flow_.devices() == 0 ? 1 : 0,
                  .runs = runs_ == Runs::anywhere ? Runs::on_devices : runs_};
    for (int k = last.begin; k < last.end; ++k) {
      each_tile(rows, columns, [&](int i, int j) { update(how, i, j, k); });
    }
    how.urgent = rows.end <= panel.end && columns.end <= panel.end;
    each_tile(rows, columns, [&](int i, int j) {
      for (int k = panel.begin; k < std::min(i, j); ++k) update(how, i, j, k);
      finish(how, i, j);
    });
  }

  void update_rest(Band last, int from) const {
    for (Band columns = band_from(from); columns.begin < count_; columns = band_from(columns.end)) {
      for (int i = from; i < count_; ++i) {
        for (int k = last.begin; k < last.end; ++k) {
          each_tile({i, i + 1}, columns,
                    [&](int /*i*/, int j) { update({.name = "", .runs = runs_}, i, j, k); });
        }
      }
    }
  }

  void update(Insertion how, int i, int j, int k) const {
    const bool is_square = shape_.is_symmetric && i == j;
    how.name = is_square ? "update diagonal" : "update";
    if (is_square) {
      insert_square(how, at(i, k), at(i, i));
    } else if (shape_.is_symmetric) {
      insert_product(how, at(i, k), Op::plain, at(j, k), Op::transposed, at(i, j));
    } else {
      insert_product(how, at(i, k), Op::plain, at(k, j), Op::plain, at(i, j));
    }
  }

  void finish(Insertion how, int i, int j) const {
    how.name = i == j ? "factor" : "divide";
    if (i == j) {
      factor(how, i);
    } else if (i < j) {
      insert_division(how, Side::left, Triangle::unit_lower, Op::plain, at(i, i), at(i, j));
    } else if (shape_.is_symmetric) {
      insert_division(how, Side::right, Triangle::lower, Op::transposed, at(j, j), at(i, j));
    } else {
      insert_division(how, Side::right, Triangle::upper, Op::plain, at(j, j), at(i, j));
    }
  }

  /// What counts as tiny follows from the tile as it is given, before updates cancel it.
  void measure(int k) {
    const Tile<T> tile = at(k, k);
    checks_.push_back(flow_.create<PivotCheck[]>(
        fmt::format("pivots of {}({},{})", a_.name(), k, k), 1, tile.handle.owner()));
    const auto task = [view = tile.size, lower_only = shape_.is_symmetric](
                          Site& /*site*/, std::span<const T> entries, std::span<PivotCheck> check) {
      check[0] = {tiny_pivot_ratio<T> * largest_part(view(entries), lower_only)};
    };
    flow_.insert({.name = "measure", .priority = 2}, task, read(tile.handle), write(checks_[k]));
  }

  void factor(const Insertion& how, int k) const {
    const Tile<T> tile = at(k, k);
    const auto task = [view = tile.size, is_symmetric = shape_.is_symmetric](
                          Site& site, std::span<T> entries, std::span<PivotCheck> check) {
      with_kernels<T>(site, [&](const auto& kernels) {
        if (is_symmetric) {
          kernels.factor_symmetric(view(entries), check.data());
        } else {
          kernels.factor_lu(view(entries), check.data());
        }
      });
    };
    flow_.insert(how, task, modify(tile.handle), modify(checks_[k]));
    insert_verdict(flow_,
                   {a_.name(), k, k * shape_.tile, shape_.is_symmetric && std::floating_point<T>},
                   checks_[k], k > 0 ? checks_[k - 1] : Handle<PivotCheck[]>());
  }

  void drop_copies(Band panel) const {
    const auto drop = [&](int i, int j) { flow_.drop_copies(a_.tile(i, j)); };
    each_tile({panel.begin, count_}, panel, drop);
    each_tile(panel, {panel.end, count_}, drop);
  }

  const TiledMatrix<T>& a_;
  Flow& flow_;
  MatrixShape shape_;
  int count_;
  Runs runs_;
  std::vector<Handle<PivotCheck[]>> checks_;
};

}  // namespace
}  // namespace dense

template <class T>
Factors<T>::Factors(TiledMatrix<T> matrix, Runs runs) : matrix_(std::move(matrix)), runs_(runs) {
#ifdef SELVAGE_DENSE_ON_CORES
  runs_ = Runs::on_cores;
#endif
  dense::require_square(matrix_);
  dense::Factoring<T>(matrix_, runs_).insert_all();
}

template Factors<float>::Factors(TiledMatrix<float>, Runs);
template Factors<double>::Factors(TiledMatrix<double>, Runs);
template Factors<Complex>::Factors(TiledMatrix<Complex>, Runs);

}  // namespace selvage
