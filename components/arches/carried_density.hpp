// The conservative scheme. Its density follows from continuity alone, so mass and scalars are
// conserved to rounding, and the pressure draws it towards the table's.
#pragma once

#include "arches/flow.hpp"

namespace selvage::components::fire {

/// An Euler step, and its mean with the start. The next reading of the table takes the result.
void carry_density(Stage& stage, const StageStart& start);
void blend_carried_density(Stage& stage);
/// Puts that in the place of the table's density, and finds the rate that closes the gap.
void adopt_carried_density(Stage& stage, const CellField<double>& density);
CellField<double> relaxation_rate(const Stage& stage);

}  // namespace selvage::components::fire
