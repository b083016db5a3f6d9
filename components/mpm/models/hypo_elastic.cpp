// Hooke's law for the rates. As in Uintah the stress does not turn with the material.
#include "mpm/models/models.hpp"

namespace selvage::components::solids {
namespace {

struct HypoElastic {
  double bulk;
  double shear;
  ThermalStrain thermal;

  HypoElastic(const Input& block, Material& material)
      : bulk(positive(block, "K")),
        shear(block.non_negative<double>("G")),
        thermal(block, "alpha", material) {
    material.volume_law = {VolumeLaw::Kind::linear, bulk};
  }

  double first_stiffness(double /*temperature*/) const { return bulk + 4 * shear / 3; }

  SELVAGE_FUNCTION void respond(MaterialPoint& point) const {
    const Tensor strain = point.dt * thermal.mechanical_stretching(point);
    const Tensor change = 2 * shear * deviator(strain) + diagonal(bulk * trace(strain));
    point.energy = dot(strain, point.stress + 0.5 * change);
    point.stress += change;
    point.stiffness = bulk + shear * (4.0 / 3);
    point.bulk = bulk;
  }
};

}  // namespace

std::unique_ptr<Solid> hypo_elastic(const Input& block, Material& material) {
  return solid<HypoElastic>(block, material);
}

}  // namespace selvage::components::solids
