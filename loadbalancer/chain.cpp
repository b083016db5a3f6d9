#include "loadbalancer/chain.hpp"

#include <algorithm>
#include <numeric>

namespace selvage {

ListedChain::ListedChain(std::vector<std::int64_t> loads) : through_(std::move(loads)) {
  std::partial_sum(through_.begin(), through_.end(), through_.begin());
}

ChainLink ListedChain::link_beyond(std::int64_t load, std::int64_t from) const {
  // Doubling strides keep the search near `from`, where the answer mostly is.
  std::int64_t stride = 16;
  while (from + stride < size() && through_[from + stride - 1] <= load) {
    from += stride;
    stride *= 2;
  }
  const auto last = through_.begin() + std::min(from + stride, size());
  const std::int64_t found =
      std::upper_bound(through_.begin() + from, last, load) - through_.begin();
  return {found, load_before(found), load_before(std::min(found + 1, size()))};
}

}  // namespace selvage
