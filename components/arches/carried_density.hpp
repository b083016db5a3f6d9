// The density that follows from continuity alone. Uintah's scheme takes it as a guess until the
// table is read. The conservative scheme keeps it, so mass and scalars are conserved to rounding,
// and the pressure draws it towards the table's.
#pragma once

#include "arches/flow.hpp"

namespace selvage::components::fire {

/// An Euler step, with the newest sources of mass.
Version<> carry_density(Stage& stage, const StageStart& start);
void check_density_guess(Stage& stage);
/// Its mean with the start of the step.
void blend_carried_density(Stage& stage);
/// Puts that in the place of the table's density, and finds the rate that closes the gap.
void adopt_carried_density(Stage& stage, const CellField<double>& density);
CellField<double> relaxation_rate(const Stage& stage);

}  // namespace selvage::components::fire
