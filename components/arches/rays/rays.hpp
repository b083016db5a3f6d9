#pragma once

#include "arches/models/models.hpp"

namespace selvage::components::fire {

/// The source rmcrt_radiation.
void add_ray_tracing(Catalogue& catalogue);

}  // namespace selvage::components::fire
