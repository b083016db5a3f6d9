// Limits on the step size that several components share.
#pragma once

#include <selvage/selvage.hpp>

#include <cmath>
namespace selvage::components {

/// Forward Euler on the 7-point Laplacian is stable up to this step.
inline double diffusion_limit(const Grid& grid, double diffusivity) {
  const Vec3 inverse = grid.inverse_spacing();
  return 1 / (2 * diffusivity * dot(inverse, inverse));
}

}  // namespace selvage::components
