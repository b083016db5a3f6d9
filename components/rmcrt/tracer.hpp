// The kernel: all the rays of one cell, summed in an order that depends on that cell alone.
#pragma once

#include <algorithm>

#include "traversals.hpp"

namespace selvage::components::radiation {

/// A `Traversal` makes the route of a cell from the views that the task reads.
template <class Traversal>
class Tracer {
 public:
  Tracer(const Traversal& traversal, const Sampler& sampler, bool varies_by_step)
      : traversal_(traversal), sampler_(sampler), varies_by_step_(varies_by_step) {}

  template <class... Levels>
  KOKKOS_FUNCTION void operator()(Point p, InOut<double> div_q, InOut<double> incident,
                                  InOut<float> work, double& steps, Levels... levels) const {
    const auto route = traversal_.route_from(p, levels...);
    const Light light = trace(route, sampler_, p, varies_by_step_ ? p.step() : 0);
    constexpr double sphere = 4 * std::numbers::pi;
    const Matter<Reals> gas = route.gas_at_start();
    div_q[p] = -sphere * in_lane(gas.absorption, 0) * (in_lane(gas.emission, 0) - light.intensity);
    incident[p] = sphere * light.intensity;
    work[p] = static_cast<float>(light.steps);
    steps = static_cast<double>(light.steps);
  }

 private:
  // A bundle takes as long as its longest ray, so a core sorts a batch of rays into bundles.
  static constexpr int bundles = lane_count == 1 ? 1 : 8;
  static constexpr int batch = bundles * lane_count;
  using Order = Vec<int, batch>;

  // Inlined into a GPU thread's column of cells, this would take far more registers.
  template <class Route>
  __attribute__((noinline)) KOKKOS_FUNCTION static Light trace(const Route route,
                                                               const Sampler sampler, Int3 cell,
                                                               std::int64_t seed) {
    double intensity = 0;
    std::int64_t steps = 0;
    for (int first = 0; first < sampler.rays; first += batch) {
      const int rays = std::min(int{batch}, sampler.rays - first);
      Start starts[bundles];
      for (int n = 0; n < rays; n += lane_count) {
        starts[n / lane_count] = sampler(cell, first + n, seed);
      }
      const Order order = longest_first(route.domain, cell, starts, rays);
      for (int n = 0; n < rays; n += lane_count) {
        const Light light = route.follow(cell, picked(starts, &order[n]), rays - n);
        steps += light.steps;
        intensity += light.intensity;
      }
    }
    return {intensity / sampler.rays, steps};
  }

  KOKKOS_FORCEINLINE_FUNCTION static Order longest_first(const Enclosure& enclosure, Int3 cell,
                                                         const Start* starts, int rays) {
    Order order{};
    for (int n = 0; n < lane_count; ++n) order[n] = n;
    if (rays <= lane_count) return order;

    int keys[batch] = {};
    for (int n = 0; n < rays; n += lane_count) {
      const Bundle bundle(enclosure, cell, {}, starts[n / lane_count], rays - n);
      const Reals cells = least(bundle.cells_in_leg(), in_all_lanes(1e6));
      for (int lane = 0; lane < lane_count; ++lane) {  // The ray's number breaks ties.
        keys[n + lane] = (static_cast<int>(in_lane(cells, lane)) + 1) * batch - (n + lane);
      }
    }
    for (int n = 0; n < rays; ++n) {  // Counting has no branches to mispredict.
      int longer = 0;
      for (const int key : keys) longer += key > keys[n] ? 1 : 0;
      order[longer] = n;
    }
    return order;
  }

  /// The rays of a batch with these numbers, one for each lane.
  KOKKOS_FORCEINLINE_FUNCTION static Start picked(const Start* starts, const int* numbers) {
    const auto pick = [&](const auto& part_of) {
      return by_lane([&](int lane) {
        const unsigned number = numbers[lane];
        return in_lane(part_of(starts[number / lane_count]), number % lane_count);
      });
    };
    Start start{};
    for (int axis = 0; axis < 3; ++axis) {
      start.direction[axis] = pick([&](const Start& s) -> auto& { return s.direction[axis]; });
      start.to_face[axis] = pick([&](const Start& s) -> auto& { return s.to_face[axis]; });
    }
    start.lot = pick([](const Start& s) -> auto& { return s.lot; });
    return start;
  }

  Traversal traversal_;
  Sampler sampler_;
  bool varies_by_step_;
};

}  // namespace selvage::components::radiation
