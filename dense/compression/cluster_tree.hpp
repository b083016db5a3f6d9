// A binary tree of boxes over the unknowns.
#pragma once

#include <selvage/compression.hpp>

namespace selvage::compression {

/// How many of its unknowns a tile, or a cluster within one, gives to its first child.
inline int head_of(int size) { return size / 2; }

/// Each cluster is halved across its longest side, so all leaves are equally deep, and about
/// equally large. The tiles are the clusters at one depth.
class ClusterTree {
 public:
  struct Cluster {
    int first = 0;
    int size = 0;
    Vec3 lower{};  ///< Of the box around its balls.
    Vec3 upper{};
    double diameter() const;
  };

  /// A tile has at least `least_side` times the square root of the unknowns, unless it is alone.
  ClusterTree(std::span<const Ball> unknowns, int most_tiles, int least_side);

  const std::vector<int>& order() const { return order_; }
  int tiles() const { return tiles_; }
  int tile_size() const { return tile_size_; }
  int cluster_of_tile(int tile) const { return tiles_ + tile; }

  // The clusters at depth d have the numbers from 2^d to 2^(d+1) - 1, and those of n's children
  // are 2n and 2n + 1.
  const Cluster& operator[](int number) const { return clusters_[number]; }
  bool is_leaf(int number) const { return number >= 1 << depth_; }
  bool are_distant(int one, int other) const;

 private:
  void enclose_and_sort(Cluster& cluster, std::span<const Ball> unknowns);

  std::vector<int> order_;
  int tiles_ = 1;
  int tile_size_ = 0;
  int depth_ = 0;
  std::vector<Cluster> clusters_;
};

}  // namespace selvage::compression
