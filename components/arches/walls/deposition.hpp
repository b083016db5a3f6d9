// What the model `rate_deposition` gives to the particles' equations.
#pragma once

#include <string>

namespace selvage::components::fire::label {

/// The mass of a class that leaves a cell of gas by sticking to the walls around it, in kg/(m^3 s):
/// the sum of |RateDeposition| times the area over its faces, for each volume. It is 0 at the
/// start, and renewed in `Phase::end_stage`.
inline std::string sticking(int number) { return ".sticking_" + std::to_string(number); }

}  // namespace selvage::components::fire::label
