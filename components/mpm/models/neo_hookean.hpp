// What the elastic and the plastic neo-Hookean solids share.
#pragma once

#include "mpm/models/models.hpp"

namespace selvage::components::solids {

class NeoHookeanStress {
 public:
  NeoHookeanStress(const Input& block, Material& material)
      : expansion_(material.element.get("linear_thermal_expansion_coef", 0.0)) {
    if (block.get("useInitialStress", false)) {
      material.first_pressure = block.get("initial_pressure", 0.0);
      const double strain = material.first_pressure / positive(block, "bulk_modulus");
      material.first_j = std::hypot(1, strain) - strain;
    } else {
      block.ignore("initial_pressure", "<useInitialStress> is false");
    }
    set_volume_law(block, material, material.meets_fluids ? positive(block, "bulk_modulus") : 0);
    ignore_tags(block, {"reduction_factor", "strain_limit"}, "Uintah has no use for it either");
    if (expansion_ == 0) return;
    material.is_thermal = true;
    room_ = material.element.get<double>("room_temp");
    thermal_j_ = material.add_history("p.JThermal", 1);
  }

  /// `b` is the elastic part of F F^T, scaled to a determinant of 1.
  SELVAGE_FUNCTION void set(MaterialPoint& point, const Tensor& b, double bulk,
                            double shear) const {
    const double j = point.j;
    const double inverse = 1 / j;
    double strain = j - inverse;
    if (expansion_ != 0) {
      const double stretch = 1 + expansion_ * (point.temperature - room_);
      const double thermal = point.history[thermal_j_] = stretch * stretch * stretch;
      strain -= thermal - 1 / thermal;
    }
    point.stress = diagonal(0.5 * bulk * strain) + (shear * inverse) * deviator(b);
    point.stiffness = bulk + shear * (4.0 / 3);
    point.bulk = bulk;
    if (point.has_failed) return;
    point.energy =
        0.5 * inverse * (bulk * (0.5 * (j * j - 1) - math::log(j)) + shear * (trace(b) - 3));
  }

  /// The factor that scales such a tensor, if the determinant of its F is `j`.
  SELVAGE_FUNCTION static double isochoric(double j) {
    const double root = j == 1 ? 1 : math::inverse_cube_root(j);
    return root * root;
  }

 private:
  double expansion_;
  double room_ = 0;
  int thermal_j_ = 0;
};

}  // namespace selvage::components::solids
