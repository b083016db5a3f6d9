// The flux onto walls and radiometers. Their rays are few, so they take the bundle that serves
// every scene.
#include "obstructed_bundle.hpp"
#include "rays.hpp"
#include "routes.hpp"
#include "tracer.hpp"

namespace selvage::components::radiation {
namespace {

ConeSampler cone_about(Vec3 normal, const Sampler& sphere) {
  const Vec3 across = cross(normal, std::abs(normal[0]) < 0.5 ? Vec3{1, 0, 0} : Vec3{0, 1, 0});
  const Vec3 tangent = across * (1 / std::sqrt(dot(across, across)));
  return {sphere, {tangent, cross(normal, tangent), normal}};
}

/// Each of a cell's gauges has a number, and so random numbers of its own. The gas has number 0.
template <class Route>
KOKKOS_FORCEINLINE_FUNCTION double flux_within(const ConeSampler& cone, const Route& route, Point p,
                                               bool varies_by_step, std::int64_t gauge,
                                               double& steps) {
  const std::int64_t seed = (varies_by_step ? p.step() : 0) + (gauge << 28);
  const Light light = Tracer::mean_light(route, cone, cone.sphere.rays, p, seed);
  steps += static_cast<double>(light.steps);
  return std::numbers::pi * (cone.outer - cone.inner) * light.intensity;
}

template <class Traversal>
struct LightWalls {
  Traversal traversal;
  Vec<ConeSampler, 6> cones;
  bool varies_by_step;

  template <class... Levels>
  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> type, InOut<Radiation::WallFlux> flux,
                                  double& steps, Levels... levels) const {
    for (int n = 0; n < 6; ++n) {
      double found = 0;
      if (type[p] == flow_cell && type[p + outward(static_cast<Face>(n))] != flow_cell) {
        found = flux_within(cones[n], traversal.route_from(p, levels...), p, varies_by_step, 1 + n,
                            steps);
      }
      flux[p][n] = found;
    }
  }
};

template <class Traversal>
struct ReadRadiometer {
  Traversal traversal;
  ConeSampler front;
  ConeSampler back;  ///< What a view wider than a hemisphere sees behind it, which counts against.
  double solid_angle;
  bool varies_by_step;

  template <class... Levels>
  KOKKOS_FUNCTION void operator()(Point p, InOut<double> flux, InOut<double> intensity,
                                  double& steps, Levels... levels) const {
    const auto route = traversal.route_from(p, levels...);
    double net = 0;
    if (in_lane(route.gas_at_start().absorption, 0) >= 0) {
      net = flux_within(front, route, p, varies_by_step, 7, steps);
      if (back.inner < 1) net -= flux_within(back, route, p, varies_by_step, 8, steps);
    }
    flux[p] = net;
    intensity[p] = net / solid_angle;
  }
};

void trace_walls(Tasks& tasks, const Settings& settings, const Scene& scene,
                 const Results& results) {
  Vec<ConeSampler, 6> cones{};
  for (const Face face : all_faces) {
    Vec3 inwards{};
    inwards[axis_of(face)] = is_high(face) ? -1 : 1;
    cones[index_of(face)] = cone_about(inwards, sampler_of(settings, settings.flux_rays, false));
    cones[index_of(face)].face_axis = axis_of(face);
  }
  with_route<ObstructedBundle>(
      tasks, settings, [&]<class Traversal>(const Traversal& traversal, const auto&... levels) {
        tasks.kernel("wall flux", LightWalls<Traversal>{traversal, cones, settings.varies_by_step},
                     every(settings.period), reads(scene.type, halo::faces(1)),
                     modifies(results.wall_flux), computes(results.steps), levels...);
      });
}

/// From the cell that holds the lower corner, up to but without the one that holds the upper.
Region cells_of(const Radiometer& radiometer, const Tasks& tasks) {
  const Grid& grid = tasks.grid();
  const auto index_at = [&](Vec3 position, int axis) {
    constexpr double rounding = 1e-9;
    const double index =
        std::floor((position[axis] - grid.origin[axis]) / grid.spacing[axis] + rounding);
    if (index < grid.cells.lo[axis] - 1 || index > grid.cells.hi[axis] + 1)
      radiometer.element.fail("this radiometer reaches beyond the domain", "Move its locations");
    return static_cast<int>(index);
  };
  Box cells;
  for (int axis = 0; axis < 3; ++axis) {
    cells.lo[axis] = index_at(radiometer.lower, axis);
    cells.hi[axis] = index_at(radiometer.upper, axis);
  }
  std::vector<Box> parts;
  const std::vector<GridLevel> levels = tasks.levels();
  for (const Box& box : levels[tasks.level()].boxes) {
    if (box.overlaps(cells)) parts.push_back(box & cells);
  }
  if (parts.empty()) {
    radiometer.element.fail("this radiometer holds no cell of the domain",
                            "Put <locationsMax> a cell or more above <locationsMin> on each axis");
  }
  return region::within(std::move(parts));
}

void trace_radiometer(Tasks& tasks, const Settings& settings, const Radiometer& radiometer,
                      const Results& results) {
  const Sampler sphere = sampler_of(settings, radiometer.rays, true);
  ConeSampler front = cone_about(radiometer.normal, sphere);
  ConeSampler back = cone_about(-radiometer.normal, sphere);
  const double rim = std::pow(std::sin(radiometer.half_angle), 2);
  const bool is_wide = radiometer.half_angle > std::numbers::pi / 2;
  front.outer = is_wide ? 1 : rim;
  back.inner = is_wide ? rim : 1;
  const double solid_angle =
      4 * std::numbers::pi * std::pow(std::sin(radiometer.half_angle / 2), 2);
  with_route<ObstructedBundle>(
      tasks, settings, [&]<class Traversal>(const Traversal& traversal, const auto&... levels) {
        tasks.kernel(
            "radiometer",
            ReadRadiometer<Traversal>{traversal, front, back, solid_angle, settings.varies_by_step},
            every(settings.period, on(cells_of(radiometer, tasks))),
            modifies(results.radiometer_flux), modifies(results.radiometer_intensity),
            computes(results.steps), levels...);
      });
}

}  // namespace

void clear_gauges(Tasks& tasks, const Settings& settings, const Results& results) {
  tasks.kernel("clear wall flux", Fill<Radiation::WallFlux>{}, on(region::all()),
               computes(results.wall_flux));
  if (settings.flux_rays == 0) tasks.drop_unless_used(results.wall_flux);
  if (settings.radiometers.empty()) return;
  for (const auto& field : {results.radiometer_flux, results.radiometer_intensity})
    tasks.kernel("clear radiometers", Fill<double>{}, on(region::all()), computes(field));
}

void trace_gauges(Tasks& tasks, const Settings& settings, const Scene& scene,
                  const Results& results) {
  if (settings.flux_rays > 0) trace_walls(tasks, settings, scene, results);
  for (const Radiometer& radiometer : settings.radiometers)
    trace_radiometer(tasks, settings, radiometer, results);
}

}  // namespace selvage::components::radiation
