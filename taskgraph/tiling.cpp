#include "tiling.hpp"

#include <algorithm>
#include <limits>
#include <set>

namespace selvage {
namespace {

constexpr int longest_row = 1024;
/// Three planes of this size, and one to write, stay in a core's own cache.
constexpr std::int64_t plane_cells = 8192;
/// Below this, scheduling a piece costs more than sharing it gains.
constexpr std::int64_t least_piece_cells = 4096;
constexpr std::int64_t pieces_per_thread = 8;
constexpr std::int64_t most_pieces = 8192;
/// A rim across x is this deep where the block allows, so that its rows fill cache lines.
constexpr int rim_row = 16;

Int3 tile_shape(Int3 extent, std::int64_t most_cells) {
  if (Box{{}, extent}.volume() <= most_cells) return extent;
  const auto fit = [&](int axis, std::int64_t room) {
    return static_cast<int>(std::clamp<std::int64_t>(room, 1, extent[axis]));
  };
  Int3 shape{};
  shape[0] = fit(0, std::min<std::int64_t>(longest_row, most_cells));
  const std::int64_t depth = std::min(extent[2], 4);
  shape[1] = fit(1, std::min(plane_cells, most_cells / depth) / shape[0]);
  shape[2] = fit(2, most_cells / (std::int64_t{shape[0]} * shape[1]));
  // A flat block has cells to spare.
  shape[1] = fit(1, most_cells / (std::int64_t{shape[0]} * shape[2]));
  shape[0] = fit(0, most_cells / (std::int64_t{shape[1]} * shape[2]));
  return shape;
}

std::int64_t cells_per_tile(std::int64_t local_cells, const Target& target) {
  if (target.processor == Target::Processor::device) return local_cells;
  std::int64_t cells = target.piece_cells;
  if (target.threads > 1) {
    const std::int64_t shared = local_cells / (pieces_per_thread * target.threads);
    cells = std::min(cells, std::max(shared, least_piece_cells));
  }
  return std::max(cells, local_cells / most_pieces);
}

/// How far any task reads into another block.
Int3 longest_reach(const Program& program) {
  Int3 reach{};
  for (const Phase* phase : {&program.initialize, &program.advance}) {
    for (const Task& task : phase->tasks) {
      for (const Use& use : task.uses)
        reach = largest(reach, largest(use.reach.below, use.reach.above));
    }
  }
  return reach;
}

/// The depth of the rim on each side of `block`: zero where no other rank is in reach.
std::array<int, 6> rim_of(const Layout& layout, const Block& block, Int3 reach) {
  const Box window = block.cells.grown(reach);
  std::vector<std::vector<Face>> ways;  // to each such neighbour, the sides that it lies beyond
  for (const Int3 shift : layout.level().periodic_shifts(layout.level().grid().cells, window)) {
    for (const int other : layout.within(window.shifted(-shift))) {
      if (layout[other].owner == block.owner) continue;
      const Box cells = layout[other].cells.shifted(shift);
      std::vector<Face>& sides = ways.emplace_back();
      for (int axis = 0; axis < 3; ++axis) {
        if (cells.hi[axis] <= block.cells.lo[axis]) sides.push_back(face_of(axis, false));
        if (cells.lo[axis] >= block.cells.hi[axis]) sides.push_back(face_of(axis, true));
      }
    }
  }
  // One rim is enough for a neighbour across an edge, and often there is one already.
  std::stable_sort(ways.begin(), ways.end(), [](auto& a, auto& b) { return a.size() < b.size(); });
  std::array<int, 6> rim{};
  for (const std::vector<Face>& sides : ways) {
    if (std::any_of(sides.begin(), sides.end(), [&](Face f) { return rim[index_of(f)] > 0; })) {
      continue;
    }
    const int axis = axis_of(sides.back());
    const int least = axis == 0 && block.cells.extent()[0] >= 4 * rim_row ? rim_row : 0;
    rim[index_of(sides.back())] = std::max(reach[axis], least);
  }
  return rim;
}

}  // namespace

Tiling::Tiling(const Box& cells, const std::array<int, 6>& rim, std::int64_t most_cells)
    : interior_(cells.grown({-rim[0], -rim[2], -rim[4]}, {-rim[1], -rim[3], -rim[5]})) {
  const Box inner = interior_.empty() ? cells : interior_;
  const Int3 shape = tile_shape(inner.extent(), most_cells);
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t length = inner.extent()[axis];
    const std::int64_t parts = (length + shape[axis] - 1) / shape[axis];
    for (std::int64_t part = 0; part <= parts; ++part) {
      const int cut = inner.lo[axis] + static_cast<int>(length * part / parts);
      if (cut != cells.lo[axis] && cut != cells.hi[axis]) cuts_[axis].push_back(cut);
    }
    counts_[axis] = static_cast<int>(cuts_[axis].size()) + 1;
  }
}

Box Tiling::operator[](int tile) const {
  constexpr int far = std::numeric_limits<int>::max() / 2;
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const int position = tile % counts_[axis];
    tile /= counts_[axis];
    box.lo[axis] = position == 0 ? -far : cuts_[axis][position - 1];
    box.hi[axis] = position + 1 == counts_[axis] ? far : cuts_[axis][position];
  }
  return box;
}

Box Tiling::tiles_of(const Box& box) const {
  const auto position = [&](int axis, int index) {
    const std::vector<int>& cuts = cuts_[axis];
    return static_cast<int>(std::upper_bound(cuts.begin(), cuts.end(), index) - cuts.begin());
  };
  Box tiles;
  for (int axis = 0; axis < 3; ++axis) {
    tiles = tiles.sliced(axis, position(axis, box.lo[axis]), position(axis, box.hi[axis] - 1) + 1);
  }
  return tiles;
}

LocalBlocks::LocalBlocks(const Program& program, const Layout& layout, int rank,
                         const Target& target)
    : workers_(target.processor == Target::Processor::cores ? target.threads : 1) {
  const std::vector<int> blocks = layout.owned_by(rank);
  std::int64_t cells = 0;
  for (const int block : blocks) cells += layout[block].cells.volume();

  const Int3 reach = longest_reach(program);
  Int3 overhang{};  // of a block's points beyond its cells
  for (const Variable& variable : program.variables) {
    overhang = largest(overhang, variable.points->extra());
  }
  overhang = largest(overhang, layout.level().grid().extra_cells) + Int3::filled(1);

  std::set<int> neighbours;
  for (const int block : blocks) {
    const Tiling tiling(layout[block].cells, rim_of(layout, layout[block], reach),
                        cells_per_tile(cells, target));
    tilings_.emplace(block, tiling);
    first_tile_[block] = tile_count_;
    tile_count_ += tiling.size();
    for (const int other : layout.near(layout[block].cells.grown((reach + overhang) * 2))) {
      if (layout[other].owner != rank) neighbours.insert(other);
    }
  }
  neighbours_.assign(neighbours.begin(), neighbours.end());
}

int LocalBlocks::home_of(int block, int tile) const {
  return static_cast<int>((first_tile_.at(block) + tile) * workers_ / tile_count_);
}

}  // namespace selvage
