#include "seeding.hpp"

namespace selvage::components::solids {
namespace {

/// No heat is conducted, so the temperature is offered only where that would not change it.
bool has_steady_temperature(const Tasks& tasks, const Settings& settings) {
  bool is_even = true;
  std::optional<double> common;
  for (int material = 0; material < std::ssize(settings.materials); ++material) {
    for (const Body& body : settings.materials[material].bodies) {
      is_even = is_even && body.temperature == common.value_or(body.temperature);
      common = body.temperature;
    }
    for (const Face face : all_faces) {
      const std::optional<BoundaryCondition> wall =
          tasks.side_condition("Temperature", face, material);
      if (!wall || (wall->kind == "Neumann" && wall->value<double>() == 0)) continue;
      wall->entry.notice("this condition has no effect: no heat is conducted");
      return false;
    }
  }
  return is_even || !settings.conducts_heat;
}

double particle_volume(const Body& body, const Grid& grid) {
  return grid.spacing[0] * grid.spacing[1] * grid.spacing[2] /
         static_cast<double>(Box{{}, body.resolution}.volume());
}

void check_bodies(const Settings& settings, int material, const Grid& grid) {
  const Substance& substance = settings.materials[material];
  const std::string name =
      "this <geom_object> of material " +
      (substance.name ? "'" + *substance.name + "'" : std::to_string(material));
  for (const Body& body : substance.bodies) {
    body.shape.require_seed(grid, body.resolution, body.element, name);
    if (substance.density * particle_volume(body, grid) > settings.least_particle_mass) continue;
    body.element.fail(name + " would lose all its particles to <minimum_particle_mass>",
                      "Lower that, or remove it");
  }
}

/// The bodies of the materials up to this one, since those of a cell share its particles' numbers.
std::vector<const Body*> bodies_up_to(const Settings& settings, int material) {
  std::vector<const Body*> bodies;
  for (int each = 0; each <= material; ++each) {
    for (const Body& body : settings.materials[each].bodies) bodies.push_back(&body);
  }
  return bodies;
}

ShapeSet shapes_of(const std::vector<const Body*>& bodies) {
  std::vector<Shape> shapes;
  shapes.reserve(bodies.size());
  for (const Body* body : bodies) shapes.push_back(body->shape);
  return ShapeSet(std::move(shapes));
}

struct Seeds {
  static constexpr int most_in_a_cell = 1 << 16;  // that `particle_id` tells apart

  const Settings* settings;
  int material;
  Grid grid;
  std::vector<const Body*> bodies = bodies_up_to(*settings, material);
  ShapeSet shapes = shapes_of(bodies);

  /// Calls `visit(id, position, body, volume)`.
  template <class Visit>
  void in(Int3 cell, const Visit& visit) const {
    const auto first_own = std::ssize(bodies) - std::ssize(settings->materials[material].bodies);
    const Vec3 corner = grid.position(cell, Centring::node);
    int number = 0;
    for (const int each : shapes.near(corner, corner + grid.spacing)) {
      const Body& body = *bodies[each];
      const double volume = particle_volume(body, grid);
      body.shape.seed(grid, cell, body.resolution, [&](Vec3 position) {
        if (number == most_in_a_cell) {
          throw std::runtime_error(
              "over 65536 particles start in one cell. Lower <res>, or let fewer bodies overlap.");
        }
        if (each >= first_own) visit(particle_id(cell, number), position, body, volume);
        ++number;
      });
    }
  }
};

/// `extras` are further fields, and `values_of(body)` gives a tuple of their values.
template <class Values, class... Extras>
void create_with(Tasks& tasks, const Seeds& seeds, const Variables& own, const Values& values_of,
                 const Extras&... extras) {
  const double density = seeds.settings->materials[seeds.material].density;
  const auto seed = [=](const Point& cell, const auto& births) {
    seeds.in(cell, [&](std::int64_t id, Vec3 position, const Body& body, double volume) {
      const Vec3 resolution{1.0 * body.resolution[0], 1.0 * body.resolution[1],
                            1.0 * body.resolution[2]};
      const auto add = [&](auto... values) {
        births.add(id, position, body.velocity, density * volume, volume, diagonal(1), Tensor{},
                   resolution, values...);
      };
      std::apply(add, values_of(body));
    });
  };
  tasks.create("seed", concurrently(seed), over(own.particles), own.velocity, own.mass, own.volume,
               own.deformation, own.stress, own.resolution, extras...);
}

}  // namespace

void declare_seeding(Tasks& tasks, const Settings& settings, int material, const Variables& own) {
  check_bodies(settings, material, tasks.grid());
  const Seeds seeds{&settings, material, tasks.grid()};
  const auto colour = [](const Body& body) { return std::tuple(body.colour); };
  if (has_steady_temperature(tasks, settings)) {
    create_with(
        tasks, seeds, own,
        [](const Body& body) { return std::tuple(body.colour, body.temperature); }, own.colour,
        own.temperature);
  } else {
    create_with(tasks, seeds, own, colour, own.colour);
  }
}

}  // namespace selvage::components::solids
