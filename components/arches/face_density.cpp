#include "arches/face_density.hpp"

namespace selvage::components::fire {
namespace {

/// It limits the volume of a kilogram, which is linear in the scalars where volumes add.
struct FindDrift {
  static constexpr HeavyKernel on_gpu{};
  Limiter limiter;

  SELVAGE_FUNCTION double volume_on_face(const In<double>& density, const Int3& upwind,
                                         Openings open, int axis, int sign) const {
    const Int3 step = sign * unit(axis);
    const double own = 1 / density[upwind];
    const double before = density[upwind - step];
    double behind = 0;
    if (open.is_open(-1 * step)) {
      behind = open.is_at_side(axis, -sign) ? 2 * (own - 2 / (density[upwind] + before))
                                            : own - 1 / before;
    }
    return own + 0.5 * limiter.difference(behind, 1 / density[upwind + step] - own);
  }

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> density,
                                  In<Vec3> velocity, Out<Vec3> drift) const {
    const Openings open{openings[p]};
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      drift[p][axis] = 0;
      if (!open.has_open_face(axis, -1) || open.is_at_side(axis, -1)) continue;
      const double speed = velocity.component(p, axis);
      const Int3 upwind = speed > 0 ? p - unit(axis) : Int3(p);
      const double volume =
          volume_on_face(density, upwind, {openings[upwind]}, axis, speed > 0 ? 1 : -1);
      drift[p][axis] = speed * (1 / (volume * on_face(density, p, axis)) - 1);
    }
  }
};

struct AddDrift {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> velocity, Optional<In<Vec3>> drift,
                                  Out<Vec3> carrier) const {
    carrier[p] = drift ? velocity[p] + drift[p] : velocity[p];
  }
};

}  // namespace

std::optional<CellField<Vec3>> find_drift(Stage& stage) {
  const std::optional<Limiter>& limiter = stage.setup.density_limiter;
  if (!limiter) return std::nullopt;
  CellField<Vec3> drift(".drift " + std::to_string(stage.number), ExtraCells{1});
  stage.tasks.kernel("drift", FindDrift{*limiter}, reads(openings(), to_low_faces),
                     stage.read(label::density, halo::faces(2)), stage.read<Vec3>(label::velocity),
                     computes(drift));
  stage.tasks.kernel("side", Fill<Vec3>{}, on(region::extra()), computes(drift));
  return drift;
}

void find_carrier(Stage& stage, const std::optional<CellField<Vec3>>& drift) {
  if (!stage.setup.density_limiter) return;
  const Version<Vec3> velocity = stage.newest<Vec3>(label::velocity);
  stage.tasks.kernel("drift", AddDrift{}, on(region::all()), velocity.read(),
                     only_if(drift.has_value(), reads(drift.value_or(velocity.field))),
                     computes(stage.renew<Vec3>(carrier_label(stage.setup), region::all())));
}

}  // namespace selvage::components::fire
