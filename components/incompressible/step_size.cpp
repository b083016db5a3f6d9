// The limits that advection, diffusion, moving walls and gravity set for the step.
#include "flow/staggered.hpp"
#include "model.hpp"

namespace selvage::components::flow {
namespace {

constexpr double step_safety = 0.9;
// How far the scheme is stable along the imaginary and the negative real axis.
constexpr double advection_limit = 1.73;
constexpr double diffusion_limit = 2.51;

struct StableStep {
  Vec3 inverse_spacing;
  Fluid fluid;
  Vec3 wall_speed;

  KOKKOS_FUNCTION void operator()(Point p, Read u, Read v, Read w, Read eddy, double& dt) const {
    dt = step_safety / steps_per_time(p, u, v, w, eddy);
  }

  KOKKOS_FUNCTION double steps_per_time(Int3 cell, const Read& u, const Read& v, const Read& w,
                                        const Read& eddy) const {
    const double advection = crossings<0>(u, cell) + crossings<1>(v, cell) + crossings<2>(w, cell);
    // The eddy stress is quadratic in the strain, so a disturbance meets twice the viscosity.
    const double mixing = std::fmax(fluid.viscosity + 2 * eddy[cell],
                                    fluid.diffusivity + eddy[cell] / fluid.turbulent_schmidt);
    const double diffusion = 4 * mixing * dot(inverse_spacing, inverse_spacing);
    return advection / advection_limit + diffusion / diffusion_limit;
  }

  template <int A>
  KOKKOS_FUNCTION double crossings(const Read& speed, Int3 cell) const {
    const double fastest = std::fmax(std::fabs(speed[cell]), std::fabs(speed[cell + unit(A)]));
    return std::fmax(fastest, wall_speed[A]) * inverse_spacing[A];
  }
};

/// The speed that the fluid gains within the step counts too. That also bounds the frequency of
/// internal waves.
struct StableUnderGravity {
  StableStep plain;
  Gravity gravity;
  Vec3 unsupported;  ///< 1 along each axis on which the pressure need not carry the whole weight.

  KOKKOS_FUNCTION void operator()(Point p, Read u, Read v, Read w, Read eddy, Read scalar,
                                  double& dt) const {
    double lightest = gravity.excess(scalar[p]);
    double heaviest = lightest;
    SELVAGE_UNROLL
    for (int side = 0; side < 6; ++side) {  // On the faces, the values of the walls count.
      const Int3 neighbour = p + outward(static_cast<Face>(side));
      const double excess = gravity.excess(0.5 * (scalar[p] + scalar[neighbour]));
      lightest = std::fmin(lightest, excess);
      heaviest = std::fmax(heaviest, excess);
    }
    double falling = 0;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      falling += std::fabs(gravity.acceleration[axis]) * plain.inverse_spacing[axis] *
                 std::fmax(unsupported[axis] + heaviest, -(unsupported[axis] + lightest));
    }
    const double rate = plain.steps_per_time(p, u, v, w, eddy);
    dt = 2 * step_safety / (rate + std::sqrt(square(rate) + 4 * falling));
  }
};

/// For the cells beside a wall whose velocity is a formula.
struct StableBesideWall {
  StableStep plain;
  Formula velocity;
  Face face;

  KOKKOS_FUNCTION void operator()(Point p, Read u, Read v, Read w, Read eddy, double& dt) const {
    Vec3 wall = p.position();
    wall[axis_of(face)] += 0.5 * sign_of(face) * p.spacing()[axis_of(face)];
    StableStep local = plain;
    for (int axis = 0; axis < 3; ++axis) {
      const double speed = std::fabs(velocity(wall, p.time() + p.dt(), axis));
      local.wall_speed[axis] = std::fmax(plain.wall_speed[axis], speed);
    }
    local(p, u, v, w, eddy, dt);
  }
};

/// The cells that a given velocity crosses in this step, at the times that its stages see.
struct WallCourant {
  Vec3 inverse_spacing;
  Formula velocity;

