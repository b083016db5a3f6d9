// What a scalar's equation moves through the faces of a cell.
#pragma once

#include "arches/flow.hpp"

namespace selvage::components::fire {

struct ScalarViews {
  In<std::int64_t> openings;
  In<double> density;
  In<Vec3> velocity;
  In<double> eddy;
  In<double> scalar;
  Optional<In<double>> molecular;
};

/// Into a cell, for each volume and time.
struct ScalarGain {
  double mass = 0;
  double convected = 0;
  double diffused = 0;
};

struct ScalarFlux {
  ScalarFlux(const Scalar& scalar, const Grid& grid)
      : inverse(inverse_spacing(grid)),
        limiter(scalar.limiter),
        convection(scalar.is_convected ? 1 : 0),
        diffusivity(scalar.diffuses ? scalar.diffusivity : 0),
        inverse_prandtl(scalar.diffuses ? 1 / scalar.prandtl : 0) {}

  /// As in Uintah, only a diffusivity that is a field acts through the sides.
  SELVAGE_FUNCTION void add(ScalarGain& gain, const ScalarViews& gas, const Int3& p, int axis,
                            int sign) const {
    const Openings open{gas.openings[p]};
    const Int3 other = p + sign * unit(axis);
    const double speed = gas.velocity.component(sign > 0 ? other : p, axis);
    const double density = 0.5 * (gas.density[p] + gas.density[other]);
    const double scale = open.has_open_face(axis, sign) ? inverse[axis] : 0;
    const double inflow = -sign * scale * density * speed;
    const double own =
        gas.molecular ? 0.5 * (gas.molecular[p] + gas.molecular[other]) : diffusivity;
    const double mixing = density * own + 0.5 * (gas.eddy[p] + gas.eddy[other]) * inverse_prandtl;
    const double spread = gas.molecular || !open.is_at_side(axis, sign) ? scale : 0;
    gain.mass += inflow;
    gain.convected += convection * inflow * limiter.on_face(gas.scalar, p, open, axis, sign, speed);
    gain.diffused += spread * inverse[axis] * mixing * (gas.scalar[other] - gas.scalar[p]);
  }

  SELVAGE_FUNCTION ScalarGain of_cell(const ScalarViews& gas, const Int3& p) const {
    ScalarGain gain;
    add(gain, gas, p, 0, -1);
    add(gain, gas, p, 0, 1);
    add(gain, gas, p, 1, -1);
    add(gain, gas, p, 1, 1);
    add(gain, gas, p, 2, -1);
    add(gain, gas, p, 2, 1);
    return gain;
  }

  Vec3 inverse;
  Limiter limiter;
  double convection;
  double diffusivity;
  double inverse_prandtl;
};

/// Declares a kernel that takes the members of `ScalarViews` first.
template <class Kernel, class... Arguments>
void with_scalar(Stage& stage, const char* name, const Kernel& kernel, const Where& where,
                 const Scalar& scalar, const Version<>& value, const StageStart& start,
                 const Arguments&... arguments) {
  const Halo faces = halo::faces(1);
  stage.tasks.kernel(name, kernel, where, reads(openings()), start.density.read(faces),
                     start.carrier.read(to_high_faces), start.eddy_viscosity.read(faces),
                     value.read(halo::faces(2)),
                     only_if(scalar.diffuses && scalar.diffusivity_label,
                             stage.read(scalar.diffusivity_label.value_or(".none"), faces)),
                     arguments...);
}

}  // namespace selvage::components::fire
