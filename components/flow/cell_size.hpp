// The size of a cell in the components that follow Uintah, where an axis of one cell counts too.
#pragma once

#include <selvage/selvage.hpp>

namespace selvage::components {

/// Unlike the grid's own, it is not 0 along such an axis.
inline Vec3 inverse_spacing(const Grid& grid) {
  return {1 / grid.spacing[0], 1 / grid.spacing[1], 1 / grid.spacing[2]};
}
inline double cell_volume(const Grid& grid) {
  return grid.spacing[0] * grid.spacing[1] * grid.spacing[2];
}

}  // namespace selvage::components
