// Sides that let waves out, by the locally one-dimensional inviscid relations of Sutherland and
// Kennedy (J. Comput. Phys. 191 (2003), 502-524), in the form that Uintah gives them.
#pragma once

#include "ice/sides.hpp"

namespace selvage::components::fluids {

/// These two set the extra cells of a zone, for the labels that are LODI there.
void extend_lodi_pressure(Tasks& tasks, const Settings& settings, const Zone& zone,
                          const CellField<double>& field);
void extend_lodi_state(Tasks& tasks, const Settings& settings, const Zone& zone, bool is_conserved,
                       const CellField<State>& state);
/// The Mach numbers that the next step needs, and the amplitudes of the waves for the output.
void measure_lodi(Tasks& tasks, const Settings& settings, const Sides& sides, bool is_initial);

}  // namespace selvage::components::fluids
