// Means of G = exp(ir) / r over the points of two triangles. Lengths are in radians of the wave.
#pragma once

#include <selvage/matrix_view.hpp>

#include "boundary_elements/surface.hpp"

namespace selvage::components::radar {

/// By the corners p and q of the two triangles: the mean of G ((x - p).(y - q) / 4 - 1).
using ElementMatrix = std::array<std::array<Complex, 3>, 3>;

/// If they are near, 1 / r is integrated over `inner` in closed form, so that should be the larger.
ElementMatrix element_matrix(const bem::Triangle& outer, const bem::Triangle& inner);

}  // namespace selvage::components::radar
