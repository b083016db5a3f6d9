#include "dense/block_low_rank/batches.hpp"
#include "dense/block_low_rank/kernels.hpp"

namespace selvage::block_low_rank {
namespace {

/// Of the samples, Q, W, the three matrices of the basis, and its rests.
std::array<std::size_t, 7> scratch_parts(int rows, int columns) {
  const std::size_t rank = RangeFinder::most_rank(rows, columns);
  const std::size_t samples = RangeFinder::samples;
  const std::size_t order = std::max(rank, samples);
  return {rows * samples, rows * rank,   columns * rank, order * order,
          order * order,  order * order, order};
}

}  // namespace

std::size_t finder_scratch_size(int rows, int columns) {
  std::size_t size = 0;
  for (const std::size_t part : scratch_parts(rows, columns)) size += part;
  return size;
}

void give_scratch(RangeFinder& finder, std::span<Complex> scratch) {
  const auto parts = scratch_parts(finder.rows, finder.columns);
  const std::array starts{&finder.sampled,    &finder.q,         &finder.w,
                          &finder.basis.gram, &finder.basis.mix, &finder.basis.factor};
  Number* next = numbers(scratch.data());
  for (std::size_t n = 0; n < starts.size(); ++n) *starts[n] = std::exchange(next, next + parts[n]);
  finder.basis.rest = &next->real;
}

/// The host launches as many rounds as any tile can need. Those of a finished tile are empty.
void compress_all(Site& site, std::span<const RangeFinder> finders) {
  using enum RangeFinder::Step;
  const std::size_t count = finders.size();
  std::vector<Product> first_products(count * steps);
  int side = RangeFinder::samples;
  int rounds = 0;
  for (std::size_t n = 0; n < count; ++n) {
    const RangeFinder& finder = finders[n];
    first_products[sample * count + n] = finder.sampling();
    first_products[sample_gram * count + n] =
        finder.gram_of(finder.sampled, finder.rows, RangeFinder::samples);
    side = std::max({side, finder.rows, finder.columns});
    rounds = std::max(rounds, RangeFinder::rounds(finder.rows, finder.columns));
  }
  const std::span<Product> products = site.upload(first_products);
  const std::span<Identity> identities = site.upload(std::vector<Identity>(count));
  std::vector<RangeFinder> linked(finders.begin(), finders.end());
  for (std::size_t n = 0; n < count; ++n) {
    linked[n].products = &products[n];
    linked[n].table_size = static_cast<int>(count);
    linked[n].identity = &identities[n];
  }
  std::vector<ExtendRange> extensions;
  std::vector<Truncate> truncations;
  for (RangeFinder& finder : site.upload(linked)) {
    extensions.push_back({&finder});
    truncations.push_back({&finder});
  }

  const auto take = [&](RangeFinder::Step step, int most_rows, int most_columns) {
    multiply(site, products.subspan(step * count, count), most_rows, most_columns);
  };
  const std::span<ExtendRange> extending = site.upload(extensions);
  for (int round = 0; round < rounds; ++round) {
    take(sample, side, RangeFinder::samples);
    take(sample_gram, RangeFinder::samples, RangeFinder::samples);
    run_table(site, extending);
    take(extend, side, RangeFinder::samples);
    take(project, side, RangeFinder::samples);
    take(deflate, side, side);
  }
  take(whole_gram, side / 2, side / 2);
  run_table(site, site.upload(truncations));
  for (const auto step : {restore, left_factor, right_basis, right_factor}) take(step, side, side);
  run_table(site, identities);
}

}  // namespace selvage::block_low_rank
