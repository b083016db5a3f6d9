// An ideal gas, which its compression heats.
#include "mpm/models/models.hpp"

namespace selvage::components::solids {
namespace {

struct IdealGas {
  double gamma;
  double specific_heat;
  double reference;
  double first_density;

  IdealGas(const Input& block, Material& material)
      : gamma(block.get<double>("gamma")),
        specific_heat(positive(block, "specific_heat")),
        reference(block.get("Pref", 101325.0)),
        first_density(material.density) {
    if (gamma <= 1) block.child("gamma").fail("<gamma> is out of range", "Use a number above 1");
    block.ignore("UseArtificialViscosity", "<artificial_viscosity> in <MPM> decides that");
    material.is_thermal = true;
    material.volume_law = {.kind = VolumeLaw::Kind::ideal_gas, .constants = {gamma, specific_heat}};
  }

  double first_stiffness(double temperature) const {
    return gamma * (gamma - 1) * first_density * specific_heat * temperature;
  }

  SELVAGE_FUNCTION void respond(MaterialPoint& point) const {
    const double pressure = (gamma - 1) * point.density * specific_heat * point.temperature;
    point.stress = diagonal(reference - pressure);
    point.stiffness = gamma * pressure;
    point.heating = pressure * (1 - point.j / determinant(point.before)) /
                    (point.density * specific_heat * point.dt);
    point.viscosity.linear = 0;  // Uintah's own coefficients for a gas
    point.viscosity.quadratic = 6.25 * point.viscosity.spacing * point.viscosity.spacing;
  }
};

}  // namespace

std::unique_ptr<Solid> ideal_gas(const Input& block, Material& material) {
  return solid<IdealGas>(block, material);
}

}  // namespace selvage::components::solids
