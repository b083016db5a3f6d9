#include "start.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace selvage::components::gas {
namespace {

Conserved conserved(const Medium& medium, double gamma) {
  const Vec3 momentum = medium.density * medium.velocity;
  return {medium.density, momentum[0], momentum[1], momentum[2],
          medium.pressure / (gamma - 1) + 0.5 * dot(momentum, medium.velocity)};
}

}  // namespace

Start::Start(const Settings& settings, const Grid& grid)
    : settings_(&settings), grid_(grid), pitch_(grid.spacing * (1.0 / settings.samples)) {
  for (std::size_t n = 0; n < settings.objects.size(); ++n) {
    const Object& object = settings.objects[n];
    bounds_.push_back(cells_around(object.shape));
    Medium medium = object.medium;
    if (object.energy) medium.pressure = (settings.gamma - 1) * *object.energy / volume_of(n);
    states_.push_back(conserved(medium, settings.gamma));
  }
}

Box Start::cells_around(const Shape& shape) const {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const auto index_at = [&](Vec3 point, int shift) {
      const double index = std::floor((point[axis] - grid_.origin[axis]) / grid_.spacing[axis]);
      return static_cast<int>(
          std::clamp<double>(index + shift, grid_.cells.lo[axis], grid_.cells.hi[axis]));
    };
    box.lo[axis] = index_at(shape.lower(), 0);
    box.hi[axis] = index_at(shape.upper(), 1);
  }
  return box;
}

std::size_t Start::owner_of(Vec3 point) const {
  const std::vector<Object>& objects = settings_->objects;
  for (std::size_t n = objects.size(); n-- > 0;) {
    if (objects[n].shape.contains(point)) return n;
  }
  return objects.size();
}

/// Nothing, if a surface may pass through the cells.
std::optional<std::size_t> Start::sole_owner_of(const Box& cells) const {
  const Vec3 lower = grid_.position(cells.lo, Centring::node);
  const Vec3 half = 0.5 * (grid_.position(cells.hi, Centring::node) - lower);
  const double reach = std::sqrt(dot(half, half));
  const std::vector<Object>& objects = settings_->objects;
  for (std::size_t n = objects.size(); n-- > 0;) {
    const double depth = objects[n].shape.depth(lower + half);
    if (depth > reach) return n;
    if (depth >= -reach) return std::nullopt;
  }
  return objects.size();
}

/// By halving, so that the work follows the surfaces. A fine level has far too many samples to
/// visit.
void Start::add_samples(const Box& cells, Counts& counts) const {
  const Int3 extent = cells.extent();
  if (const auto owner = sole_owner_of(cells)) {
    counts[*owner] += std::pow(settings_->samples, 3) * extent[0] * extent[1] * extent[2];
    return;
  }
  if (extent == Int3::filled(1)) {
    const Vec3 corner = grid_.position(cells.lo, Centring::node);
    for_each_index({{}, Int3::filled(settings_->samples)}, [&](Int3 part) {
      Vec3 point = corner;
      for (int axis = 0; axis < 3; ++axis) point[axis] += pitch_[axis] * (part[axis] + 0.5);
      ++counts[owner_of(point)];
    });
    return;
  }
  int longest = 0;
  for (int axis = 1; axis < 3; ++axis) {
    if (extent[axis] > extent[longest]) longest = axis;
  }
  const int middle = cells.lo[longest] + extent[longest] / 2;
  add_samples(cells.sliced(longest, cells.lo[longest], middle), counts);
  add_samples(cells.sliced(longest, middle, cells.hi[longest]), counts);
}

Start::Counts Start::samples_in(const Box& cells) const {
  Counts counts(settings_->objects.size() + 1);
  if (!cells.empty()) add_samples(cells, counts);
  return counts;
}

double Start::volume_of(std::size_t object) const {
  const double count = samples_in(bounds_[object])[object];
  if (count == 0) {
    settings_->objects[object].entry.child("energy").fail(
        "<energy> has nowhere to go: no sample lies in its object",
        "Enlarge the object, move it into the domain and from under later ones, or raise "
        "<samples>");
  }
  return count * pitch_[0] * pitch_[1] * pitch_[2];
}

Conserved Start::ambient_mean_of(Int3 cell) const {
  Medium medium = settings_->ambient;
  double amplitude = settings_->wave.amplitude;
  if (amplitude == 0) return conserved(medium, settings_->gamma);
  double phase = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double half_cell =
        std::numbers::pi * settings_->wave.periods[axis] / grid_.cells.extent()[axis];
    phase += half_cell * (2.0 * (cell[axis] - grid_.cells.lo[axis]) + 1);
    if (half_cell != 0) amplitude *= std::sin(half_cell) / half_cell;
  }
  medium.density += amplitude * std::sin(phase);
  return conserved(medium, settings_->gamma);
}

Conserved Start::mean_of(Int3 cell) const {
  const Conserved ambient = ambient_mean_of(cell);
  const auto holds_cell = [&](const Box& box) { return box.contains(cell); };
  if (std::none_of(bounds_.begin(), bounds_.end(), holds_cell)) return ambient;
  // By shares, so that a cell within one object gets its state exactly.
  const Counts counts = samples_in({cell, cell + Int3::filled(1)});
  const double all = std::pow(settings_->samples, 3);
  Conserved mean = ambient * (counts.back() / all);
  for (std::size_t n = 0; n < states_.size(); ++n) mean += states_[n] * (counts[n] / all);
  return mean;
}

}  // namespace selvage::components::gas
