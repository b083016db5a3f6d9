// The shares that a scatter needs, and the points of the tasks that add them up.
#include <fmt/format.h>

#include <algorithm>

#include "taskgraph/model/declarations.hpp"

namespace selvage {
namespace {

class ScatterPlanner {
 public:
  ScatterPlanner(std::string task, const detail::Access& target, AtWalls walls, const Level& level)
      : task_(std::move(task)),
        field_(target.variable),
        walls_(walls),
        grid_(level.grid()),
        is_box_(level.cells().volume() == grid_.cells.volume()),
        stagger_(stagger(field_.centring)),
        reach_(target.halo) {
    if (largest(-reach_.below, largest(-reach_.above, {})) != Int3{})
      refuse("with a negative reach", "Use 0 or more");
    reach_.below = largest(reach_.below - stagger_, {});  // Such points are half a cell away.
  }

  detail::ScatterPlan plan(const std::string& name) const {
    const detail::Mirrors mirrors = find_mirrors();
    const detail::ShareLayout layout = lay_out(mirrors.rules);
    detail::Variable shares{name, detail::Variable::Kind::field, field_.scalar, layout.members};
    shares.members = ArrayMembers(layout.members);
    shares.walls = walls::constant(0).fixed();
    shares.is_qualified = true;
    const bool has_rest = std::any_of(all_faces.begin(), all_faces.end(),
                                      [&](Face face) { return walls_[face] == AtWall::stay; });
    return {std::move(shares),
            layout,
            mirrors,
            mirroring_cells(mirrors.rules),
            has_rest ? region::all() : region::domain(),
            {layout.offsets.hi - Int3::filled(1), stagger_ - layout.offsets.lo, true}};
  }

 private:
  [[noreturn]] void refuse(std::string_view cause, std::string_view remedy) const {
    throw DeclarationError(
        fmt::format("task '{}' scatters to '{}' {}. {}.", task_, field_.name, cause, remedy));
  }

  /// How many points a cell at a wall reaches beyond it.
  int overhang(Face face) const {
    const int axis = axis_of(face);
    if (grid_.is_flat(axis)) return 0;
    return is_high(face) ? std::max(reach_.above[axis] - stagger_[axis], 0) : reach_.below[axis];
  }

  detail::Mirrors find_mirrors() const {
    const bool is_vector = !field_.members && field_.components > 1;
    AtWalls rules(AtWall::stay);
    for (const Face face : all_faces) {
      if (walls_[face] == AtWall::symmetry && is_vector && field_.components > 3) {
        refuse(fmt::format("by symmetry, but its {} components are no vector", field_.components),
               "Scatter to a Vec of 2 or 3, or use another rule at the walls");
      }
      if (walls_[face] == AtWall::stay || overhang(face) == 0) continue;
      if (!is_box_) {
        refuse("beyond the walls of a domain that is not a box, where there is no one mirror image",
               "Use AtWall::stay, or reach only a cell's own nodes or faces");
      }
      if (grid_.periodic[axis_of(face)] == 0) rules = rules.with(face, walls_[face]);
    }
    return {grid_.cells.grown({}, stagger_), stagger_, rules, is_vector};
  }

  detail::ShareLayout lay_out(const AtWalls& rules) const {
    detail::ShareLayout layout{reach_, {{}, Int3::filled(1)}, {}, field_.components, 0};
    std::int64_t members = field_.components;
    for (int axis = 0; axis < 3; ++axis) {
      if (grid_.is_flat(axis)) continue;  // All its points are one.
      std::int64_t below = reach_.below[axis];
      std::int64_t above = reach_.above[axis];
      // A mirror image is no farther from the cell than its point, but may be on the other side.
      if (rules[face_of(axis, false)] != AtWall::stay)
        above = std::max(above, below + stagger_[axis]);
      if (rules[face_of(axis, true)] != AtWall::stay)
        below = std::max(below, above - stagger_[axis]);
      if (below + above > 0) layout.strides[axis] = static_cast<int>(members);
      members *= below + above + 1;
      if (members > ArrayMembers::most) {
        refuse(fmt::format("over {} values around each cell", ArrayMembers::most),
               "Shorten the reach, or scatter to several fields");
      }
      layout.offsets =
          layout.offsets.sliced(axis, static_cast<int>(-below), static_cast<int>(above + 1));
    }
    layout.members = static_cast<int>(members);
    return layout;
  }

  Region mirroring_cells(const AtWalls& rules) const {
    std::vector<Box> layers;
    const Box& cells = grid_.cells;
    for (const Face face : all_faces) {
      if (rules[face] == AtWall::stay) continue;
      const int axis = axis_of(face);
      const int first = is_high(face) ? cells.hi[axis] - overhang(face) : cells.lo[axis];
      layers.push_back(cells.sliced(axis, first, first + overhang(face)) & cells);
    }
    return region::within(std::move(layers));
  }

  std::string task_;
  const detail::Variable& field_;
  AtWalls walls_;
  const Grid& grid_;
  bool is_box_;
  Int3 stagger_;
  Halo reach_;
};

}  // namespace

detail::ScatterPlan Tasks::plan_scatter(const std::string& task, detail::Access target,
                                        AtWalls walls) {
  declarations_->require_input_level(level_, "a scatter");
  target.variable = in_scope(target.variable);
  std::map<std::string, Halo>& margins = declarations_->share_margins_;
  const std::string name =
      fmt::format("{}{}:{}", detail::shares_prefix, margins.size(), target.variable.name);
  const Level& level = declarations_->levels_[level_];
  detail::ScatterPlan plan = ScatterPlanner(prefix_ + task, target, walls, level).plan(name);
  Halo& margin = margins[name] = plan.gathered;
  for (int axis = 0; axis < 3; ++axis) {
    const int extra = plan.gathering.part == detail::Part::all ? level.grid().extra_cells[axis] : 0;
    margin.below[axis] = level.grid().is_flat(axis) ? 0 : margin.below[axis] + extra;
    margin.above[axis] = level.grid().is_flat(axis) ? 0 : margin.above[axis] + extra;
  }
  return plan;
}

void detail::check_scatter(const AccessChecker& shares, const ShareLayout& layout, Int3 index,
                           int component) {
  const Int3 cell = shares.points.lo;
  const Halo& reach = layout.reach;
  int axes_outside = 0;
  for (int axis = 0; axis < 3; ++axis) axes_outside += index[axis] != cell[axis] ? 1 : 0;
  const bool is_in_reach = shares.points.grown(reach.below, reach.above).contains(index) &&
                           (axes_outside < 2 || reach.corners);
  if (is_in_reach && component >= 0 && component < layout.components) return;
  const std::string field = shares.variable->name.substr(shares.variable->name.find(':') + 1);
  if (is_in_reach) {
    throw std::out_of_range(fmt::format(
        "at {} it adds to member {} of '{}', which has {}, counted from 0. Correct the index.",
        to_string(cell), component, field, layout.components));
  }
  throw std::out_of_range(
      fmt::format("at {} it adds to '{}' at {}, beyond its declared reach. Widen the reach, or "
                  "correct the index.",
                  to_string(cell), field, to_string(index)));
}

}  // namespace selvage
