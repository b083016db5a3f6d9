#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/grid/auto_patch.hpp"
#include "core/grid/level.hpp"
#include "core/input/refusal.hpp"
#include "core/util/text.hpp"

namespace selvage {
namespace {

constexpr int most_cells_per_axis = 1'000'000'000;
constexpr double most_cells = 0x1p56;  // Leaves room to count bytes in 64 bits.
constexpr int most_extra_cells = 64;
constexpr std::string_view axis_names = "xyz";

/// Reads three whole numbers, each within `least` and `most`.
Int3 read_counts(const Input& input, std::string_view name, int least, Int3 most) {
  const Input element = input.child(name);
  const auto counts = element.value<Int3>();
  for (int axis = 0; axis < 3; ++axis) {
    if (counts[axis] >= least && counts[axis] <= most[axis]) continue;
    refuse_value(element, fmt::format("<{}> is {} along {}", name, counts[axis], axis_names[axis]),
                 fmt::format("Use a number from {} to {}", least, most[axis]));
  }
  return counts;
}

Int3 read_resolution(const Input& box) {
  return read_counts(box, "resolution", 1, Int3::filled(most_cells_per_axis));
}

/// Reads each value on its own, so that its faults are found even if the boxes do not fit together.
void check_values(const Input& level, const std::vector<Input>& boxes) {
  bool has_spacing = level.find<Vec3>("spacing").has_value();
  if (level.find_child("periodic")) read_counts(level, "periodic", 0, {1, 1, 1});
  for (const Input& box : boxes) {
    box.find_child("@label");  // A name for the reader of the file.
    box.get<Vec3>("lower");
    box.get<Vec3>("upper");
    box.find<double>("autoPatch");
    if (box.find<Int3>("resolution")) {
      read_resolution(box);
      has_spacing = true;
    }
    box.find<Int3>("patches");
    if (box.find_child("extraCells"))
      read_counts(box, "extraCells", 0, Int3::filled(most_extra_cells));
  }
  if (!has_spacing) boxes.front().child("resolution");
}

/// `cells` may be more than any integer holds.
[[noreturn]] void refuse_extent(const Input& input, Vec3 cells) {
  input.fail(
      fmt::format("the level spans {:.10g} x {:.10g} x {:.10g} cells, and each field would need {}",
                  cells[0], cells[1], cells[2],
                  format_bytes(sizeof(double) * cells[0] * cells[1] * cells[2])),
      fmt::format("Use a coarser grid, of at most {} cells along an axis", most_cells_per_axis));
}

Vec3 read_size(const Input& box) {
  const Vec3 size = box.get<Vec3>("upper") - box.get<Vec3>("lower");
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] > 0 && std::isfinite(size[axis])) continue;
    box.child("upper").fail(fmt::format("<upper> is not above <lower> along {}", axis_names[axis]),
                            "Give the box a positive size");
  }
  return size;
}

Vec3 read_spacing(const Input& level, const std::vector<Input>& boxes) {
  const auto resolved = std::find_if(boxes.begin(), boxes.end(), [](const Input& box) {
    return box.find_child("resolution").has_value();
  });
  const std::optional<Input> given = level.find_child("spacing");
  if (given && resolved != boxes.end()) {
    given->fail("the level has both <spacing> and <resolution>", "Remove one of them");
  }
  if (given) {
    const auto spacing = given->value<Vec3>();
    if (std::min({spacing[0], spacing[1], spacing[2]}) <= 0) {
      given->fail("<spacing> is not positive", "Give the size of a cell along each axis");
    }
    return spacing;
  }
  const Input& box = resolved == boxes.end() ? boxes.front() : *resolved;
  Vec3 spacing = read_size(box);
  const Int3 resolution = read_resolution(box);
  for (int axis = 0; axis < 3; ++axis) spacing[axis] /= resolution[axis];
  return spacing;
}

Int3 read_corner(const Input& corner, const Grid& grid) {
  const auto position = corner.value<Vec3>();
  Vec3 span = position - grid.origin;
  for (int axis = 0; axis < 3; ++axis) span[axis] /= grid.spacing[axis];
  Int3 index{};
  for (int axis = 0; axis < 3; ++axis) {
    const double cells = span[axis];
    if (!(std::abs(cells) <= most_cells_per_axis + 0.5)) refuse_extent(corner, span);
    index[axis] = static_cast<int>(std::lround(cells));
    const double rounding = 1e-14 * (std::abs(position[axis]) + std::abs(grid.origin[axis]));
    if (std::abs(cells - index[axis]) > 1e-9 + rounding / grid.spacing[axis]) {
      corner.fail(fmt::format("this corner is {:.12g} cells from the level's lowest along {}",
                              cells, axis_names[axis]),
                  "Move it onto a cell edge, or change the spacing");
    }
  }
  return index;
}

