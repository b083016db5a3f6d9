// The shipped material models. Each has a file of its own, and an entry in `shipped_models`.
#pragma once

#include <selvage/components/mpm.hpp>

#include "reading.hpp"

namespace selvage::components::solids {

std::unique_ptr<Solid> elastic_plastic(const Input& block, Material& material);
std::unique_ptr<Solid> hypo_elastic(const Input& block, Material& material);
std::unique_ptr<Solid> ideal_gas(const Input& block, Material& material);
std::unique_ptr<Solid> mooney_rivlin(const Input& block, Material& material);
std::unique_ptr<Solid> neo_hookean(const Input& block, Material& material);
std::unique_ptr<Solid> neo_hookean_plastic(const Input& block, Material& material);
std::unique_ptr<Solid> neo_hookean_varying(const Input& block, Material& material);
std::unique_ptr<Solid> rigid(const Input& block, Material& material);
std::unique_ptr<Solid> thomsen_hartka_water(const Input& block, Material& material);
std::unique_ptr<Solid> visco_scram(const Input& block, Material& material);
std::unique_ptr<Solid> water(const Input& block, Material& material);

/// For the models that have Uintah's <useModifiedEOS>.
inline void set_volume_law(const Input& block, Material& material, double bulk) {
  if (!material.meets_fluids) {
    block.ignore("useModifiedEOS", "the material meets no fluid");
    return;
  }
  material.volume_law = {VolumeLaw::Kind::neo_hookean, bulk, block.get("useModifiedEOS", false)};
}

/// The rate of deformation less that of thermal expansion, from the temperature of the step before.
class ThermalStrain {
 public:
  ThermalStrain(const Input& block, const std::string& tag, Material& material)
      : coefficient_(block.get(tag, 0.0)) {
    if (coefficient_ == 0) return;
    material.is_thermal = true;
    previous_ = material.add_history(
        "p.tempPrevious", [](const NewParticle& particle) { return particle.temperature; });
  }

  SELVAGE_FUNCTION Tensor mechanical_stretching(const MaterialPoint& point) const {
    if (coefficient_ == 0) return point.stretching();
    const double rate = (point.temperature - point.history[previous_]) / point.dt;
    point.history[previous_] = point.temperature;
    return point.stretching() - diagonal(coefficient_ * rate);
  }

 private:
  double coefficient_;
  int previous_ = 0;
};

/// The rotation of the material within the step. It takes `rotation_of` for both ends side by side,
/// since each pass waits for a division.
SELVAGE_FUNCTION Tensor turn_of(const MaterialPoint& point) {
  Tensor after = point.deformation;
  Tensor before = point.before;
  for (int pass = 0; pass < 100; ++pass) {
    const Tensor change = 0.5 * (inverse_transposed(after) - after);
    const Tensor other = 0.5 * (inverse_transposed(before) - before);
    after += change;
    before += other;
    if (!(dot(change, change) + dot(other, other) > 1e-15)) break;
  }
  return product(after, transposed(before));
}

}  // namespace selvage::components::solids
