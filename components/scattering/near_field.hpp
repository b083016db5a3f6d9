// Integrals over two triangles that are close, touch or are the same.
#pragma once

#include <selvage/matrix_view.hpp>

#include "boundary_elements/surface.hpp"

namespace selvage::components::bem {

/// The mean of exp(ikr) / r over all pairs of one triangle's points.
Complex mean_within(const Triangle& triangle, double wavenumber);

/// The same over pairs from two triangles. It is more accurate if `outer` is the smaller.
Complex mean_between(const Triangle& outer, const Triangle& inner, double wavenumber);

}  // namespace selvage::components::bem
