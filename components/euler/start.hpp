#pragma once

#include "settings.hpp"

namespace selvage::components::gas {

/// The first state of one level.
class Start {
 public:
  /// Measures the objects that have an energy by this level's samples, so that it gets all of it.
  Start(const Settings& settings, const Grid& grid);

  Conserved mean_of(Int3 cell) const;

 private:
  /// A sample belongs to the last object that holds it. These are by object, and then for none.
  using Counts = std::vector<double>;

  Box cells_around(const Shape& shape) const;
  std::size_t owner_of(Vec3 point) const;
  std::optional<std::size_t> sole_owner_of(const Box& cells) const;
  void add_samples(const Box& cells, Counts& counts) const;
  Counts samples_in(const Box& cells) const;
  double volume_of(std::size_t object) const;
  Conserved ambient_mean_of(Int3 cell) const;

  const Settings* settings_;
  Grid grid_;
  Vec3 pitch_;               // of the samples
  std::vector<Box> bounds_;  // of each object
  std::vector<Conserved> states_;
};

}  // namespace selvage::components::gas
