// How much of what hits a wall stays on it.
#pragma once

#include "arches/walls/ash.hpp"

namespace selvage::components::fire::wall {

/// The fields of each class that `Sticking` reads, in the order of their list.
struct Role {
  enum : std::uint8_t { u, v, w, weight, density, size, temperature, peak, count };
};

/// Of one class on one face.
struct Impact {
  double flux;        ///< Of mass along the axis, in the cell of gas.
  double towards;     ///< The same towards the wall, if that is where it goes, and else 0.
  double stickiness;  ///< The particles' own.
  double share;       ///< What stays.

  constexpr double stuck() const { return towards * share; }
  constexpr double rebounded() const { return towards * (1 - share); }
};

struct Sticking {
  Viscosity viscosity;
  double melting = 0;  ///< Ash that has never been as hot does not stick.

  /// `labels` gets those of the `Role`s of each class.
  static Sticking read(const Input& block, Setup& setup, std::vector<std::string>& labels);

  SELVAGE_FUNCTION double stickiness(double t, double peak) const {
    const double sticky_viscosity = 100;
    return peak >= melting ? math::min(1, sticky_viscosity / viscosity(math::max(t, 273))) : 0;
  }
  /// A deposit counts as having been at 2000 K.
  SELVAGE_FUNCTION double of_surface(double t) const { return stickiness(t, 2000); }

  SELVAGE_FUNCTION static double mass(const PerMaterial<In<double>>& particles, const Int3& cell,
                                      int n) {
    const double d = particles(cell, Role::count * n + Role::size);
    return particles(cell, Role::count * n + Role::density) * std::numbers::pi / 6 * d * d * d;
  }

  /// For a wall beyond that `face` of a cell of gas, whose own stickiness is `surface`.
  SELVAGE_FUNCTION Impact operator()(const PerMaterial<In<double>>& particles, const Int3& cell,
                                     int n, int face, double surface) const {
    const auto value = [&](int role) { return particles(cell, Role::count * n + role); };
    const double flux = mass(particles, cell, n) * value(Role::weight) * value(face / 2);
    const double own = stickiness(value(Role::temperature), value(Role::peak));
    // The root of share^2 = own share + (1 - own) surface.
    const double share = 0.5 * (own + std::sqrt(own * own + 4 * (1 - own) * surface));
    return {flux, math::max(face % 2 == 0 ? -flux : flux, 0), own, math::min(share, 1)};
  }
};

}  // namespace selvage::components::fire::wall
