// The constitutive models. A new one is a struct like these, and an entry in `Model`.
#pragma once

#include <selvage/input.hpp>
#include <selvage/math.hpp>

#include <variant>

#include "tensor.hpp"

namespace selvage::components::solids {

struct Strain {
  Tensor b;  ///< F F^T, of the deformation gradient F.
  double j;  ///< det F, which is positive.
};

struct Response {
  Tensor stress;
  double stiffness;  ///< The present density times the square of the fastest wave's speed.
};

struct NeoHookean {
  static constexpr const char* name = "comp_neo_hook";
  static NeoHookean read(const Input& block);

  double bulk;
  double shear;

  constexpr double first_stiffness() const { return bulk + 4 * shear / 3; }

  SELVAGE_FUNCTION Response respond(const Strain& strain) const {
    const Tensor b = isochoric(strain);
    const double pressure = 0.5 * bulk * (strain.j - 1 / strain.j);
    return {diagonal(pressure) + (shear / strain.j) * (b - diagonal(trace(b) / 3)),
            first_stiffness()};
  }

  /// Per initial volume.
  SELVAGE_FUNCTION double energy(const Strain& strain) const {
    return 0.5 * bulk * (0.5 * (strain.j * strain.j - 1) - math::log(strain.j)) +
           0.5 * shear * (trace(isochoric(strain)) - 3);
  }

  SELVAGE_FUNCTION static Tensor isochoric(const Strain& strain) {
    const double root = strain.j == 1 ? 1 : math::inverse_cube_root(strain.j);
    return root * root * strain.b;
  }
};

struct MooneyRivlin {
  static constexpr const char* name = "comp_mooney_rivlin";
  static MooneyRivlin read(const Input& block);

  double c1;
  double c2;
  double poisson;
  double c3 = c1 / 2 + c2;
  double c4 = (c1 * (5 * poisson - 2) + c2 * (11 * poisson - 5)) / (2 * (1 - 2 * poisson));

  constexpr double first_stiffness() const {
    return 4 * (c1 + c2) * (1 - poisson) / (1 - 2 * poisson);
  }

  SELVAGE_FUNCTION Response respond(const Strain& strain) const {
    const Tensor square = product(strain.b, strain.b);
    const double i1 = trace(strain.b);
    const double i2 = 0.5 * (i1 * i1 - trace(square));
    const double i3 = strain.j * strain.j;
    const double inverse = 1 / strain.j;
    const double squeeze = 2 * c3 / (i3 * i3 * i3);
    const Tensor stress =
        2 * inverse *
        ((c1 + i1 * c2) * strain.b - c2 * square + diagonal(i3 * (2 * c4 * (i3 - 1) - squeeze)));
    double least = stress[0] < stress[4] ? stress[0] : stress[4];
    least = stress[8] < least ? stress[8] : least;
    return {stress, (4 * (c1 + c2 * i2) - least) * inverse + 8 * (squeeze + c4 * (2 * i3 - 1))};
  }

  SELVAGE_FUNCTION double energy(const Strain& strain) const {
    const double i1 = trace(strain.b);
    const double i2 = 0.5 * (i1 * i1 - trace(product(strain.b, strain.b)));
    const double i3 = strain.j * strain.j;
    return c1 * (i1 - 3) + c2 * (i2 - 3) + c3 * (1 / (i3 * i3) - 1) + c4 * (i3 - 1) * (i3 - 1);
  }
};

using Model = std::variant<NeoHookean, MooneyRivlin>;

}  // namespace selvage::components::solids
