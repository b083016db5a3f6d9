#include "refinement/tile_set.hpp"

#include <algorithm>
#include <cstring>

#include "array_shape.hpp"
#include "hierarchy.hpp"
#include "refined_level.hpp"

namespace selvage {

TileSet::TileSet(const RefinementRules::FinerLevel& level) : level_(&level) {
  for (int axis = 0; axis < 3; ++axis)
    counts_[axis] = level.grid.cells.extent()[axis] / level.tile[axis];
}

/// Beyond a periodic side, the positions count on for at most one period.
Box TileSet::tiles_of(const Box& cells) const {
  const Grid& grid = level_->grid;
  Box within{{}, counts_};
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.periodic[axis] == 1) within = within.sliced(axis, -counts_[axis], 2 * counts_[axis]);
  }
  return LevelMap{.coarser_by = level_->tile}(cells.shifted(-grid.cells.lo)) & within;
}

void TileSet::add_tile(Int3 position) {
  Position wrapped{};
  for (int axis = 0; axis < 3; ++axis)
    wrapped[axis] = (position[axis] + counts_[axis]) % counts_[axis];
  tiles_.insert(wrapped);
}

void TileSet::add(const Box& cells) {
  for_each_index(tiles_of(cells), [&](Int3 position) { add_tile(position); });
}

void TileSet::add_flagged(const Box& coarse, std::span<const std::int32_t> flags, Int3 margin) {
  const auto tiles_over = [&](const Box& cells) {
    return tiles_of(LevelMap{.finer_by = level_->ratio}(cells.grown(margin)));
  };
  // Many rows mark the same tiles, which is far cheaper in an array than in the set.
  const Box around = tiles_over(coarse);
  std::vector<char> marks(around.volume());
  const detail::Binding marked = packed(marks.data(), around);
  const int length = coarse.extent()[0];
  auto row = flags.begin();
  for_each_index(coarse.sliced(0, coarse.lo[0], coarse.lo[0] + 1), [&](Int3 start) {
    const auto end = row + length;
    for (auto first = std::find(row, end, 1); first != end;) {
      const auto gap = std::find(first, end, 0);
      const Box run{start + unit(0) * static_cast<int>(first - row),
                    start + Int3{static_cast<int>(gap - row), 1, 1}};
      for_each_index(tiles_over(run), [&](Int3 position) { *marked.at<char>(position) = 1; });
      first = std::find(gap, end, 1);
    }
    row = end;
  });
  for_each_index(around, [&](Int3 position) {
    if (*marked.at<char>(position) != 0) add_tile(position);
  });
}

void TileSet::unite(const Communicator& ranks) {
  const std::vector<Position> own(tiles_.begin(), tiles_.end());
  const std::string text(reinterpret_cast<const char*>(own.data()), own.size() * sizeof(Position));
  for (const std::string& bytes : ranks.gather_all(text)) {
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(Position)) {
      Position position{};
      std::memcpy(position.data(), &bytes[at], sizeof(Position));
      tiles_.insert(position);
    }
  }
}

bool TileSet::includes(const TileSet& other) const {
  return std::includes(tiles_.begin(), tiles_.end(), other.tiles_.begin(), other.tiles_.end());
}

std::vector<GridBox> TileSet::boxes() const {
  std::vector<Box> tiles;
  tiles.reserve(tiles_.size());
  for (const auto& [i, j, k] : tiles_) tiles.push_back({{i, j, k}, {i + 1, j + 1, k + 1}});
  std::vector<GridBox> boxes;
  for (const Box& box : merge_boxes(tiles)) {
    boxes.push_back(
        {LevelMap{.finer_by = level_->tile}(box).shifted(level_->grid.cells.lo), box.extent()});
  }
  return boxes;
}

}  // namespace selvage
