#include "core/grid/points.hpp"

#include <algorithm>
#include <functional>

#include "core/grid/box_tree.hpp"

namespace selvage {
namespace {

/// Parts that hold no two images of one point. The part in the level's own period is first.
std::vector<Box> split_by_period(const Level& level, const Box& box) {
  Box period = level.grid().cells;
  for (int axis = 0; axis < 3; ++axis) {
    if (level.grid().periodic[axis] == 0) period = period.sliced(axis, box.lo[axis], box.hi[axis]);
  }
  std::vector<Box> parts{box & period};
  for (const Int3 shift : level.periodic_shifts(period, box)) {
    if (shift != Int3{}) parts.push_back(box & period.shifted(shift));
  }
  std::erase_if(parts, std::mem_fn(&Box::empty));
  return parts;
}

}  // namespace

std::vector<Int3> corners_of_a_cell(Centring centring) {
  std::vector<Int3> corners;
  for_each_index({{}, stagger(centring) + Int3::filled(1)}, [&](Int3 c) { corners.push_back(c); });
  std::stable_sort(corners.begin(), corners.end(),
                   [](Int3 a, Int3 b) { return dot(a, a) < dot(b, b); });
  return corners;
}

Points::Points(const Level& level, Centring centring, Int3 extra)
    : level_(&level), centring_(centring), extra_(extra), owned_(level.boxes().size()) {
  claim({});
  domain_ = all_;
  find_sides();
  for (int axis = 0; axis < 3; ++axis) {
    if (side(face_of(axis, false)).empty()) extra_[axis] = 0;  // periodic, with no notch
  }
  if (extra_ != Int3{}) claim(extra_);
}

void Points::claim(Int3 layers) {
  std::vector<Box> reaches;
  for (const GridBox& box : level_->boxes()) {
    reaches.push_back(box.cells.grown(layers, layers + stagger(centring_)));
  }
  const BoxTree tree(reaches, 0);
  const Box around = level_->grid().cells.grown(layers, layers + stagger(centring_));
  const auto unclaimed_of = [&](const Box& part) {
    BoxSet unclaimed = part;
    for (const Int3 shift : level_->periodic_shifts(around, part)) {
      std::vector<int> near;
      tree.search(part.shifted(-shift), near);
      std::ranges::sort(near);
      for (const int other : near) unclaimed -= owned_[other].shifted(shift);
    }
    return unclaimed;
  };
  for (const Int3 corner : corners_of_a_cell(centring_)) {
    for (std::size_t box = 0; box < owned_.size(); ++box) {
      const Box wanted = level_->boxes()[box].cells.grown(layers).shifted(corner);
      for (const Box& part : split_by_period(*level_, wanted)) {
        (owned_[box] |= unclaimed_of(part)).coalesce();
      }
    }
  }
  std::vector<Box> all;
  for (const BoxSet& owned : owned_) all.insert(all.end(), owned.begin(), owned.end());
  all_ = BoxSet::of_disjoint(std::move(all)).coalesce();
}

// This is Uintah's rule for a patch, applied to each cell: a cell speaks for its low corner, and
// for a high one only along axes on which no cell follows it.
void Points::find_sides() {
  const BoxSet& cells = level_->cells();
  const BoxSet nearby = level_->images(cells, cells.bounds().grown(Int3::filled(1)));
  const auto exposed = [&](Face face) { return cells - nearby.shifted(-outward(face)); };
  for (const Face face : all_faces) {
    const int own_corner = is_high(face) ? stagger(centring_)[axis_of(face)] : 0;
    BoxSet side;
    for (const Int3 corner : corners_of_a_cell(centring_)) {
      if (corner[axis_of(face)] != own_corner) continue;
      BoxSet speakers = exposed(face);
      for (int axis = 0; axis < 3; ++axis) {
        if (corner[axis] == 1) speakers = speakers & exposed(face_of(axis, true));
      }
      side |= speakers.shifted(corner);
    }
    sides_[index_of(face)] = (level_->images(side, domain_.bounds()) & domain_).coalesce();
  }
}

BoxSet Points::owned_by(int grid_box, const Box& cells) const {
  return owned_[grid_box] & level_->boxes()[grid_box].territory(cells);
}

BoxSet Points::boundary() const {
  BoxSet points;
  for (auto face = all_faces.rbegin(); face != all_faces.rend(); ++face) {  // z first: long rows
    if (stagger(centring_)[axis_of(*face)] == 1) points |= side(*face);
  }
  return points;
}

BoxSet Points::beyond(Face face) const {
  const int axis = axis_of(face);
  if (extra_[axis] == 0) return {};
  Int3 below = extra_;
  Int3 above = extra_;
  below[axis] = is_high(face) ? -1 : extra_[axis];
  above[axis] = is_high(face) ? extra_[axis] : -1;
  return side(face).grown(below, above) & (all_ - domain_);
}

}  // namespace selvage
