#include "core/settings/read_refinement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/grid/hierarchy.hpp"
#include "core/input/refusal.hpp"
#include "core/util/text.hpp"

namespace selvage {
namespace {

using FinerLevel = RefinementRules::FinerLevel;

constexpr int most_ratio = 64;
constexpr int most_substeps = 1024;  // Each has its own tasks in the plan.
constexpr int most_width = 1024;
constexpr int least_patch_size = 4;
constexpr int most_patches = 1 << 22;  // Of a static level, which each rank reads whole.
constexpr double most_cells_across = 1e9;

Grid refined_grid(const Input& blamed, Grid grid, Int3 ratio) {
  for (int axis = 0; axis < 3; ++axis) {
    if (1.0 * grid.cells.extent()[axis] * ratio[axis] > most_cells_across) {
      blamed.fail("the finest level would be over 1000000000 cells across", "Use fewer levels");
    }
    grid.spacing[axis] /= ratio[axis];
  }
  grid.cells = LevelMap{.finer_by = ratio}(grid.cells);
  const Int3 extent = grid.cells.extent();
  if (1.0 * extent[0] * extent[1] * extent[2] > 0x1p60) {
    blamed.fail("the finest level would have room for over 2^60 cells", "Use fewer levels");
  }
  return grid;
}

Int3 ratio_between(const Input& input, const Grid& coarse, const Grid& fine) {
  Int3 ratio{};
  for (int axis = 0; axis < 3; ++axis) {
    const double exact = coarse.spacing[axis] / fine.spacing[axis];
    if (exact > 0.5 && exact < most_ratio + 0.5) ratio[axis] = static_cast<int>(std::lround(exact));
    if (ratio[axis] > 0 && std::abs(exact - ratio[axis]) < 1e-9) continue;
    input.fail(fmt::format("this level is {:.10g} times finer than the one before along {}", exact,
                           "xyz"[axis]),
               fmt::format("Make that a whole number from 1 to {}", most_ratio));
  }
  return ratio;
}

FinerLevel read_static_level(const Input& input, const Grid& coarser, int ranks) {
  const Level written = read_finer_level(input, coarser, ranks);
  const Int3 ratio = ratio_between(input, coarser, written.grid());
  FinerLevel level{ratio, refined_grid(input, coarser, ratio), written.boxes()};
  level.grid.extra_cells = written.grid().extra_cells;
  const auto is_aligned = [&](const Box& cells) {
    return LevelMap{.finer_by = ratio}(LevelMap{.coarser_by = ratio}(cells)) == cells;
  };
  for (int n = 0; n < std::ssize(level.boxes); ++n) {
    const GridBox& box = level.boxes[n];
    const Input element = input.children("Box")[n];
    if (!level.grid.cells.contains(box.cells)) {
      element.fail("this box reaches beyond the domain", "Keep it within level 0");
    }
    if (written.patch_count() > most_patches) {
      element.fail(fmt::format("this level has over {} patches", most_patches),
                   "Use fewer <patches>");
    }
    for (int axis = 0; axis < 3; ++axis) {
      for (int patch = 0; patch < box.patch_counts[axis]; ++patch) {
        if (is_aligned(box.cells_of(box.patches().sliced(axis, patch, patch + 1)))) continue;
        element.fail("a patch of this box ends within a cell of the level before",
                     "Move its corners, or change <patches>");
      }
    }
  }
  return level;
}

/// Such as [[2,2,1],[2,2,2]], one for each finer level. The last one repeats.
std::vector<Int3> read_vectors(const Input& list, int count, int most) {
  auto text = list.value<std::string>();
  std::erase_if(text, [](char letter) { return letter == '[' || letter == ']'; });
  std::vector<Int3> vectors;
  int filled = 0;
  for (const std::string_view item : split_list(text).value_or(std::vector<std::string_view>{})) {
    const std::int64_t number = parse_integer(item).value_or(0);
    if (number < 1 || number > most) {
      refuse_value(list,
                   fmt::format("'{}' is not a whole number from 1 to {}", abridged(item), most),
                   "Write, for example, [[4,4,4]]");
    }
    if (filled % 3 == 0) vectors.emplace_back();
    vectors.back()[filled++ % 3] = static_cast<int>(number);
  }
  if (filled == 0 || filled % 3 != 0) {
    refuse_value(list, fmt::format("this list has {} numbers", filled),
                 "Give three for each level, as in [[4,4,4],[8,8,8]]");
  }
  vectors.resize(count, vectors.back());
  return vectors;
}

Int3 read_width(const Input& block, std::string_view name) {
  const auto width = block.get<Int3>(name);
  if (!Box{{}, Int3::filled(most_width + 1)}.contains(width)) {
    refuse_value(block.child(name), fmt::format("<{}> is {}", name, to_string(width)),
                 fmt::format("Use numbers from 0 to {}", most_width));
  }
  return width;
}

void check_patch_size(const Input& input, const FinerLevel& level, int number) {
  for (int axis = 0; axis < 3; ++axis) {
    const int size = level.patch_size[axis];
    const int cells = level.grid.cells.extent()[axis];
    if (size % level.ratio[axis] == 0 && cells % size == 0 &&
        size >= std::min(least_patch_size, cells)) {
      continue;
    }
    input.fail(
        fmt::format("the patches of level {} are {} cells along {}", number, size, "xyz"[axis]),
        fmt::format("Use {} or more: a multiple of the ratio {} that divides its {} cells",
                    std::min(least_patch_size, cells), level.ratio[axis], cells));
  }
}

RefinementRules::Regridder read_regridding(const Input& block) {
  const auto dilation = [&](std::string_view name) {
    return block.find<Int3>(name) ? std::optional(read_width(block, name)) : std::nullopt;
  };
  const RefinementRules::Regridder rules{
      read_width(block, "min_boundary_cells"), dilation("cell_stability_dilation"),
      dilation("cell_regrid_dilation"),
      block.non_negative<std::int64_t>("min_timestep_interval", 1),
      block.non_negative<std::int64_t>("max_timestep_interval", 50)};
  if (rules.least_interval > rules.most_interval) {
    block.notice("<min_timestep_interval> is above <max_timestep_interval>, and wins");
  }
  if (block.get("dynamic_dilation", false)) {
    block.ignore("dynamic_dilation", "the dilation does not change during a run");
  }
  block.ignore("patches_per_level_per_proc", "patches cost nothing extra");
  return rules;
}

/// This and the next return whether the regridder decides what levels there are.
bool read_tiled(const Input& block, const Grid& base, RefinementRules& rules) {
  constexpr int most_levels = 20;
  block.choice("@type", {"Tiled"}, "Tiled");
  const int levels = block.get<int>("max_levels");
  if (levels < 1 || levels > most_levels) {
    refuse_value(block.child("max_levels"), fmt::format("<max_levels> is {}", levels),
                 fmt::format("Use 1 to {}. It counts level 0", most_levels));
  }
  const auto ratios = read_vectors(block.child("cell_refinement_ratio"), levels - 1, most_ratio);
  const auto sizes = read_vectors(block.child("min_patch_size"), levels - 1, most_width);
  const RefinementRules::Regridder regridding = read_regridding(block);
  if (!block.get("adaptive", true)) {
    block.notice("the regridder is not adaptive, so the levels stay as <Grid> has them");
    return false;
  }
  if (levels == 1) return true;
  rules.regridder = regridding;
  for (int n = 0; n < levels - 1; ++n) {
    const Grid& coarser = n == 0 ? base : rules.finer.back().grid;
    rules.finer.push_back({ratios[n], refined_grid(block, coarser, ratios[n]), {}, sizes[n]});
    check_patch_size(block.child("min_patch_size"), rules.finer.back(), n + 1);
  }
  return true;
}

bool read_amr(const Input& block, const Grid& base, bool has_written_levels,
              RefinementRules& rules) {
  rules.lock_step = block.get("useLockStep", false);
  block.ignore("doMultiTaskgraphing", "all levels are in one graph");
  for (const char* name : {"MPM", "FineCoarseInterfaces"})
    refuse_unsupported(block, name, "refinement of Uintah's particle components");
  const char* evident =
      has_written_levels && !block.find_child("Regridder") ? "StaticGridML" : "Dynamic";
  if (block.choice("@type", {"StaticGridML", "Dynamic"}, evident) == "Dynamic") {
    return read_tiled(block.child("Regridder"), base, rules);
  }
  block.ignore("Regridder", "StaticGridML keeps the levels as <Grid> has them");
  return false;
}

void check_substeps(const Input& blamed, const RefinementRules& rules) {
  double substeps = 1;
  for (const FinerLevel& level : rules.finer) substeps *= steps_for(level.ratio);
  if (rules.lock_step || substeps <= most_substeps) return;
  blamed.fail(fmt::format("the finest level would take {} steps in each step of level 0", substeps),
              fmt::format("Keep that within {}, or use <useLockStep>", most_substeps));
}

/// Whether each finer level has just the cells of level 0, refined.
bool all_match(const Level& base, const RefinementRules& rules) {
  BoxSet domain = base.cells();
  for (const FinerLevel& level : rules.finer) {
    domain = LevelMap{.finer_by = level.ratio}(domain);
    BoxSet given;
    for (const GridBox& box : level.boxes) given |= box.cells;
    if (!(domain - given).empty() || !(given - domain).empty()) return false;
  }
  return true;
}

bool may_end_inside(const FinerLevel& level) {
  std::int64_t cells = Box{{}, level.patch_size}.volume();
  for (const GridBox& box : level.boxes) cells += box.cells.volume();
  return cells < level.grid.cells.volume();
}

}  // namespace

RefinementRules read_refinement_rules(const Input& root, const Level& base, int ranks) {
  RefinementRules rules;
  const Input grid = root.child("Grid");
  const std::optional<Input> block = root.find_child("AMR");
  const bool is_asked_for = grid.get("@doAMR", false) || block;
  const std::vector<Input> written = grid.children("Level");
  const bool is_adaptive = block && read_amr(*block, base.grid(), written.size() > 1, rules);
  for (std::size_t n = 1; n < written.size(); ++n) {
    if (!is_asked_for) {
      written[n].fail("there are several levels, but no <AMR> block",
                      R"(Add <AMR type="StaticGridML"/>)");
    }
    if (is_adaptive) {
      written[n].ignore_unless_read("the regridder makes the finer levels");
    } else {
      const Grid coarser = n == 1 ? base.grid() : rules.finer.back().grid;
      rules.finer.push_back(read_static_level(written[n], coarser, ranks));
    }
  }
  if (rules.finer.empty()) return rules;
  if (base.cells().volume() != base.grid().cells.volume() && !all_match(base, rules)) {
    grid.fail("refining only a part of a domain that is not a box is not supported",
              "Fill the gaps of level 0, or give static levels that each have its shape");
  }
  check_substeps(block.value_or(grid), rules);
  return rules;
}

bool may_have_edges(const RefinementRules& rules) {
  return std::ranges::any_of(rules.finer, may_end_inside);
}

void require_lock_step(const Input& root, RefinementRules& rules) {
  const std::optional<Input> block = root.find_child("AMR");
  if (block && !rules.lock_step && block->find_child("useLockStep")) {
    block->child("useLockStep")
        .notice("the levels take one step size all the same, since this method needs that");
  }
  rules.lock_step = true;
  rules.needs_lock_step = true;
}

}  // namespace selvage
