// A compressible neo-Hookean solid.
#include <selvage/math.hpp>

#include "elastic.hpp"
#include "reading.hpp"

namespace selvage::components::solids {
namespace {

struct NeoHookean {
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

NeoHookean read_neo_hookean(const Input& block) {
  refuse_if_true(block, {"usePlasticity", "useInitialStress"});
  ignore_tags(block, {"hardening_modulus", "yield_distrib", "yield_range", "yield_stress"},
              "there is no plasticity");
  block.ignore("useModifiedEOS", "the material meets no fluid");
  return {positive(block, "bulk_modulus"), block.non_negative<double>("shear_modulus")};
}

}  // namespace

std::unique_ptr<Solid> make_neo_hookean(const Input& block) {
  return std::make_unique<Elastic<NeoHookean>>(read_neo_hookean(block));
}

}  // namespace selvage::components::solids
