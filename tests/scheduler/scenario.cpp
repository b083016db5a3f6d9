#include "tests/scheduler/scenario.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

#include "core/grid/hierarchy.hpp"

namespace selvage::test {
namespace {

std::vector<GridBox> random_boxes(Int3 cells, Dice& dice) {
  std::vector<GridBox> boxes{{{{}, cells}}};
  for (int cuts = dice.between(0, 2); cuts > 0; --cuts) {
    const Box whole = boxes.back().cells;
    const int axis = dice.between(0, 2);
    if (whole.extent()[axis] == 1) continue;
    const int middle = dice.between(whole.lo[axis] + 1, whole.hi[axis] - 1);
    boxes.back().cells = whole.sliced(axis, whole.lo[axis], middle);
    boxes.push_back({whole.sliced(axis, middle, whole.hi[axis])});
  }
  for (GridBox& box : boxes) {
    const Int3 extent = box.cells.extent();
    box.patch_counts = dice.between(
        {1, 1, 1}, {std::min(extent[0], 3), std::min(extent[1], 3), std::min(extent[2], 2)});
  }
  return boxes;
}

Walls random_walls(Dice& dice) {
  Walls result = walls::symmetry();
  for (const Face face : all_faces) {
    const double value = dice.between(-9, 9);
    result = result.with(face, dice.pick<Walls>({walls::dirichlet(value), walls::neumann(value),
                                                 walls::symmetry(), walls::constant(value)}));
  }
  return result;
}

Halo random_halo(Dice& dice) {
  const int widest = dice.pick<int>({0, 1, 1, 1, 2, 3});
  const auto widths = [&] { return dice.between(Int3{}, Int3::filled(widest)); };
  return dice.pick<Halo>({halo::faces(widest), halo::all(std::min(widest, 2)),
                          Halo{widths(), widths(), dice.one_in(2)}});
}

}  // namespace

Scenario::Scenario(unsigned seed) {
  Dice dice(seed);
  cells = dice.between({1, 1, 1}, {10, 7, 6});
  periodic = dice.between({0, 0, 0}, {1, 1, 1});
  boxes = random_boxes(cells, dice);
  // Leaving out a box makes an L, if the others still span the grid.
  const bool notched =
      boxes.size() == 3 && bounds(boxes[0].cells, boxes[2].cells) == Box{{}, cells};
  const bool has_notch = notched && dice.one_in(2);
  if (has_notch) boxes.erase(boxes.begin() + 1);

  const int count = dice.between(2, 5);
  for (int field = 0; field < count; ++field) {
    fields.push_back({static_cast<Centring>(std::max(dice.between(-2, 7), 0)),
                      has_notch ? walls::constant(field + 1) : random_walls(dice),
                      field == 0 || !dice.one_in(4)});
    if (field == 0 || dice.one_in(2)) saved.push_back(field);
  }
  totalled = count - 1;
  add_operations(dice, has_notch);
}

void Scenario::add_operations(Dice& dice, bool has_notch) {
  const int count = static_cast<int>(fields.size());
  std::vector<int> available;
  for (int field = 0; field < count; ++field) {
    if (!fields[field].recomputed) available.push_back(field);
  }
  const auto random_read = [&](int target) {
    const int field = dice.between(0, count - 1);
    if (dice.one_in(8)) return Read{field, false, random_halo(dice), true};
    const bool is_new =
        field != target && std::count(available.begin(), available.end(), field) > 0;
    if (is_new) return Read{field, fields[field].recomputed && dice.one_in(4), random_halo(dice)};
    return Read{fields[field].recomputed && dice.one_in(2) ? field : 0, true, random_halo(dice)};
  };
  const auto add = [&](int target, bool modifies) {
    const Box all{{}, cells + Int3::filled(1)};
    operations.push_back({target, modifies, dice.one_in(4), dice.one_in(4),
                          has_notch || dice.one_in(2) ? all : dice.box_in(all),
                          std::array{random_read(target), random_read(target)}});
  };
  for (int field = 0; field < count; ++field) {
    if (fields[field].recomputed) {
      add(field, false);
      available.push_back(field);
    }
    while (dice.one_in(3)) add(dice.pick(available), true);
  }
}

void Scenario::simplify() {
  totals_each_step = false;
  cells += Int3{2, 9, 14};
  boxes = {{{{}, cells}, {2, 2, 3}}};
  periodic[2] = 0;
  for (int axis = 0; axis < 2; ++axis) boxes[0].patch_counts[axis] -= periodic[axis];
  for (Operation& operation : operations) {
    operation.general = operation.on_host = false;
    operation.window.hi += Int3{0, 6, 12};
  }
}

void Scenario::prepare_for_levels(Dice& dice) {
  cells = dice.between({1, 1, 1}, {5, 3, 2}) * 2;
  if (dice.one_in(3)) cells[2] = 1;
  boxes = {{{{}, cells}, {2, 2, 1}}};
  for (FieldSpec& field : fields) {
    field.walls = random_walls(dice);
    for (const Face face : all_faces) {  // On finer cells, a slope would leave the whole numbers.
      if (field.walls[face].kind == Walls::Kind::neumann)
        field.walls = field.walls.with(face, walls::neumann(0));
    }
  }
  for (Operation& operation : operations) operation.window.hi += cells * 2;
  first_repeated = dice.between(0, static_cast<int>(operations.size()) - 1);
  end_of_repeated = dice.between(first_repeated, static_cast<int>(operations.size()));
  for (Operation& operation : operations) {
    for (Read& read : operation.reads) {
      if (std::exchange(read.older, false)) read = {0, true, read.halo};
    }
  }
}

Level Scenario::level() const { return level_of(boxes, periodic); }

Stencil::Stencil(Centring from, Centring read, const Halo& halo)
    : offsets{{0, 0, 0}, {1, 1, 1}}, corners(halo.corners) {
  for (int axis = 0; axis < 3; ++axis) {
    const double own = 0.5 * (stagger(from)[axis] - stagger(read)[axis]);  // how far offset 0 is
    while (own + offsets.lo[axis] - 1 >= -halo.below[axis]) --offsets.lo[axis];
    while (own + offsets.hi[axis] <= halo.above[axis]) ++offsets.hi[axis];
  }
}

template <class Visit>
void Reference::for_each_value(int field, const Visit& visit) const {
  const Centring centring = scenario_.fields[field].centring;
  Box points{{}, cells_};
  for (int axis = 0; axis < 3; ++axis) {
    if (scenario_.periodic[axis] == 0) points.hi[axis] += stagger(centring)[axis];
  }
  for_each_index(points, [&](Int3 index) {
    for (int n = 0; n < components_ && exists(centring, index); ++n) visit(index, n);
  });
}

Reference::Reference(const Scenario& scenario, int components, std::vector<GridBox> boxes,
                     Int3 ratio, const Reference* coarser)
    : scenario_(scenario),
      components_(components),
      boxes_(std::move(boxes)),
      ratio_(ratio),
      coarser_(coarser),
      cells_(coarser == nullptr ? scenario.cells : LevelMap{ratio}(Box{{}, coarser->cells_}).hi),
      now_(scenario.fields.size(), std::vector<double>(place(cells_, components - 1) + 1)) {
  for (int field = 0; field < std::ssize(now_); ++field) {
    for_each_value(
        field, [&](Int3 p, int n) { now_[field][place(p, n)] = first_value(field, p, n, cells_); });
  }
  before_ = now_;
  take_total({this});
}

void Reference::advance(const std::vector<Reference*>& levels) {
  for (Reference* level : levels) level->earlier_ = std::exchange(level->before_, level->now_);
  const Scenario& scenario = levels.front()->scenario_;
  const auto apply_all = [&](int first, int end) {
    for (int n = first; n < end; ++n) {
      for (Reference* level : levels) level->apply(scenario.operations[n]);
    }
  };
  apply_all(0, scenario.end_of_repeated);
  apply_all(scenario.first_repeated, static_cast<int>(scenario.operations.size()));
  if (scenario.totals_each_step) take_total(levels);
}

void Reference::apply(const Scenario::Operation& operation) {
  const auto age_of = [](const Scenario::Read& read) -> Age {
    if (read.older) return &Reference::earlier_;
    return read.old ? &Reference::before_ : &Reference::now_;
  };
  const Centring centring = scenario_.fields[operation.target].centring;
  for_each_value(operation.target, [&](Int3 p, int n) {
    if (operation.modifies && !operation.window.contains(p)) return;
    double& target = now_[operation.target][place(p, n)];
    auto sum = static_cast<std::int64_t>(total_ + (operation.modifies ? target : 0));
    for (const Scenario::Read& each : operation.reads) {
      sum += Stencil(centring, scenario_.fields[each.field].centring, each.halo)
                 .weighted_sum(
                     [&](Int3 offset) { return read(age_of(each), each.field, p + offset, n); });
    }
    target = folded(sum);
  });
}

void Reference::regrid(std::vector<GridBox> boxes) {
  const Reference former = *this;
  boxes_ = std::move(boxes);
  for (int field = 0; field < std::ssize(now_); ++field) {
    for_each_value(field,
                   [&](Int3 p, int n) { now_[field][place(p, n)] = former.value(field, p, n); });
  }
}

void Reference::take_total(const std::vector<Reference*>& levels) {
  double total = 0;
  const int field = levels.front()->scenario_.totalled;
  for (const Reference* level : levels)
    level->for_each_value(field, [&](Int3 p, int n) { total += level->value(field, p, n); });
  for (Reference* level : levels) level->total_ = total;
}

double Reference::read(Age age, int field, Int3 index, int component) const {
  if (const std::optional<double> own = lookup(this->*age, field, index, component)) return *own;
  return coarser_->read(age, field, coarse_index(index, ratio_), component);
}

/// A point exists if it touches a cell.
bool Reference::exists(Centring centring, Int3 index) const {
  bool found = false;
  for_each_index({index - stagger(centring), index + Int3::filled(1)}, [&](Int3 cell) {
    for (int axis = 0; axis < 3; ++axis) {
      if (cell[axis] < 0) cell[axis] += scenario_.periodic[axis] * cells_[axis];
    }
    for (const GridBox& box : boxes_) found = found || box.cells.contains(cell);
  });
  return found;
}

std::size_t Reference::place(Int3 index, int component) const {
  const Int3 size = cells_ + Int3::filled(1);
  return index[0] + size[0] * (index[1] + size[1] * (index[2] + size[2] * component));
}

std::optional<double> Reference::lookup(const Arrays& arrays, int field, Int3 index,
                                        int component) const {
  const auto& [centring, walls, recomputed] = scenario_.fields[field];
  for (int axis = 0; axis < 3; ++axis) {
    const int cells = cells_[axis];
    if (scenario_.periodic[axis] == 1) index[axis] = (index[axis] % cells + cells) % cells;
    const int on_wall = stagger(centring)[axis];
    if (index[axis] >= 0 && index[axis] < cells + on_wall) continue;

    const Walls::Wall& wall = walls[face_of(axis, index[axis] > 0)];
    Int3 mirror = index;
    mirror[axis] = (index[axis] > 0 ? 2 * cells : 0) - index[axis] - 1 + on_wall;
    const std::optional<double> found = lookup(arrays, field, mirror, component);
    if (!found) return found;
    const double image = *found;
    const bool crosses_wall =
        stagger(centring) == unit(axis) || stagger(centring) == Int3::filled(1) - unit(axis);
    const bool normal = components_ == 3 ? component == axis : crosses_wall;
    switch (wall.kind) {
      case Walls::Kind::dirichlet:
        return 2 * wall.value[0] - image;
      case Walls::Kind::neumann:
        return image - wall.value[0] * std::abs(index[axis] - mirror[axis]);
      case Walls::Kind::symmetry:
        return normal ? -image : image;
      case Walls::Kind::constant:
      case Walls::Kind::robin:  // No scenario has one.
        return wall.value[0];
    }
  }
  if (exists(centring, index)) return arrays[field][place(index, component)];
  return coarser_ == nullptr ? std::optional(walls[Face::x_minus].value[0]) : std::nullopt;
}

}  // namespace selvage::test
