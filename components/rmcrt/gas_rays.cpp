// The heating of the gas, from rays in all directions.
#include "obstructed_bundle.hpp"
#include "rays.hpp"
#include "routes.hpp"
#include "tracer.hpp"

namespace selvage::components::radiation {
namespace {

template <class Traversal>
struct HeatGas {
  Traversal traversal;
  Sampler sampler;
  bool varies_by_step;

  template <class... Levels>
  KOKKOS_FUNCTION void operator()(Point p, InOut<double> div_q, InOut<double> incident,
                                  InOut<float> work, double& steps, Levels... levels) const {
    const auto route = traversal.route_from(p, levels...);
    const Matter<Reals> gas = route.gas_at_start();
    if (in_lane(gas.absorption, 0) < 0) {  // a wall
      div_q[p] = 0;
      incident[p] = 0;
      work[p] = 0;
      return;
    }
    const Light light =
        Tracer::mean_light(route, sampler, sampler.rays, p, varies_by_step ? p.step() : 0);
    constexpr double sphere = 4 * std::numbers::pi;
    div_q[p] = -sphere * in_lane(gas.absorption, 0) * (in_lane(gas.emission, 0) - light.intensity);
    incident[p] = sphere * light.intensity;
    work[p] = static_cast<float>(light.steps);
    steps = static_cast<double>(light.steps);
  }
};

}  // namespace

void trace_gas(Tasks& tasks, const Settings& settings, const Results& results) {
  const Sampler sampler = sampler_of(settings, settings.rays, settings.from_centre);
  const auto declare = [&]<class Traversal>(const Traversal& traversal, const auto&... levels) {
    tasks.kernel("trace", HeatGas<Traversal>{traversal, sampler, settings.varies_by_step},
                 every(settings.period), modifies(results.div_q), modifies(results.incident),
                 modifies(results.work), computes(results.steps), levels...);
  };
  if (has_inner_walls(settings, tasks) || settings.scattering > 0) {
    with_route<ObstructedBundle>(tasks, settings, declare);
  } else {
    with_route<Bundle>(tasks, settings, declare);
  }
}

}  // namespace selvage::components::radiation