Int3 read_auto_patch(const Input& element, Int3 cells, int ranks) {
  const double total = element.value<double>() * ranks;
  if (total < ranks || total > std::numeric_limits<int>::max()) {
    element.fail("<autoPatch> is out of range", "Give the patches per rank, 1 or more");
  }
  const std::optional<Int3> layout = best_patch_counts(static_cast<int>(total), cells);
  if (!layout) {
    element.fail(fmt::format("{} cells cannot be cut into {} patches", to_string(cells),
                             static_cast<int>(total)),
                 "Change <autoPatch>, or give <patches> instead");
  }
  return *layout;
}

Int3 read_patches(const Input& element, Int3 cells) {
  const auto counts = element.value<Int3>();
  for (int axis = 0; axis < 3; ++axis) {
    if (counts[axis] >= 1 && counts[axis] <= cells[axis]) continue;
    element.fail(fmt::format("<patches> is {} along {}", counts[axis], axis_names[axis]),
                 fmt::format("Use a number from 1 to {}", cells[axis]));
  }
  return counts;
}

GridBox read_box(const Input& input, const Grid& grid, int ranks) {
  GridBox box{{read_corner(input.child("lower"), grid), read_corner(input.child("upper"), grid)}};
  const Int3 cells = box.cells.extent();
  if (box.cells.empty()) input.fail("the box is thinner than a cell", "Use a finer spacing");
  if (input.find_child("resolution") && read_resolution(input) != cells) {
    input.child("resolution")
        .fail("the cells of this box differ in size from those of the first",
              fmt::format("Use the resolution {}", to_string(cells)));
  }
  const std::optional<Input> automatic = input.find_child("autoPatch");
  if (input.find_child("patches")) {
    if (automatic) automatic->fail("the box has both <patches> and <autoPatch>", "Remove one");
    box.patch_counts = read_patches(input.child("patches"), cells);
  } else if (automatic) {
    box.patch_counts = read_auto_patch(*automatic, cells, ranks);
  }
  return box;
}

Int3 read_extra_cells(const Input& box, Int3 periodic) {
  const Int3 extra = box.get("extraCells", Int3{});
  for (int axis = 0; axis < 3; ++axis) {
    if (extra[axis] == 0 || periodic[axis] == 0) continue;
    box.child("extraCells")
        .fail(fmt::format("the level is periodic along {} and has extra cells there",
                          axis_names[axis]),
              "Set one of the two to 0");
  }
  return extra;
}

Level read_any_level(const Input& level, const Grid* coarser, int ranks) {
  std::vector<Input> inputs = level.children("Box");
  if (inputs.empty()) inputs.push_back(level.child("Box"));
  check_values(level, inputs);

  Grid grid{.origin = inputs.front().get<Vec3>("lower"),
            .spacing = read_spacing(level, inputs),
            .cells = {}};
  grid.periodic = level.get("periodic", Int3{});
  if (coarser != nullptr) {
    if (largest(grid.periodic, coarser->periodic) != coarser->periodic) {
      level.child("periodic")
          .fail("this level is periodic where level 0 is not", "Make them agree");
    }
    grid.periodic = coarser->periodic;
  }
  for (const Input& input : inputs) {
    read_size(input);
    const auto lower = input.get<Vec3>("lower");
    for (int axis = 0; axis < 3; ++axis)
      grid.origin[axis] = std::min(grid.origin[axis], lower[axis]);
    grid.extra_cells = largest(grid.extra_cells, read_extra_cells(input, grid.periodic));
  }

  if (coarser != nullptr) grid.origin = coarser->origin;
  std::vector<GridBox> boxes;
  for (const Input& input : inputs) {
    const GridBox box = read_box(input, grid, ranks);
    grid.cells = bounds(grid.cells, box.cells);
    Vec3 span{};
    for (int axis = 0; axis < 3; ++axis)
      span[axis] = grid.cells.extent()[axis] + 2 * grid.extra_cells[axis];
    if (span[0] * span[1] * span[2] > most_cells) refuse_extent(input, span);
    for (std::size_t other = 0; other < boxes.size(); ++other) {
      if (!box.cells.overlaps(boxes[other].cells)) continue;
      input.fail(fmt::format("this box overlaps box {} of the level", other + 1),
                 "Boxes may touch, but must not share cells");
    }
    boxes.push_back(box);
  }
  return {grid, std::move(boxes)};
}

}  // namespace

Level read_level(const Input& grid, int ranks) {
  const std::vector<Input> levels = grid.children("Level");
  return read_any_level(levels.empty() ? grid.child("Level") : levels.front(), nullptr, ranks);
}

Level read_finer_level(const Input& level, const Grid& coarser, int ranks) {
  return read_any_level(level, &coarser, ranks);
}

}  // namespace selvage
