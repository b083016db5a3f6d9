#include "mpm/seeding.hpp"

#include "mpm/contact/contact.hpp"
#include "mpm/domains.hpp"

namespace selvage::components::solids {
namespace {

using CellKey = std::array<int, 3>;

/// A body, with its particles by cell if it has `points`.
struct Filling {
  const Body* body;
  int material;
  std::multimap<CellKey, Seed> points = {};
};

std::string name_of_body(const Substance& substance) {
  return "this <geom_object> of " + substance.description;
}

/// Returns the bounds of the body's cells.
Shape sort_points(const Geometry& geometry, const Substance& substance, Filling& filling) {
  const Grid& grid = geometry.grid;
  Vec3 lower = Vec3::filled(HUGE_VAL);
  Vec3 upper = -lower;
  for (const Seed& seed : filling.body->points(geometry)) {
    const auto refuse = [&](const std::string& fault, std::string_view remedy) {
      filling.body->element.fail("particle " + std::to_string(filling.points.size() + 1) + " of " +
                                     name_of_body(substance) + fault,
                                 remedy);
    };
    CellKey cell{};
    for (int axis = 0; axis < 3; ++axis) {
      const double x = seed.position[axis];
      if (x < grid.lower()[axis] || x > grid.upper()[axis])
        refuse(" lies outside the domain", "Check its place and its units");
      cell.at(axis) =
          std::min(static_cast<int>(std::floor((x - grid.origin[axis]) / grid.spacing[axis])),
                   grid.cells.hi[axis] - 1);
      lower[axis] = std::min(lower[axis], x - grid.spacing[axis]);
      upper[axis] = std::max(upper[axis], x + grid.spacing[axis]);
    }
    if (!(seed.volume > 0) || !(determinant(seed.size) > 0)) refuse(" has no volume", "Correct it");
    filling.points.emplace(cell, seed);
  }
  return {lower, upper, nullptr};
}

void check_lattice(const Geometry& geometry, const Substance& substance, const Body& body,
                   double least_mass) {
  if (body.is_null || !body.shape) return;
  body.shape->require_seed(geometry.grid, body.resolution, body.element, name_of_body(substance));
  if (substance.density * geometry.volume_of(geometry.grid.upper(), body.common.size) > least_mass)
    return;
  body.element.fail(
      name_of_body(substance) + " would lose all its particles to <minimum_particle_mass>",
      "Lower that, or remove it");
}

/// GIMP takes a box. As in Uintah it has the diagonal of the edges, unless they are turned far.
Vec3 resolution_of(const Body& body, const Tensor& size) {
  Vec3 resolution{};
  for (int axis = 0; axis < 3; ++axis) {
    const double extent = norm(column_of(transposed(size), axis));
    const double width = size[4 * axis] >= extent / 2 ? size[4 * axis] : extent;
    resolution[axis] = body.is_plain() ? body.resolution[axis] : std::max(1 / width, 1.0);
  }
  return resolution;
}

Int3 load_curves_of(const Settings& settings, int material, Vec3 position, Vec3 pitch) {
  Int3 curves{};
  int count = 0;
  for (int number = 0; number < std::ssize(settings.loads); ++number) {
    const Load& load = settings.loads[number];
    if (load.material.value_or(material) != material || !load.takes(position, pitch)) continue;
    if (count == 3)
      throw std::runtime_error("over 3 loads act on one particle. Let fewer overlap.");
    curves[count++] = number + 1;
  }
  return curves;
}

/// All bodies, since those of a cell share its particles' numbers.
class Seeds {
 public:
  Seeds(const Settings& settings, const Grid& grid)
      : settings_(settings),
        geometry_{grid, settings.is_axisymmetric, settings.interpolator == Interpolator::cpti},
        finds_surface_(!settings.loads.empty() || needs(settings, Contact::Need::regression)),
        shapes_(list_bodies()) {}

  std::pair<double, double> temperatures_of(int material) const {
    std::pair range(HUGE_VAL, -HUGE_VAL);
    const auto include = [&](const Seed& seed) {
      range = {std::min(range.first, seed.temperature), std::max(range.second, seed.temperature)};
    };
    for (const Filling& filling : fillings_) {
      if (filling.material != material || filling.body->is_null) continue;
      if (filling.points.empty()) include(filling.body->common);
      for (const auto& [cell, seed] : filling.points) include(seed);
    }
    return range;
  }

