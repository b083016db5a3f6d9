#include "start.hpp"

#include <selvage/boxes.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <sstream>

namespace selvage::components::gas {
namespace {

constexpr int usual_samples = 4;

Conserved conserved(const Medium& medium, double gamma) {
  const Vec3 momentum = medium.density * medium.velocity;
  return {medium.density, momentum[0], momentum[1], momentum[2],
          medium.pressure / (gamma - 1) + 0.5 * dot(momentum, medium.velocity)};
}

std::vector<Shape> shapes_of(const std::vector<Object>& objects) {
  std::vector<Shape> shapes;
  shapes.reserve(objects.size());
  for (const Object& object : objects) shapes.push_back(object.shape);
  return shapes;
}

Box cells_around(const Shape& shape, const Grid& grid) {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const auto index_at = [&](Vec3 point, int shift) {
      const double index = std::floor((point[axis] - grid.origin[axis]) / grid.spacing[axis]);
      return static_cast<int>(
          std::clamp<double>(index + shift, grid.cells.lo[axis], grid.cells.hi[axis]));
    };
    box.lo[axis] = index_at(shape.lower(), 0);
    box.hi[axis] = index_at(shape.upper(), 1);
  }
  return box;
}

/// These cells of one level, in those of another.
Box on_level(Box cells, const GridLevel& from, const GridLevel& to) {
  for (int axis = 0; axis < 3; ++axis) {
    for (int* index : {&cells.lo[axis], &cells.hi[axis]}) {
      *index = static_cast<int>(std::int64_t{*index} * to.ratio[axis] / from.ratio[axis]);
    }
  }
  return cells;
}

}  // namespace

void refuse_start(const Input& initial, const std::string& quantity, Vec3 position) {
  std::ostringstream cause;
  cause << "the " << quantity << " would not be positive at the position [" << position[0] << ", "
        << position[1] << ", " << position[2] << "]";
  initial.fail(cause.str(), "Give values above 0");
}

Start::Start(const Settings& settings, std::vector<GridLevel> levels)
    : settings_(&settings), levels_(std::move(levels)), tree_(shapes_of(settings.objects)) {
  find_leaves();
  place_samples(settings.samples.value_or(usual_samples));
  if (!settings.samples) place_samples(samples_for_small_objects());
}

void Start::find_states() const {
  const Settings& settings = *settings_;
  for (std::size_t n = 0; n < settings.objects.size(); ++n) {
    const Object& object = settings.objects[n];
    Medium medium = object.medium;
    if (object.energy) {
      std::vector<double> counts(levels_.size());  // which add up exactly
      visit_samples(n, [&](int level, double count) {
        counts[level] += count;
        return true;
      });
      double volume = 0;
      for (std::size_t level = 0; level < counts.size(); ++level) {
        volume += counts[level] * samples_[level].volume_of_one();
      }
      medium.pressure = (settings.gamma - 1) * *object.energy / volume;
    }
    states_.push_back(conserved(medium, settings.gamma));
  }
}

void Start::find_leaves() {
  const int finest = static_cast<int>(levels_.size()) - 1;
  if (levels_.back().is_regridded) {
    leaves_ = {{finest, levels_.back().grid.cells}};
    return;
  }
  for (int level = 0; level <= finest; ++level) {
    std::vector<Box> boxes = levels_[level].boxes;
    if (level < finest) {
      for (const Box& finer : levels_[level + 1].boxes) {
        boxes = without(boxes, {on_level(finer, levels_[level + 1], levels_[level])});
      }
    }
    for (const Box& box : boxes) leaves_.push_back({level, box});
  }
}

void Start::place_samples(int a_side) {
  samples_.clear();
  for (const GridLevel& level : levels_) {
    samples_.emplace_back(settings_->objects, tree_, level.grid, a_side);
  }
  for (std::size_t n = 0; n < settings_->objects.size(); ++n) {
    if (!visit_samples(n, [](int /*level*/, double /*count*/) { return false; })) continue;
    const Object& object = settings_->objects[n];
    constexpr const char* remedy =
        "Enlarge the object, move it into the domain and from under later ones, refine the grid, "
        "or raise <samples>";
    if (object.energy) {
      object.entry.child("energy").fail("<energy> has nowhere to go: no sample lies in its object",
                                        remedy);
    }
    object.entry.fail("this <geom_object> would vanish: no sample lies in it", remedy);
  }
}

/// Enough for an object of a few cells to get its volume, while that takes little time.
int Start::samples_for_small_objects() const {
  constexpr double few_cells = 8;
  constexpr double wanted_across = 128;
  constexpr double most_on_surfaces = 1 << 18;
  const Grid& grid = levels_.back().grid;
  double narrowest = wanted_across;  // Both count cells.
  double surfaces = 0;
  for (const Object& object : settings_->objects) {
    const Vec3 size = object.shape.upper() - object.shape.lower();
    const Int3 extent = cells_around(object.shape, grid).extent();
    for (int axis = 0; axis < 3; ++axis) {
      surfaces += 2.0 * extent[axis] * extent[(axis + 1) % 3];
      if (grid.cells.extent()[axis] == 1) continue;
      narrowest = std::min(narrowest, size[axis] / grid.spacing[axis]);
    }
  }
  if (narrowest >= few_cells) return usual_samples;
  int count = usual_samples;
  while (count < most_samples && count * narrowest < wanted_across &&
         4 * surfaces * count * count <= most_on_surfaces) {
    count *= 2;
  }
  return count;
}

bool Start::visit_samples(std::size_t object,
                          const std::function<bool(int level, double count)>& visitor) const {
  return std::all_of(leaves_.begin(), leaves_.end(), [&](const Leaf& leaf) {
    const Samples& samples = samples_[leaf.level];
    const Box cells = leaf.cells & cells_around(settings_->objects[object].shape, samples.grid());
    return samples.visit(cells, [&](std::size_t owner, double count) {
      return owner != object || visitor(leaf.level, count);
    });
  });
}

bool Start::holds_surface(int level, const Box& cells) const {
  std::optional<std::size_t> first;
  return !samples_.back().visit(on_level(cells, levels_[level], levels_.back()),
                                [&](std::size_t owner, double /*count*/) {
                                  if (!first) first = owner;
                                  return owner == first;
                                });
}

Conserved Start::ambient_mean_of(const Grid& grid, Int3 cell) const {
  Medium medium = settings_->ambient;
  double amplitude = settings_->wave.amplitude;
  if (amplitude == 0) return conserved(medium, settings_->gamma);
  double phase = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double half_cell =
        std::numbers::pi * settings_->wave.periods[axis] / grid.cells.extent()[axis];
    phase += half_cell * (2.0 * (cell[axis] - grid.cells.lo[axis]) + 1);
    if (half_cell != 0) amplitude *= std::sin(half_cell) / half_cell;
  }
  medium.density += amplitude * std::sin(phase);
  return conserved(medium, settings_->gamma);
}

Conserved Start::mean_of(int level, Int3 cell) const {
  std::call_once(has_states_, [this] { find_states(); });
  const Samples& samples = samples_[level];
  std::map<std::size_t, double> counts;
  samples.visit({cell, cell + Int3::filled(1)}, [&](std::size_t owner, double count) {
    counts[owner] += count;
    return true;
  });
  // By shares, so that a cell within one object gets its state exactly.
  Conserved mean{};
  for (const auto& [owner, count] : counts) {
    mean += (owner < states_.size() ? states_[owner] : ambient_mean_of(samples.grid(), cell)) *
            (count / samples.in_a_cell());
  }
  return mean;
}

}  // namespace selvage::components::gas
