#include "taskgraph/locality/piece_lattice.hpp"

#include <algorithm>
#include <limits>

namespace selvage {
namespace {

/// Three planes of this size, and one to write, stay in a core's own cache.
constexpr std::int64_t plane_cells = 8192;
/// Below this, scheduling a piece costs more than sharing it gains.
constexpr std::int64_t least_piece_cells = 4096;
constexpr std::int64_t pieces_per_thread = 8;
constexpr std::int64_t most_pieces = 8192;
/// A boundary layer across x is this deep where the block allows, so that its rows fill cache
/// lines.
constexpr int boundary_layer_row = 16;
/// Enough for a policy to even out the devices, and few enough to keep each launch large.
constexpr std::int64_t relocatable_pieces = 8;
/// A staged task's copies gain nothing from being larger, and its pinned memory is dear.
constexpr std::int64_t most_staged_cells = std::int64_t{1} << 20;

Int3 piece_shape(Int3 extent, std::int64_t most_cells, std::int64_t most_in_plane) {
  if (Box{{}, extent}.volume() <= most_cells) return extent;
  const auto fit = [&](int axis, std::int64_t room) {
    return static_cast<int>(std::clamp<std::int64_t>(room, 1, extent[axis]));
  };
  Int3 shape{};
  shape[0] = fit(0, std::min<std::int64_t>(longest_row, most_cells));
  const std::int64_t depth = std::min(extent[2], 4);
  shape[1] = fit(1, std::min(most_in_plane, most_cells / depth) / shape[0]);
  shape[2] = fit(2, most_cells / (std::int64_t{shape[0]} * shape[1]));
  // A flat block has cells to spare.
  shape[1] = fit(1, most_cells / (std::int64_t{shape[0]} * shape[2]));
  shape[0] = fit(0, most_cells / (std::int64_t{shape[1]} * shape[2]));
  return shape;
}

Int3 near_cube(Int3 shape, std::int64_t most_cells) {
  while (Box{{}, shape}.volume() > most_cells) {
    int axis = shape[2] >= shape[1] ? 2 : 1;
    if (shape[0] > shape[axis]) axis = 0;
    shape[axis] = (shape[axis] + 1) / 2;
  }
  return shape;
}

/// Large enough that the pieces at its edges add little.
Int3 cubic_shape(Int3 shape, std::int64_t local_cells, int threads) {
  constexpr std::int64_t least_cells = std::int64_t{1} << 18;
  return near_cube(shape, std::max(local_cells / (pieces_per_thread * threads), least_cells));
}

/// Halves a box until it `fits`. Rows are cut last, since a copy between memories pays for each.
template <class Fits>
Int3 slab_shape(Int3 shape, const Fits& fits) {
  constexpr int thin = 4;
  while (!fits(shape) && shape != Int3::filled(1)) {
    int axis = shape[2] >= shape[1] ? 2 : 1;
    if (shape[axis] <= thin && shape[0] > shape[axis]) axis = 0;
    if (shape[axis] == 1) axis = 0;
    shape[axis] = (shape[axis] + 1) / 2;
  }
  return shape;
}

Int3 slab_of_cells(Int3 extent, std::int64_t most_cells) {
  return slab_shape(extent, [&](Int3 shape) { return Box{{}, shape}.volume() <= most_cells; });
}

/// The most memory that any task needs for a piece of this shape.
std::int64_t footprint(const Program& program, Int3 shape) {
  std::int64_t most = 0;
  for (const Phase* phase : program.phases()) {
    for (const Task& task : phase->tasks) {
      std::int64_t bytes = 0;
      for (const Use& use : task.uses) {
        if (use.whole || !program.variables[use.variable].is_field()) continue;
        const Slot& slot =
            program.slots[use.window < 0 ? program.variables[use.variable].slot : use.window];
        bytes += slot.stored_around({{}, shape}).volume() * slot.components * slot.scalar_bytes;
      }
      most = std::max(most, bytes);
    }
  }
  return most;
}

Int3 streamed_shape(const Program& program, Int3 extent, const Target& target) {
  const std::int64_t fewest_cells = Box{{}, extent}.volume() / (4 * most_pieces);
  return slab_shape(extent, [&](Int3 shape) {
    return footprint(program, shape) <= target.streamed_bytes ||
           Box{{}, shape}.volume() <= std::max<std::int64_t>(fewest_cells, 64);
  });
}

std::int64_t cells_per_piece(std::int64_t local_cells, const Target& target) {
  std::int64_t cells = target.piece_cells;
  if (target.threads > 1) {
    const std::int64_t shared = local_cells / (pieces_per_thread * target.threads);
    cells = std::min(cells, std::max(shared, least_piece_cells));
  }
  return std::max(cells, local_cells / most_pieces);
}

std::vector<Face> sides_towards(const Box& own, const Box& other) {
  std::vector<Face> sides;
  for (int axis = 0; axis < 3; ++axis) {
    if (other.hi[axis] <= own.lo[axis]) sides.push_back(face_of(axis, false));
    if (other.lo[axis] >= own.hi[axis]) sides.push_back(face_of(axis, true));
  }
  return sides;
}

/// The depth of the boundary layer on each side of `block`: zero where no other rank or memory is
/// in reach.
std::array<int, 6> boundary_layer_of(const Layout& layout, const Block& block, Int3 reach) {
  if (block.home.streamed) return {};  // Its thin pieces would cost more than they hide.
  if (layout.are_in_one_place(block.level, block.level)) return {};
  const Box window = block.cells.grown(reach);
  std::vector<std::vector<Face>> ways;  // to each such neighbour, the sides that it lies beyond
  const Level& level = layout.level(block.level);
  for (const Int3 shift : level.periodic_shifts(level.grid().cells, window)) {
    for (const int other : layout.within(window.shifted(-shift), block.level)) {
      if (layout[other].owner == block.owner &&
          layout[other].home.memory() == block.home.memory()) {
        continue;
      }
      ways.push_back(sides_towards(block.cells, layout[other].cells.shifted(shift)));
    }
  }
  // One boundary layer is enough for a neighbour across an edge, and often there is one already.
  std::stable_sort(ways.begin(), ways.end(), [](auto& a, auto& b) { return a.size() < b.size(); });
  std::array<int, 6> boundary_layer{};
  for (const std::vector<Face>& sides : ways) {
    if (std::any_of(sides.begin(), sides.end(),
                    [&](Face f) { return boundary_layer[index_of(f)] > 0; })) {
      continue;
    }
    const int axis = axis_of(sides.back());
    const int least =
        axis == 0 && block.cells.extent()[0] >= 4 * boundary_layer_row ? boundary_layer_row : 0;
    boundary_layer[index_of(sides.back())] = std::max(reach[axis], least);
  }
  return boundary_layer;
}

Int3 widest_halo(const Program& program) {
  return largest(largest(longest_reach(program.initialize), longest_reach(program.advance)),
                 largest(longest_reach(program.flagging), longest_reach(program.paired)));
}

}  // namespace

Int3 farthest_reach(const Program& program) {
  Int3 overhang = program.level->grid().extra_cells;  // of a block's points beyond its cells
  for (const Variable& variable : program.variables)
    overhang = largest(overhang, variable.points->extra());
  return (largest(widest_halo(program), longest_reach(program.resume)) + overhang +
          Int3::filled(1)) *
         2;
}

PieceLattice::PieceLattice(const Box& cells, const std::array<int, 6>& boundary_layer,
                           const std::function<Int3(Int3)>& shape_for)
    : interior_(cells.grown({-boundary_layer[0], -boundary_layer[2], -boundary_layer[4]},
                            {-boundary_layer[1], -boundary_layer[3], -boundary_layer[5]})) {
  const Box inner = interior_.empty() ? cells : interior_;
  const Int3 shape = shape_for(inner.extent());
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

Box PieceLattice::operator[](int piece) const {
  constexpr int far = std::numeric_limits<int>::max() / 2;
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const int position = piece % counts_[axis];
    piece /= counts_[axis];
    box.lo[axis] = position == 0 ? -far : cuts_[axis][position - 1];
    box.hi[axis] = position + 1 == counts_[axis] ? far : cuts_[axis][position];
  }
  return box;
}

PieceLattice PieceLattice::skewed(Int3 by) const {
  PieceLattice result = *this;
  for (int axis = 0; axis < 3; ++axis) {
    for (int& cut : result.cuts_[axis]) {
      if (cut <= interior_.lo[axis] || cut >= interior_.hi[axis]) continue;
      cut = std::max(cut - by[axis], interior_.lo[axis]);
    }
  }
  return result;
}

int PieceLattice::z_first(int piece) const {
  const int row = piece / counts_[0];
  return piece % counts_[0] + counts_[0] * (row / counts_[1] + counts_[2] * (row % counts_[1]));
}

int PieceLattice::colour_of(int piece) const {
  const int row = piece / counts_[0];
  return (piece % counts_[0] + row % counts_[1] + row / counts_[1]) % 2;
}

Box PieceLattice::pieces_of(const Box& box) const {
  const auto position = [&](int axis, int index) {
    const std::vector<int>& cuts = cuts_[axis];
    return static_cast<int>(std::upper_bound(cuts.begin(), cuts.end(), index) - cuts.begin());
  };
  Box pieces;
  for (int axis = 0; axis < 3; ++axis) {
    pieces =
        pieces.sliced(axis, position(axis, box.lo[axis]), position(axis, box.hi[axis] - 1) + 1);
  }
  return pieces;
}

LocalBlocks::LocalBlocks(const Program& program, const Layout& layout, int rank,
                         const Target& target, Cut cut)
    : places_(layout.size()),
      groups_(layout.size(), -1),
      target_(target),
      reuse_(plan_reuse(program, layout, rank, target)) {
  target_.piece_cells = reuse_.piece_cells;
  const Int3 reach = widest_halo(program);
  const Int3 margin = farthest_reach(program);
  for (int level = 0; level < program.levels->size(); ++level) {
    add_level(program, layout, layout.owned_by(rank, level), cut, reach);
    find_neighbours(program, layout, rank, level, level, margin);
  }
  for (const Slot& slot : program.slots) {
    if (!slot.window) continue;
    const int source = program.variables[slot.window->variable].level;
    if (neighbours_.contains({source, slot.level})) continue;
    find_neighbours(program, layout, rank, source, slot.level, margin);
  }
}

void LocalBlocks::add_level(const Program& program, const Layout& layout,
                            const std::vector<int>& blocks, Cut cut, Int3 reach) {
  std::map<int, std::int64_t> cells;  // by device
  for (const int block : blocks) cells[layout[block].home.device] += layout[block].cells.volume();
  std::int64_t pieces = 0;
  for (const int block : blocks) {
    const Home home = layout[block].home;
    const auto shape_for = [&](Int3 extent) {
      if (home.device == host) return shape_on_host(extent, cells[host]);
      if (home.streamed) return streamed_shape(program, extent, target_);
      return cut == Cut::relocatable
                 ? slab_of_cells(extent, cells[home.device] / relocatable_pieces)
                 : extent;
    };
    const bool has_boundary_layer = cut != Cut::overlapped;
    PieceLattice lattice(
        has_boundary_layer ? layout[block].cells : layout[block].stored_cells(),
        has_boundary_layer ? boundary_layer_of(layout, layout[block], reach) : std::array<int, 6>{},
        shape_for);
    places_[block] = static_cast<int>(blocks_.size());
    blocks_.push_back({std::move(lattice), pieces, cells[host]});
    pieces += blocks_.back().lattice.size();
  }
  for (const int block : blocks) blocks_[places_[block]].level_pieces = pieces;
  if (!reuse_.is_on && !target_.team && cut != Cut::overlapped)
    group_small_blocks(layout, blocks, cells_per_piece(cells[host], target_));
}

void LocalBlocks::group_small_blocks(const Layout& layout, const std::vector<int>& blocks,
                                     std::int64_t most_cells) {
  int first = -1;
  std::int64_t cells = 0;
  for (const int block : blocks) {
    const std::int64_t own = layout[block].cells.volume();
    if (layout[block].home.device != host || 2 * own > most_cells) continue;
    if (first < 0 || cells + own > most_cells) {
      first = block;
      cells = own;
      continue;
    }
    groups_[first] = groups_[block] = first;
    cells += own;
  }
}

void LocalBlocks::find_neighbours(const Program& program, const Layout& layout, int rank, int from,
                                  int to, Int3 margin) {
  const LevelMap map = program.levels->map(from, to);
  std::set<int>& neighbours = neighbours_[{from, to}];
  if (layout.are_in_one_place(from, to)) return;
  for (const int block : layout.owned_by(rank, from)) {
    Box around = layout[block].stored_cells().grown(margin);
    if (from != to) around = map(around).grown(margin);
    for (const int other : layout.near(around, to)) {
      if (layout[other].owner != rank) neighbours.insert(other);
    }
  }
}

Int3 LocalBlocks::shape_on_host(Int3 extent, std::int64_t host_cells) const {
  if (target_.cubic_pieces) return cubic_shape(extent, host_cells, target_.threads);
  return piece_shape(extent, cells_per_piece(host_cells, target_),
                     reuse_.is_on ? reuse_.piece_cells : plane_cells);
}

int LocalBlocks::worker_of(int block, int piece) const {
  const int workers = target_.team ? 1 : target_.threads;
  const Local& own = local(block);
  return static_cast<int>((own.first_piece + piece) * workers / own.level_pieces);
}

PieceLattice LocalBlocks::lattice_for_host(const Box& cells) const {
  const std::int64_t shared = cells.volume() / (pieces_per_thread * target_.threads);
  const std::int64_t most = std::max(std::min(shared, most_staged_cells), target_.piece_cells);
  return {cells, {}, [&](Int3 extent) { return slab_of_cells(extent, most); }};
}

PieceLattice LocalBlocks::lattice_for_sweep(const Layout& layout, int block) const {
  const Home home = layout[block].home;
  if (home.streamed) return lattice_of(block);
  constexpr std::int64_t shares_per_thread = 4;  // Only half the pieces may run at once.
  const std::int64_t most =
      std::max(local(block).host_cells / (shares_per_thread * target_.threads),
               std::min(target_.piece_cells, least_piece_cells));
  const bool is_shared = home.device == host && target_.threads > 1;
  return {layout[block].cells, {}, [&](Int3 extent) {
            return is_shared ? near_cube(extent, most) : extent;
          }};
}

}  // namespace selvage
