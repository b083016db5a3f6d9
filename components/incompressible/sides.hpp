// The input's conditions for the velocity, as walls of its three components.
#pragma once

#include <selvage/tasks.hpp>

namespace selvage::components::flow {

class Sides {
 public:
  /// Refuses all conditions but those of walls that nothing flows through.
  Sides(const Input& root, const Tasks& tasks);

  const Walls& walls(int component) const { return walls_[component]; }
  /// The largest speed of any wall along each axis.
  Vec3 fastest() const { return fastest_; }

 private:
  void set(Face face, const BoundaryCondition& condition);

  std::vector<Walls> walls_;
  Vec3 fastest_{};
};

}  // namespace selvage::components::flow
