// The texts of one frequency's files.
#pragma once

#include "rcs/solution.hpp"

namespace selvage::components::radar {

std::string monostatic_table(const Settings& settings, double frequency, const Solution& solution);
std::string bistatic_table(const Settings& settings, double frequency, const Solution& solution);
/// As VTK's PolyData, for the radar of that number in `Settings::currents`.
std::string currents_file(const Settings& settings, const Solution& solution, std::size_t radar);
/// As SVG: VV and HH over the angle with more values, at the first value of the other.
std::string monostatic_plot(const Sweep& radars, double frequency, const Solution& solution);

}  // namespace selvage::components::radar
