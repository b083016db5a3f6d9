// A viscous liquid with Tait's equation of state.
#include "mpm/models/models.hpp"

namespace selvage::components::solids {
namespace {

struct Water {
  double bulk;
  double viscosity;
  double gamma;

  Water(const Input& block, Material& material)
      : bulk(positive(block, "bulk_modulus")),
        viscosity(block.non_negative<double>("viscosity")),
        gamma(positive(block, "gamma")) {
    material.viscosity = viscosity;
    material.removes_inverted = true;
    material.volume_law = {VolumeLaw::Kind::neo_hookean, bulk};
  }

  /// Uintah leaves gamma out of the first step, in which the liquid has no stress yet.
  double first_stiffness(double /*temperature*/) const { return bulk; }

  SELVAGE_FUNCTION void respond(MaterialPoint& point) const {
    const double compression = math::pow(point.j, -gamma);
    point.stress =
        diagonal(bulk * (1 - compression)) + 2 * viscosity * deviator(point.stretching());
    point.stiffness = gamma * bulk * compression;
    point.bulk = bulk;
  }
};

}  // namespace

std::unique_ptr<Solid> water(const Input& block, Material& material) {
  return solid<Water>(block, material);
}

}  // namespace selvage::components::solids
