#include "ice/models/models.hpp"

namespace selvage::components::fluids {

Models shipped_models() {
  Models models;
  models.add("PassiveScalar", passive_scalar);
  models.add("JWLpp", jwl_plus_plus);
  models.add("Simple_Burn", simple_burn);
  models.add("Steady_Burn", steady_burn);
  models.add("Unsteady_Burn", unsteady_burn);
  models.add("DDT1", deflagration_to_detonation);
  return models;
}

}  // namespace selvage::components::fluids
