// All the rays of one cell, summed in an order that depends on that cell alone.
#pragma once

#include <algorithm>

#include "traversals.hpp"

namespace selvage::components::radiation {

class Tracer {
 public:
  /// The mean intensity of `total` rays, and the cells that they cross together.
  // Inlined into a GPU thread's column of cells, this would take far more registers.
  template <class Route, class Starts>
  __attribute__((noinline)) KOKKOS_FUNCTION static Light mean_light(const Route route,
                                                                    const Starts sampler, int total,
                                                                    Int3 cell, std::int64_t seed) {
    double intensity = 0;
    std::int64_t steps = 0;
    for (int first = 0; first < total; first += batch) {
      const int rays = std::min(int{batch}, total - first);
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
    return {intensity / total, steps};
  }

 private:
  // A bundle takes as long as its longest ray, so a core sorts a batch of rays into bundles.
  static constexpr int bundles = lane_count == 1 ? 1 : 8;
  static constexpr int batch = bundles * lane_count;
  using Order = Vec<int, batch>;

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
};

}  // namespace selvage::components::radiation