  template <class Births>
  void create(int material, Int3 cell, const Births& births) const {
    constexpr int most_in_a_cell = 1 << 16;  // that `particle_id` tells apart
    const Vec3 corner = geometry_.grid.position(cell, Centring::node);
    const auto near = shapes_.near(corner, corner + geometry_.grid.spacing);
    const auto seeds_here = [&](int each) {
      return fillings_[each].material == material && has_seed(fillings_[each], cell);
    };
    // Earlier materials need counting only where this one has particles to number.
    if (material > 0 && std::ranges::none_of(near, seeds_here)) return;
    std::vector<double> history(
        std::max<std::size_t>(settings_.materials[material].history.size(), 1));
    int number = 0;
    for (const int each : near) {
      const Filling& filling = fillings_[each];
      if (filling.material > material) break;
      const auto take = [&](const Seed& seed, bool is_on_surface) {
        if (number == most_in_a_cell) {
          throw std::runtime_error(
              "over 65536 particles start in one cell. Lower <res>, or let fewer bodies overlap.");
        }
        const std::int64_t id = particle_id(cell, number++);
        if (filling.material == material) add(filling, id, seed, is_on_surface, history, births);
      };
      filling.body->fill(geometry_, cell, finds_surface_ && filling.material == material, take);
      const auto [first, end] = filling.points.equal_range({cell[0], cell[1], cell[2]});
      for (auto point = first; point != end; ++point) take(point->second, true);
    }
  }

 private:
  bool has_seed(const Filling& filling, Int3 cell) const {
    bool has_any = filling.points.contains({cell[0], cell[1], cell[2]});
    filling.body->fill(geometry_, cell, false,
                       [&](const Seed& /*seed*/, bool /*is_on_surface*/) { has_any = true; });
    return has_any;
  }

  std::vector<Shape> list_bodies() {
    std::vector<Shape> bounds;
    for (const Substance& substance : settings_.materials) {
      for (const Body& body : substance.bodies) {
        Filling& filling = fillings_.emplace_back(Filling{&body, substance.number});
        check_lattice(geometry_, substance, body, settings_.least_particle_mass);
        bounds.push_back(body.shape ? *body.shape : sort_points(geometry_, substance, filling));
      }
    }
    return bounds;
  }

  template <class Births>
  void add(const Filling& filling, std::int64_t id, const Seed& seed, bool is_on_surface,
           std::vector<double>& history, const Births& births) const {
    const Substance& substance = settings_.materials[filling.material];
    const double mass = substance.density * seed.volume * filling.body->fraction;
    if (mass <= settings_.least_particle_mass) return;
    const NewParticle particle{
        seed.temperature,
        seed.colour,
        seed.volume,
        {static_cast<int>(id), static_cast<int>(id >> 32), filling.material}};
    for (std::size_t n = 0; n < substance.history.size(); ++n)
      history[n] = substance.history[n].start(particle);
    const Vec3 pitch = filling.body->pitch(geometry_.grid);
    const Tensor deformation = diagonal(std::cbrt(substance.first_j));
    const bool has_domain = settings_.has_domains() || settings_.loads_act_on_faces;
    births.add(
        id, seed.position, seed.velocity, mass, seed.volume, deformation,
        diagonal(0 - substance.first_pressure), seed.colour, seed.temperature, history, seed.size,
        has_domain ? Domains(settings_).of(deformation, seed.size) : seed.size,
        resolution_of(*filling.body, seed.size), is_on_surface ? 1 : 0,
        is_on_surface ? load_curves_of(settings_, filling.material, seed.position, pitch) : Int3{});
  }

  const Settings& settings_;
  Geometry geometry_;
  bool finds_surface_;
  std::vector<Filling> fillings_;
  ShapeSet shapes_;
};

}  // namespace

std::vector<std::pair<double, double>> declare_seeding(Tasks& tasks, const Settings& settings) {
  const auto seeds = std::make_shared<const Seeds>(settings, tasks.grid());
  std::vector<std::pair<double, double>> temperatures;
  for (int material = 0; material < settings.count(); ++material) {
    const Variables& own = settings.variables[material];
    const auto seed = [seeds, material](const Point& cell, const auto& births) {
      seeds->create(material, cell, births);
    };
    tasks.create("seed", concurrently(seed), over(own.particles), own.velocity, own.mass,
                 own.volume, own.deformation, own.stress, own.colour, own.temperature, own.history,
                 own.size, own.domain, own.resolution, own.is_on_surface, own.load_curves);
    start_from_zero(tasks, own.particles, own.gradient, own.viscous_pressure,
                    own.temperature_gradient, own.failed);
    temperatures.push_back(seeds->temperatures_of(material));
  }
  return temperatures;
}

double negligible_mass(const Settings& settings, const Grid& grid) {
  const Geometry geometry{grid, settings.is_axisymmetric, false};
  double least = 1e-14;
  for (const Substance& substance : settings.materials) {
    for (const Body& body : substance.bodies)
      least = std::min(
          least, 1e-6 * substance.density * geometry.volume_of(grid.upper(), body.common.size));
  }
  return least;
}

}  // namespace selvage::components::solids
