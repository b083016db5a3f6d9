#include "taskgraph/locality/scratchpad.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "taskgraph/model/parameters.hpp"

namespace selvage {
namespace {

using detail::TileArray;
using detail::Tiles;
using detail::Traffic;

constexpr std::int64_t scratch_alignment = 8;
constexpr std::int64_t most_scratch_bytes = std::int64_t{1} << 30;  // keeps offsets within 32 bits
constexpr double worth_of_second_buffer = 1.15;
/// A GPU's rows start anywhere in a sector of 32 bytes, and short ones leave lanes of a warp idle.
constexpr int gpu_row_overhead = 64;

std::vector<TileArray> arrays_of(const Program& program, const Task& task) {
  std::vector<TileArray> arrays;
  for (const TaskParameter& parameter : parameters_of(task)) {
    TileArray& array = arrays.emplace_back();
    if (parameter.uses.empty() || !program.is_on_blocks(parameter.uses.front())) continue;
    const Use& use = parameter.uses.front();
    const Variable& variable = program.variables[use.variable];
    array = {.scalar_bytes = bytes_of(variable.scalar),
             .components = variable.components,
             .line_axis = variable.is_field() ? -1 : variable.line_axis,
             .below = use.reach.below + unit(0) * use.flat_reach.below[0],
             .above = use.reach.above + unit(0) * use.flat_reach.above[0],
             .corners = use.reach.corners,
             .loaded = use.mode != Mode::computes,
             .stored = use.writes(),
             .flat = use.flat_reach.below + use.flat_reach.above};
  }
  return arrays;
}

std::int64_t bytes_for(const TileArray& array, Int3 shape) {
  const std::int64_t bytes =
      array.around({{}, shape}).volume() * array.components * array.scalar_bytes;
  return (bytes + scratch_alignment - 1) / scratch_alignment * scratch_alignment;
}

std::int64_t bytes_for(const std::vector<TileArray>& arrays, Int3 shape) {
  std::int64_t bytes = 0;
  for (const TileArray& array : arrays) bytes += bytes_for(array, shape);
  return bytes;
}

/// What one component of one argument moves in one direction, over all tiles.
struct Passage {
  std::int64_t points = 0;
  std::int64_t rows = 0;
  std::int64_t boxes = 0;
};

Passage flow_of(const TileArray& array, Int3 extent, Int3 counts, bool with_halo) {
  const std::int64_t tiles = Box{{}, counts}.volume();
  if (array.line_axis >= 0) {
    return {tiles / counts[array.line_axis] * extent[array.line_axis], tiles, tiles};
  }
  const Box core{{}, extent};
  Passage flow{core.volume(), core.volume() / extent[0] * counts[0], tiles};
  if (!with_halo) return flow;
  Int3 grown = extent;
  for (int axis = 0; axis < 3; ++axis) {
    const int added = counts[axis] * (array.below[axis] + array.above[axis]);
    grown[axis] += added;
    flow.points += core.volume() / extent[axis] * added;
    if (axis == 0) continue;
    flow.rows += std::int64_t{extent[3 - axis]} * counts[0] * added;
    flow.boxes += tiles * (std::min(array.below[axis], 1) + std::min(array.above[axis], 1));
  }
  if (!array.corners) return flow;
  return {Box{{}, grown}.volume(), Box{{}, grown}.volume() / grown[0] * counts[0], tiles};
}

template <class Visit>
void for_each_flow(const std::vector<TileArray>& arrays, Int3 extent, Int3 shape, Visit visit) {
  const Int3 counts = Tiles::counts(extent, shape);
  for (const TileArray& array : arrays) {
    if (array.loaded) visit(array, flow_of(array, extent, counts, true));
    if (array.stored) visit(array, flow_of(array, extent, counts, false));
  }
}

/// The lengths into which an axis can be cut evenly, longest first.
std::vector<int> even_lengths(int extent) {
  std::vector<int> lengths;
  for (int length = extent; length > 0; --length) {
    const int count = (extent + length - 1) / length;
    length = (extent + count - 1) / count;
    lengths.push_back(length);
  }
  return lengths;
}

struct Candidate {
  Int3 shape;
  std::int64_t cost;
};

/// Among equals, the one with the longest rows.
std::optional<Candidate> best_shape(const std::vector<TileArray>& arrays, Int3 extent,
                                    std::int64_t bytes, int row_overhead) {
  std::optional<Candidate> best;
  const std::vector<int> depths = even_lengths(extent[2]);
  const std::vector<int> widths = even_lengths(extent[1]);
  for (const int x : even_lengths(extent[0])) {
    for (const int y : widths) {
      const auto z = std::partition_point(depths.begin(), depths.end(), [&](int depth) {
        return bytes_for(arrays, {x, y, depth}) > bytes;
      });
      if (z == depths.end()) continue;
      Candidate candidate{{x, y, *z}, 0};
      for_each_flow(
          arrays, extent, candidate.shape, [&](const TileArray& array, const Passage& flow) {
            candidate.cost +=
                array.components * (flow.points * array.scalar_bytes + flow.rows * row_overhead);
          });
      if (!best || candidate.cost < best->cost) best = candidate;
    }
  }
  return best;
}

[[noreturn]] void refuse_budget(const Task& task, std::int64_t least, std::int64_t budget) {
  throw InputError(fmt::format(
      "task '{}' does not fit a scratchpad of {} bytes. One point with its halos needs {}: give it "
      "at least that.",
      task.name, budget, least));
}

}  // namespace

std::optional<std::int64_t> budget_of(const Task& task, std::optional<std::int64_t> of_run) {
  if (!task.kernel || task.is_upwind_sweep || task.reads_afar() || task.has_particles ||
      takes_a_list(task))
    return std::nullopt;
  // These count components at run time, and a GPU's tiles take the count from the view's type.
  if (is_added_by_input(task.name) || task.has_shares) return std::nullopt;
  if (task.scratchpad && of_run) return std::min(*task.scratchpad, *of_run);
  if (task.scratchpad || of_run) return task.scratchpad ? task.scratchpad : of_run;
  // Along an x axis of one cell, the ghosts exist only in the tiles.
  const bool needs_tiles = std::ranges::any_of(task.uses, &Use::is_flat_along_x);
  return needs_tiles ? std::optional(flat_axis_scratchpad) : std::nullopt;
}

std::int64_t least_scratchpad(const Program& program, const Task& task) {
  return bytes_for(arrays_of(program, task), Int3::filled(1));
}

Tiles choose_tiles(const Program& program, const Task& task, Int3 extent,
                   const Scratchpad& scratchpad) {
  Tiles tiles{.arrays = arrays_of(program, task)};
  const std::int64_t bytes = std::min(scratchpad.bytes, most_scratch_bytes);
  const std::optional<Candidate> single =
      best_shape(tiles.arrays, extent, bytes, scratchpad.is_gpu ? gpu_row_overhead : 0);
  if (!single) refuse_budget(task, least_scratchpad(program, task), scratchpad.bytes);
  tiles.shape = single->shape;
  // On a GPU other teams hide the copies, and one large buffer is half again as fast as two small
  // ones.
  if (!scratchpad.is_gpu && single->shape != extent) {
    const std::optional<Candidate> doubled = best_shape(tiles.arrays, extent, bytes / 2, 0);
    if (doubled && static_cast<double>(doubled->cost) <=
                       worth_of_second_buffer * static_cast<double>(single->cost)) {
      tiles.shape = doubled->shape;
      tiles.buffers = 2;
    }
  }
  for (TileArray& array : tiles.arrays) {
    array.offset = tiles.buffer_bytes;
    array.extent = array.around({{}, tiles.shape}).extent();
    tiles.buffer_bytes += static_cast<int>(bytes_for(array, tiles.shape));
  }
  return tiles;
}

Traffic traffic_of(const Tiles& tiles, Int3 extent) {
  Traffic traffic{Box{{}, Tiles::counts(extent, tiles.shape)}.volume()};
  for_each_flow(
      tiles.arrays, extent, tiles.shape, [&](const TileArray& array, const Passage& flow) {
        const std::int64_t point_bytes = std::int64_t{array.components} * array.scalar_bytes;
        traffic.transfers += flow.boxes * array.components;
        traffic.bytes += flow.points * point_bytes;
        traffic.unavoidable_bytes +=
            (array.line_axis < 0 ? Box{{}, extent}.volume() : extent[array.line_axis]) *
            point_bytes;
      });
  return traffic;
}

void check_scratchpad(const Program& program, std::optional<std::int64_t> of_run) {
  const Task* neediest = nullptr;
  std::int64_t most = 0;
  for (const Phase* phase : program.phases()) {
    for (const Task& task : phase->tasks) {
      if (task.scratchpad && takes_a_list(task)) {
        throw DeclarationError(fmt::format(
            "task '{}' takes a list of fields in a scratchpad. Leave out in_scratchpad.",
            task.name));
      }
      const std::int64_t least = least_scratchpad(program, task);
      if (least <= budget_of(task, of_run).value_or(least) || least <= most) continue;
      neediest = &task;
      most = least;
    }
  }
  if (neediest != nullptr) refuse_budget(*neediest, most, budget_of(*neediest, of_run).value_or(0));
}

}  // namespace selvage
