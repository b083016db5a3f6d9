#include "dense/compression/cluster_tree.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace selvage::compression {

double ClusterTree::Cluster::diameter() const {
  return std::sqrt(dot(upper - lower, upper - lower));
}

ClusterTree::ClusterTree(std::span<const Ball> unknowns, int most_tiles, int least_side)
    : order_(unknowns.size()) {
  constexpr std::int64_t most_in_leaf = 100;
  const int size = static_cast<int>(unknowns.size());
  while (size > most_in_leaf << depth_) ++depth_;
  // With far more rows in a tile than there are tiles, the last is nearly as large as the others.
  while (2 * tiles_ <= std::min(most_tiles, 1 << depth_) &&
         2 * tiles_ * least_side <= std::sqrt(size)) {
    tiles_ *= 2;
  }
  tile_size_ = (size + tiles_ - 1) / tiles_;

  std::iota(order_.begin(), order_.end(), 0);
  clusters_.resize(std::size_t{2} << depth_);
  clusters_[1].size = size;
  for (int number = 1; number < std::ssize(clusters_); ++number) {
    Cluster& cluster = clusters_[number];
    enclose_and_sort(cluster, unknowns);
    if (is_leaf(number)) continue;
    const int tiles_within = tiles_ / static_cast<int>(std::bit_floor<unsigned>(number));
    const int head = tiles_within > 1 ? tiles_within / 2 * tile_size_ : head_of(cluster.size);
    const int child = 2 * number;
    clusters_[child] = {cluster.first, head};
    clusters_[child + 1] = {cluster.first + head, cluster.size - head};
  }
}

void ClusterTree::enclose_and_sort(Cluster& cluster, std::span<const Ball> unknowns) {
  const std::span<int> members = std::span(order_).subspan(cluster.first, cluster.size);
  cluster.lower = cluster.upper = unknowns[members.front()].centre;
  for (const int member : members) {
    const Ball& ball = unknowns[member];
    for (int axis = 0; axis < 3; ++axis) {
      cluster.lower[axis] = std::min(cluster.lower[axis], ball.centre[axis] - ball.radius);
      cluster.upper[axis] = std::max(cluster.upper[axis], ball.centre[axis] + ball.radius);
    }
  }
  const Vec3 sides = cluster.upper - cluster.lower;
  const auto axis =
      static_cast<int>(std::max_element(sides.values, sides.values + 3) - sides.values);
  std::stable_sort(members.begin(), members.end(), [&](int a, int b) {
    return unknowns[a].centre[axis] < unknowns[b].centre[axis];
  });
}

bool ClusterTree::are_distant(int one, int other) const {
  constexpr double least_gap = 0.1;  // in diameters of the smaller box
  const Cluster& a = clusters_[one];
  const Cluster& b = clusters_[other];
  Vec3 gap{};
  for (int axis = 0; axis < 3; ++axis)
    gap[axis] = std::max({0.0, a.lower[axis] - b.upper[axis], b.lower[axis] - a.upper[axis]});
  return std::sqrt(dot(gap, gap)) > least_gap * std::min(a.diameter(), b.diameter());
}

}  // namespace selvage::compression
