#include "solver/ladder.hpp"

#include <algorithm>

namespace selvage::solver {
namespace {

/// Of the strongest coupling: cells that are up to one and a half times as long.
constexpr double strong_share = 0.44;

Rung rung_on(const Tasks& tasks, Vec3 k) {
  const Grid& grid = tasks.grid();
  Rung rung{tasks, {}, Int3::filled(1)};
  Vec3 strength{};
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.cells.extent()[axis] == 1 || k[axis] == 0) continue;
    rung.reach[axis] = 1;
    strength[axis] = k[axis] / (grid.spacing[axis] * grid.spacing[axis]);
  }
  const double strongest = std::max({strength[0], strength[1], strength[2]});
  for (int axis = 0; axis < 3; ++axis) {
    if (rung.reach[axis] == 1 && strength[axis] >= strong_share * strongest) rung.ratio[axis] = 2;
  }
  return rung;
}

}  // namespace

std::vector<Rung> ladder_of(const Tasks& tasks, const Equation& equation) {
  const Vec3* constant = std::get_if<Vec3>(&equation.k);
  const Vec3 k = constant != nullptr ? *constant : Vec3::filled(1);
  std::vector<Rung> ladder{rung_on(tasks, k)};
  while (ladder.back().ratio != Int3::filled(1)) {
    ladder.push_back(rung_on(ladder.back().tasks.coarsened(ladder.back().ratio), k));
  }
  return ladder;
}

}  // namespace selvage::solver