  KOKKOS_FUNCTION void operator()(Point p, double& courant, double& faults) const {
    const auto at = [&](double fraction) {
      double sum = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const double speed = velocity(p.position(), p.time() + fraction * p.dt(), axis);
        sum += std::fabs(speed) * inverse_spacing[axis];
      }
      return sum * p.dt();
    };
    const double middle = at(0.5);
    const double end = at(1);
    const bool is_finite = std::isfinite(middle + end);
    courant = is_finite ? std::fmax(middle, end) : 0;
    faults = is_finite ? 0 : 1;
  }
};

Vec3 fastest_constant_wall(const Sides& sides) {
  Vec3 fastest{};
  for (const Zone& zone : sides.zones()) {
    for (int axis = 0; axis < 3 && zone.velocity.is_constant(); ++axis) {
      fastest[axis] = std::max(fastest[axis], std::abs(zone.velocity({}, 0, axis)));
    }
  }
  return fastest;
}

}  // namespace

void declare_stable_step(Tasks& tasks, const Model& model) {
  // A regrid may bring the finest level to any cell before the step is taken.
  const GridLevel finest = tasks.levels().back();
  const Grid& grid = finest.is_regridded ? finest.grid : tasks.grid();
  const auto& [u, v, w] = model.state.velocity;
  const Gravity& gravity = model.settings.gravity;
  const StableStep plain{grid.inverse_spacing(), model.settings.fluid,
                         fastest_constant_wall(model.sides)};
  const Where on_cells = on(region::domain(), Centring::cell);
  if (gravity.acceleration == Vec3{}) {
    tasks.kernel("stable step", plain, on_cells, reads(u, across(0)), reads(v, across(1)),
                 reads(w, across(2)), reads(model.state.eddy), computes(model.stable_step));
  } else {
    Vec3 unsupported{};
    for (int axis = 0; axis < 3; ++axis) {
      unsupported[axis] = grid.periodic[axis] != 0 || model.sides.has(&Zone::is_outflow) ? 1 : 0;
    }
    tasks.kernel("stable step", StableUnderGravity{plain, gravity, unsupported}, on_cells,
                 reads(u, across(0)), reads(v, across(1)), reads(w, across(2)),
                 reads(model.state.eddy), reads(model.state.scalar, halo::faces(1)),
                 computes(model.stable_step));
  }
  for (const Zone& zone : model.sides.zones()) {
    if (zone.velocity.is_constant()) continue;
    tasks.kernel("stable step on " + std::string(name_of(zone.face)),
                 StableBesideWall{plain, zone.velocity, zone.face},
                 on(tasks.side_part(zone.face, zone.part, Centring::cell), Centring::cell),
                 reads(u, across(0)), reads(v, across(1)), reads(w, across(2)),
                 reads(model.state.eddy), computes(model.stable_step));
  }
}

void declare_step_control(Tasks& tasks, const Model& model) {
  tasks.step_size(model.stable_step, [](const StepEnd& /*end*/, double step) {
    return StepProposal{step, step / step_safety};
  });
  if (!model.sides.has(&Zone::has_timed_velocity)) return;
  // The proposal knows only the present speed of a wall, which may be about to start.
  const Max<> courant("wall_courant_number");
  const Sum<> faults(".faces_not_finite");
  for (const Zone& zone : model.sides.zones()) {
    if (!zone.has_timed_velocity()) continue;
    tasks.kernel("Courant number on " + std::string(name_of(zone.face)),
                 WallCourant{tasks.grid().inverse_spacing(), zone.velocity}, zone.on_faces(),
                 computes(courant), computes(faults));
  }
  tasks.redo_if(when([](double cells) { return cells > 1.001 * advection_limit; }, courant),
                "a given velocity has outgrown the step");
  tasks.fail_if(when([](double count) { return count > 0; }, faults),
                "the formula of a <BCType> for the velocity is not finite");
}

}  // namespace selvage::components::flow
