#include "settings.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace selvage::components::gas {
namespace {

constexpr int most_samples = 64;
constexpr double floor_share = 1e-10;

void require(bool holds, const Input& parent, const std::string& name, const std::string& fault,
             std::string_view remedy) {
  if (!holds) parent.find_child(name).value_or(parent).fail("<" + name + "> " + fault, remedy);
}

double read_positive(const Input& parent, const std::string& name,
                     std::optional<double> fallback = std::nullopt) {
  const double value = fallback ? parent.get(name, *fallback) : parent.get<double>(name);
  require(value > 0, parent, name, "is not positive", "Use a number above 0");
  return value;
}

DensityWave read_wave(const Input& block, double density) {
  const std::optional<Input> entry = block.find_child("density_wave");
  if (!entry) return {};
  const DensityWave wave{entry->get<double>("amplitude"), entry->get("periods", Int3{1, 0, 0})};
  require(std::abs(wave.amplitude) < 1, *entry, "amplitude", "would empty the troughs",
          "Keep it between -1 and 1: it is a share of the density");
  return {wave.amplitude * density, wave.periods};
}

std::vector<Object> read_objects(const Input& block, const Medium& ambient) {
  ShapeReader shapes;
  std::vector<Object> objects;
  for (const Input& entry : block.children("geom_object")) {
    const Medium medium{read_positive(entry, "density", ambient.density),
                        entry.get("velocity", ambient.velocity),
                        read_positive(entry, "pressure", ambient.pressure)};
    std::optional<double> energy;
    if (entry.find<double>("energy")) {
      require(!entry.find_child("pressure"), entry, "energy", "is given beside <pressure>",
              "Remove one of them");
      energy = read_positive(entry, "energy");
    }
    objects.push_back({entry, shapes.read(entry), medium, energy});
  }
  return objects;
}

Conserved conserved(const Medium& medium, double gamma) {
  const Vec3 momentum = medium.density * medium.velocity;
  return {medium.density, momentum[0], momentum[1], momentum[2],
          medium.pressure / (gamma - 1) + 0.5 * dot(momentum, medium.velocity)};
}

}  // namespace

Settings::Settings(const Input& block)
    : gamma(block.get("gamma", 1.4)),
      cfl(read_positive(block, "cfl", 0.8)),
      ambient{read_positive(block, "density"), block.get("velocity", Vec3{}),
              read_positive(block, "pressure")},
      wave(read_wave(block, ambient.density)),
      objects(read_objects(block, ambient)),
      samples(block.get("samples", 4)),
      density_floor(ambient.density),
      pressure_floor(ambient.pressure),
      density_jump(block.non_negative<double>("density_jump", 0.2)),
      pressure_jump(block.non_negative<double>("pressure_jump", 0.2)) {
  require(gamma > 1, block, "gamma", "is not above 1", "Use, for example, 1.4 for air");
  require(cfl <= 1, block, "cfl", "is above 1, which is unstable", "Use 1 or less");
  require(samples >= 1 && samples <= most_samples, block, "samples", "is out of range",
          "Use 1 to " + std::to_string(most_samples));
  for (const Object& object : objects) {
    density_floor = std::min(density_floor, object.medium.density);
    pressure_floor = std::min(pressure_floor, object.medium.pressure);
  }
  density_floor = read_positive(block, "density_floor", floor_share * density_floor);
  pressure_floor = read_positive(block, "pressure_floor", floor_share * pressure_floor);
}

template <class Visit>
void Start::sample(Int3 cell, const Visit& visit) const {
  const Vec3 corner = grid_.position(cell, Centring::node);
  const Vec3 pitch = grid_.spacing * (1.0 / settings_->samples);
  for_each_index({{}, Int3::filled(settings_->samples)}, [&](Int3 part) {
    Vec3 point = corner;
    for (int axis = 0; axis < 3; ++axis) point[axis] += pitch[axis] * (part[axis] + 0.5);
    const auto& objects = settings_->objects;
    const auto last = std::find_if(objects.rbegin(), objects.rend(),
                                   [&](const Object& each) { return each.shape.contains(point); });
    visit(last == objects.rend() ? nullptr : &*last);
  });
}

Start::Start(const Settings& settings, const Grid& grid) : settings_(&settings), grid_(grid) {
  for (const Object& object : settings.objects) {
    Medium medium = object.medium;
    if (object.energy) medium.pressure = (settings.gamma - 1) * *object.energy / volume_of(object);
    bounds_.push_back(cells_around(object.shape));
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

double Start::volume_of(const Object& object) const {
  double count = 0;
  for_each_index(cells_around(object.shape), [&](Int3 cell) {
    sample(cell, [&](const Object* owner) { count += owner == &object ? 1 : 0; });
  });
  require(count > 0, object.entry, "energy", "has nowhere to go: no sample lies in its object",
          "Enlarge the object, move it into the domain and from under later ones, or raise "
          "<samples>");
  const Vec3 pitch = grid_.spacing * (1.0 / settings_->samples);
  return count * pitch[0] * pitch[1] * pitch[2];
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
  std::vector<int> counts(states_.size() + 1);
  sample(cell, [&](const Object* owner) {
    ++(owner == nullptr ? counts.back() : counts[owner - settings_->objects.data()]);
  });
  const double all = std::pow(settings_->samples, 3);
  Conserved mean = ambient * (counts.back() / all);
  for (std::size_t n = 0; n < states_.size(); ++n) mean += states_[n] * (counts[n] / all);
  return mean;
}

}  // namespace selvage::components::gas
