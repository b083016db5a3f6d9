// A body without stress, for a contact to move.
#include "mpm/models/models.hpp"

namespace selvage::components::solids {
namespace {

struct Rigid {
  Rigid(const Input& block, Material& material) {
    if (material.meets_fluids)
      material.volume_law = {VolumeLaw::Kind::rigid, positive(block, "bulk_modulus")};
    else
      block.ignore("bulk_modulus", "a rigid material has no stress");
    ignore_tags(block, {"shear_modulus", "G", "K", "alpha", "coeff_thermal_expansion"},
                "a rigid material has no stress");
  }

  static double first_stiffness(double /*temperature*/) { return 0; }
  SELVAGE_FUNCTION static void respond(MaterialPoint& point) { point.viscosity = {}; }
};

}  // namespace

std::unique_ptr<Solid> rigid(const Input& block, Material& material) {
  return solid<Rigid>(block, material);
}

}  // namespace selvage::components::solids
