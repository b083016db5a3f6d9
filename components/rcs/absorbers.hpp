// The electric field equation has no unique solution where the inside of a closed body resonates.
// Small matched dipoles in there damp those modes. The true field inside is zero, so they carry no
// current and change no result, and the matrix stays symmetric.
#pragma once

#include "rcs/conductor.hpp"

namespace selvage::components::radar {

/// Two triangles for each dipole, whose common edge is opposite their first corners.
bem::Surface absorbers_in(const Conductor& conductor, double wavelength);

}  // namespace selvage::components::radar
