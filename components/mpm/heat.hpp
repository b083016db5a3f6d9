// Conduction within and between materials. The models heat their particles themselves.
#pragma once

#include "mpm/walls.hpp"

namespace selvage::components::solids {

class Heat {
 public:
  /// `is_uniform` says that all particles start at one temperature.
  Heat(const Settings& settings, const std::vector<NodeWalls>& walls, bool is_uniform);

  const std::vector<int>& conducting() const { return conducting_; }
  /// The largest among the materials that conduct.
  double diffusivity() const;
  /// Finds how much the nodes warm,
  void conduct(Tasks& tasks) const;
  /// and from that the particles, before they move.
  void sample(Tasks& tasks) const;
  /// Applies that, once the model has used the temperature.
  void warm(Tasks& tasks, int material) const;

 private:
  const Settings& settings_;
  const std::vector<NodeWalls>& walls_;
  std::vector<int> conducting_;
};

}  // namespace selvage::components::solids
