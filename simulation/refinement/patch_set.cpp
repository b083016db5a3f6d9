#include "simulation/refinement/patch_set.hpp"

#include <algorithm>
#include <cstring>

#include "core/grid/hierarchy.hpp"
#include "loadbalancer/refined_level.hpp"
#include "scheduler/memory/array_shape.hpp"
#include "simulation/setup/nesting.hpp"

namespace selvage {

PatchSet::PatchSet(const RefinementRules::FinerLevel& level) : level_(&level) {
  for (int axis = 0; axis < 3; ++axis)
    counts_[axis] = level.grid.cells.extent()[axis] / level.patch_size[axis];
}

/// Beyond a periodic side, the positions count on for at most one period.
PatchFinder PatchSet::finder(Int3 margin) const {
  const Grid& grid = level_->grid;
  Box within{{}, counts_};
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.periodic[axis] == 1) within = within.sliced(axis, -counts_[axis], 2 * counts_[axis]);
  }
  return {margin, level_->ratio, grid.cells.lo, level_->patch_size, within};
}

PatchSet::Position PatchSet::wrapped(Int3 position) const {
  for (int axis = 0; axis < 3; ++axis) {
    if (position[axis] < 0) position[axis] += counts_[axis];
    if (position[axis] >= counts_[axis]) position[axis] -= counts_[axis];
  }
  return {position[0], position[1], position[2]};
}

void PatchSet::add_patch(Int3 position) { patches_.insert(wrapped(position)); }

void PatchSet::add(const Box& cells) {
  for_each_index(finder({}).holding(cells), [&](Int3 position) { add_patch(position); });
}

void PatchSet::unite(const Communicator& ranks) {
  if (ranks.size() == 1) return;
  const std::vector<Position> own(patches_.begin(), patches_.end());
  const std::string text(reinterpret_cast<const char*>(own.data()), own.size() * sizeof(Position));
  for (const std::string& bytes : ranks.gather_all(text)) {
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(Position)) {
      Position position{};
      std::memcpy(position.data(), &bytes[at], sizeof(Position));
      patches_.insert(position);
    }
  }
}

std::vector<GridBox> PatchSet::boxes() const {
  std::vector<Position> in_order(patches_.begin(), patches_.end());  // which all ranks must share
  std::sort(in_order.begin(), in_order.end());
  std::vector<Box> patches;
  patches.reserve(in_order.size());
  for (const auto& [i, j, k] : in_order) patches.push_back({{i, j, k}, {i + 1, j + 1, k + 1}});
  std::vector<GridBox> boxes;
  for (const Box& box : merge_boxes(patches)) {
    boxes.push_back({LevelMap{.finer_by = level_->patch_size}(box).shifted(level_->grid.cells.lo),
                     box.extent()});
  }
  return boxes;
}

std::vector<PatchSet> no_patches(const Hierarchy& levels) {
  return {levels.rules().finer.begin(), levels.rules().finer.end()};
}

Cover nested_cover(const Program& program, std::vector<PatchSet> levels) {
  Cover cover(levels.size() + 1);
  for (int level = static_cast<int>(levels.size()); level > 0; --level) {
    cover[level] = levels[level - 1].boxes();
    if (level == 1) break;
    for (const GridBox& box : cover[level])
      levels[level - 2].add(footprint_of(program, level, box.cells));
  }
  return cover;
}

}  // namespace selvage
