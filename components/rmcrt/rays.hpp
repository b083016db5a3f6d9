// The tasks that trace rays, on the level where those start.
#pragma once

#include "scene.hpp"

namespace selvage::components::radiation {

/// From each cell of gas, for its heating.
void trace_gas(Tasks& tasks, const Settings& settings, const Results& results);

/// Gauges measure the flux onto a surface: each face of a wall, and each radiometer.
void clear_gauges(Tasks& tasks, const Settings& settings, const Results& results);
void trace_gauges(Tasks& tasks, const Settings& settings, const Scene& scene,
                  const Results& results);

}  // namespace selvage::components::radiation
