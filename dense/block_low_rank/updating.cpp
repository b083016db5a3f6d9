// U1 V1^T (U2 V2^T)^T has the lesser of the two ranks. The factors of such terms are put side by
// side, so that the dense tile takes them in one large product.
#include "dense/block_low_rank/batches.hpp"
#include "dense/block_low_rank/kernels.hpp"
#include "dense/tile_tasks.hpp"

namespace selvage::block_low_rank {
namespace {

int joined_width(int tile) { return tile / 4 + 1; }

/// The work that joins some terms of each update.
struct Joining {
  std::vector<Product> cores;
  std::vector<Product> factors;
  std::vector<Copy> copies;
};

class TermJoiner {
 public:
  explicit TermJoiner(const Update& update) : update_(&update) {}

  /// Adds as many columns as there is room for.
  void join(Joining& joining) {
    const int room = joined_width(update_->tile_size);
    width_ = 0;
    while (width_ < room && term_ < update_->terms.size()) {
      const auto& [a, b] = update_->terms[term_];
      const int rank = std::min(a.rank, b.rank);
      const int count = std::min(rank - taken_, room - width_);
      Number* left = column_of(part(0), a.rows, width_);
      Number* right = column_of(part(1), b.rows, width_);
      if (count > 0 && a.rank >= b.rank) add(a, left, b, right, count, joining);
      if (count > 0 && a.rank < b.rank) add(b, right, a, left, count, joining);
      width_ += count;
      taken_ += count;
      if (taken_ < rank) continue;
      ++term_;
      taken_ = 0;
    }
  }

  void subtract(const Site& site) const {
    if (width_ == 0) return;
    const MatrixView<Complex> tile = update_->tile;
    dense::with_kernels<Complex>(site, [&](const auto& kernels) {
      kernels.subtract_product({reinterpret_cast<Complex*>(part(0)), tile.rows, width_}, Op::plain,
                               {reinterpret_cast<Complex*>(part(1)), tile.columns, width_},
                               Op::transposed, tile);
    });
  }

 private:
  Number* part(int number) const {
    const int tile = update_->tile_size;
    return column_of(update_->scratch, tile, number * joined_width(tile));
  }

  void add(const LowRankTile& wide, Number* to_wide, const LowRankTile& thin, Number* to_thin,
           int count, Joining& joining) const {
    Number* core = column_of(part(2), update_->tile_size, width_);
    joining.cores.push_back({wide.rank, count, wide.columns, wide.v, Op::transposed,
                             column_of(thin.v, thin.columns, taken_), Op::plain, core});
    joining.factors.push_back(
        {wide.rows, count, wide.rank, wide.u, Op::plain, core, Op::plain, to_wide});
    joining.copies.push_back(
        {column_of(thin.u, thin.rows, taken_), to_thin, std::int64_t{thin.rows} * count});
  }

  const Update* update_;
  std::size_t term_ = 0;
  int taken_ = 0;  // columns of that term
  int width_ = 0;
};

}  // namespace

std::size_t Update::scratch_size(int tile) { return std::size_t{3} * tile * joined_width(tile); }

void update_all(Site& site, std::span<const Update> updates) {
  std::vector<TermJoiner> joiners(updates.begin(), updates.end());
  while (true) {
    Joining joining;
    for (TermJoiner& joiner : joiners) joiner.join(joining);
    if (joining.cores.empty()) return;
    multiply(site, joining.cores);
    multiply(site, joining.factors);
    run_table(site, site.upload(joining.copies));
    for (const TermJoiner& joiner : joiners) joiner.subtract(site);
  }
}

}  // namespace selvage::block_low_rank
