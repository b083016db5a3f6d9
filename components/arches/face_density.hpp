// The density on a face, limited as the scalars are. With the mean of two cells, light gas that
// flows into heavy gas would move several times the volume that its velocity says.
//
// The mass flux is then the mean density times a *carrier*: the velocity plus a *drift*, which
// follows from the velocity before the projection, so that the Poisson equation stays as it is.
#pragma once

#include "arches/flow.hpp"

namespace selvage::components::fire {

/// There is none if the faces take the mean density.
std::optional<CellField<Vec3>> find_drift(Stage& stage);
/// From the newest velocity.
void find_carrier(Stage& stage, const std::optional<CellField<Vec3>>& drift);

}  // namespace selvage::components::fire
