// The levels that rays cross: one whole level, or an onion of ever coarser ones around their start.
#pragma once

#include <algorithm>

#include "bundle.hpp"
#include "levels.hpp"

namespace selvage::components::radiation {

struct Light {
  double intensity;
  std::int64_t steps;
};

/// `Rays` is the kind of bundle.
template <class Medium, class Rays>
struct OneLevel {
  struct Route {
    Enclosure domain;
    Medium medium;
    Vec<std::int64_t, 3> strides;

    KOKKOS_FORCEINLINE_FUNCTION Matter<Reals> gas_at_start() const { return medium[Offsets{}]; }

    /// The sums over one bundle.
    KOKKOS_FORCEINLINE_FUNCTION Light follow(Int3 cell, const Start& start, int rays) const {
      Rays bundle(domain, cell, strides, start, rays);
      const std::int64_t steps = bundle.trace(domain, medium);
      return {sum(bundle.intensity(domain)), steps};
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION Route route_from(Int3 cell, In<typename Medium::Value> level) const {
    return {domain, Medium(level, cell), level.strides()};
  }

  Enclosure domain;
};

/// A level above 0, as the rays of the finest one use it.
struct Peel {
  Box domain;
  Int3 ratio;   ///< To the level before.
  Int3 radius;  ///< Of a shell, around the cell that holds the rays' start.

  KOKKOS_FORCEINLINE_FUNCTION Shell shell_around(Int3 cell, Int3 periodic) const {
    Shell shell{{cell - radius, cell + radius + Int3::filled(1)}, {}, {}};
    for (int axis = 0; axis < 3; ++axis) {
      if (periodic[axis] != 0) continue;
      shell.cells.lo[axis] = std::max(shell.cells.lo[axis], domain.lo[axis]);
      shell.cells.hi[axis] = std::min(shell.cells.hi[axis], domain.hi[axis]);
      shell.wall_below[axis] = shell.cells.lo[axis] == domain.lo[axis] ? 1 : 0;
      shell.wall_above[axis] = shell.cells.hi[axis] == domain.hi[axis] ? 1 : 0;
    }
    return shell;
  }
};

/// The shells lie around each cell, and not around its patch, so the layout changes no result.
template <class Medium, class Rays>
struct Onion {
  struct Layer {
    Medium medium;
    Vec<std::int64_t, 3> strides;
    Int3 origin;  ///< The cell that holds the rays' start.
    Int3 ratio;   ///< To the next layer.
    Shell shell;
  };

  struct Route {
    Enclosure domain;  ///< In the finest cells.
    Box coarsest_cells;
    int shells;
    Layer layers[most_onion_levels];  ///< Finest first, and level 0 after the shells.

    KOKKOS_FORCEINLINE_FUNCTION Matter<Reals> gas_at_start() const {
      return layers[0].medium[Offsets{}];
    }

    KOKKOS_FORCEINLINE_FUNCTION Light follow(Int3 cell, const Start& start, int rays) const {
      Enclosure here = enclosure_of(0);
      Rays bundle(here, cell, layers[0].strides, start, rays);
      std::int64_t steps = 0;
      for (int n = 0; n < shells; ++n) {
        const Layer& layer = layers[n];
        steps += bundle.trace(here, layer.medium, layer.shell);
        here = enclosure_of(n + 1);
        bundle.descend(layer.shell.cells, layer.ratio, here, layers[n + 1].origin,
                       layers[n + 1].strides);
      }
      steps += bundle.trace(here, layers[shells].medium);
      return {sum(bundle.intensity(domain)), steps};
    }

    /// It keeps the finest spacing, which only a new bundle looks at.
    KOKKOS_FORCEINLINE_FUNCTION Enclosure enclosure_of(int layer) const {
      Enclosure enclosure = domain;
      enclosure.cells = layer < shells ? layers[layer].shell.cells : coarsest_cells;
      if (layer < shells) enclosure.periodic = {};
      return enclosure;
    }
  };

  using Level = In<typename Medium::Value>;

  /// It ignores the levels that lie between the last shell and the coarsest. A signature for each
  /// number of levels would double the time to compile.
  KOKKOS_FORCEINLINE_FUNCTION Route route_from(Int3 cell, Level finest, Level second, Level third,
                                               Level coarsest) const {
    Route route{domain, coarsest_cells, shells, {}};
    const auto add_shell = [&](int n, const Level& level) {
      if (n >= shells) return;
      route.layers[n] = {Medium(level, cell), level.strides(), cell, peels[n].ratio,
                         peels[n].shell_around(cell, domain.periodic)};
      cell = coarse_index(cell, peels[n].ratio);
    };
    add_shell(0, finest);
    add_shell(1, second);
    add_shell(2, third);
    route.layers[shells] = {Medium(coarsest, cell), coarsest.strides(), cell, {}, {}};
    return route;
  }

  Enclosure domain;  ///< In the finest cells.
  Box coarsest_cells;
  int shells;
  Peel peels[most_onion_levels - 1];  ///< Finest first.
};

}  // namespace selvage::components::radiation
