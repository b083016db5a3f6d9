// The value that convection takes through a face.
#pragma once

#include <selvage/math.hpp>

#include "arches/openings.hpp"

namespace selvage::components::fire {

struct Limiter {
  double steepest = 0;  ///< Sweby's beta: 0 for upwind, 1 for minmod and 2 for superbee.
  bool is_central = false;
  bool is_van_leer = false;

  /// The limited difference, from those behind the upwind cell and across the face.
  SELVAGE_FUNCTION double difference(double behind, double across) const {
    if (is_central) return across;
    const double product = behind * across;
    if (is_van_leer) return product > 0 ? 2 * product / (behind + across) : 0;
    const double a = std::abs(behind);
    const double b = std::abs(across);
    const double size = math::max(math::min(steepest * a, b), math::min(a, steepest * b));
    return product > 0 ? std::copysign(size, across) : 0;
  }

  /// On the face of cell `p` towards `sign`, for a velocity along the axis. It needs
  /// `halo::faces(2)`. At a side it is the boundary's value, but for what leaves through an OpenBC.
  SELVAGE_FUNCTION double on_face(const In<double>& field, const Int3& p, Openings open, int axis,
                                  int sign, double velocity) const {
    const Int3 step = sign * unit(axis);
    const double own = field[p];
    const double next = field[p + step];
    const double before = field[p - step];
    const double further = field[p + 2 * step];
    const bool leaves = sign * velocity > 0;
    const double from_own = open.is_open(-1 * step) ? own - before : 0;
    const double from_next = open.is_open_further(axis, sign) ? next - further : 0;
    const double limited =
        (leaves ? own : next) +
        0.5 * difference(leaves ? from_own : from_next, leaves ? next - own : own - next);
    const double on_side = leaves && open.is_at_ambient(axis, sign) ? own : 0.5 * (own + next);
    return open.is_at_side(axis, sign) ? on_side : limited;
  }
};

/// Values within `tolerance` of a bound are set to it.
struct Clipping {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  double tolerance = 0;

  SELVAGE_FUNCTION bool takes(double value) const {
    return value < low + tolerance || value > high - tolerance;
  }
  SELVAGE_FUNCTION double operator()(double value) const {
    const double raised = value < low + tolerance ? low : value;
    return raised > high - tolerance ? high : raised;
  }
};

/// From the <conv_scheme> and the <Clipping> of an equation.
Limiter read_limiter(const Input& equation);
Clipping read_clipping(const Input& equation);

}  // namespace selvage::components::fire
