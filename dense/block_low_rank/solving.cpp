#include "dense/block_low_rank/batches.hpp"
#include "dense/block_low_rank/kernels.hpp"

namespace selvage::block_low_rank {

void eliminate_all(Site& site, std::span<const Elimination> eliminations) {
  std::vector<Product> inward;
  std::vector<Product> outward;
  for (const auto& [tile, sides, x, y, scratch] : eliminations) {
    inward.push_back(
        {tile.rank, sides, tile.columns, tile.v, Op::transposed, x, Op::plain, scratch});
    outward.push_back({tile.rows, sides, tile.rank, tile.u, Op::plain, scratch, Op::plain, y, -1});
  }
  multiply(site, inward);
  multiply(site, outward);
}

void substitute_all(Site& site, std::span<const Substitution> substitutions) {
  std::vector<Product> products;
  std::vector<Copy> copies;
  for (const auto& [inverse, op, order, sides, x, scratch] : substitutions) {
    products.push_back({order, sides, order, inverse, op, x, Op::plain, scratch});
    copies.push_back({scratch, x, std::int64_t{order} * sides});
  }
  multiply(site, products);
  run_table(site, site.upload(copies));
}

}  // namespace selvage::block_low_rank
