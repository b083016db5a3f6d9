// The step size, and the fields and totals that only outputs take.
#include "arches/flow.hpp"

namespace selvage::components::fire {
namespace {

struct Limits {
  Vec3 inverse_spacing;
  double viscosity;

  SELVAGE_FUNCTION double step(const Vec3& velocity, double diffusivity) const {
    double rate = 1e-30 + diffusivity * dot(inverse_spacing, inverse_spacing);
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) rate += std::abs(velocity[axis]) * inverse_spacing[axis];
    return 1 / rate;
  }
};

struct StepInCells {
  static constexpr HeavyKernel on_gpu{};
  Limits limits;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<Vec3> faces,
                                  In<double> density, In<double> eddy, double& step) const {
    const Openings open{openings[p]};
    Vec3 velocity{};
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double low = faces.component(p, axis);
      const double high = faces.component(p + unit(axis), axis);
      velocity[axis] = open.is_open(-1 * unit(axis)) || open.is_at_side(axis, -1) ? low : high;
    }
    step = open.is_open() ? limits.step(velocity, (limits.viscosity + eddy[p]) / density[p])
                          : INFINITY;
  }
};

struct StepOnSides {
  static constexpr HeavyKernel on_gpu{};
  Limits limits;

  KOKKOS_FUNCTION void operator()(Point p, InTable<0> rules, In<std::int32_t> zone, In<Vec3> faces,
                                  In<double> density, In<double> eddy, double& step) const {
    const ZoneRule rule = rule_of(rules, zone[p]);
    const bool diffuses = rule.is_outlet() && density[p] > 0;
    if (rule.type != CellType::wall)
      step = limits.step(faces[p], diffuses ? (limits.viscosity + eddy[p]) / density[p] : 0);
  }
};

struct ShowComponent {
  int axis;
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> vector, Out<double> shown) const {
    shown[p] = vector.component(p, axis);
  }
};

struct ShowFlow {
  Vec3 inverse_spacing;
  double viscosity;

  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> faces, In<double> eddy,
                                  Out<double> total_viscosity, Out<double> divergence,
                                  Out<double> energy) const {
    total_viscosity[p] = viscosity + eddy[p];
    divergence[p] = Velocity{{faces}, inverse_spacing}.divergence(p);
    energy[p] = 0.5 * dot(faces[p], faces[p]);
  }
};

struct ShowVorticity {
  Vec3 inverse_spacing;

  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> centred, Out<double> x, Out<double> y,
                                  Out<double> z, Out<double> magnitude) const {
    const auto slope = [&](int component, int axis) {
      return 0.5 * inverse_spacing[axis] *
             (centred.component(p + unit(axis), component) -
              centred.component(p - unit(axis), component));
    };
    const Vec3 curl{slope(2, 1) - slope(1, 2), slope(0, 2) - slope(2, 0),
                    slope(1, 0) - slope(0, 1)};
    x[p] = curl[0];
    y[p] = curl[1];
    z[p] = curl[2];
    magnitude[p] = std::sqrt(dot(curl, curl));
  }
};

/// Of a face: 1 or -1 if a wall lies before or behind it, times `sign`.
struct ShowNormal {
  int axis;
  double sign;
  KOKKOS_FUNCTION void operator()(Point p, In<double> fraction, Out<double> normal) const {
    normal[p] = sign * (fraction[p] - fraction[p - unit(axis)]);
  }
};

struct ShowOpenFaces {
  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, Out<Vec3> shown) const {
    for (int axis = 0; axis < 3; ++axis)
      shown[p][axis] = Openings{openings[p]}.has_open_face(axis, -1) ? 1 : 0;
  }
};

struct SumEnergy {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> faces, double& energy) const {
    energy = 0.5 * dot(faces[p], faces[p]);
  }
};

struct PickValue {
  KOKKOS_FUNCTION void operator()(Point p, In<double> field, double& value) const {
    value = field[p];
  }
};

struct ShowPressure {
  bool is_relative;
  KOKKOS_FUNCTION void operator()(Point p, In<double> pressure, double reference,
                                  Out<double> shown) const {
    shown[p] = pressure[p] - (is_relative ? reference : 0);
  }
};

template <class FaceField>
void show_on_faces(Stage& stage, int axis) {
  const auto show = [&](const auto& kernel, const auto& from, const std::string& name) {
    stage.tasks.kernel("show", kernel, from, computes(FaceField(name, ExtraCells{0})));
  };
  const Halo across = flow::across(axis);
  const std::string component(1, "uvw"[axis]);
  show(ShowComponent{axis}, stage.read<Vec3>(label::velocity, across), component + "VelocitySPBC");
  show(ShowComponent{axis}, reads(predicted_velocity(stage), across), component + "velRhoHat");
  show(ShowNormal{axis, 1}, reads(volume_fraction(), across),
       std::string("surf_out_norm") + "XYZ"[axis]);
  show(ShowNormal{axis, -1}, reads(volume_fraction(), across),
       std::string("surf_in_norm") + "XYZ"[axis]);
}

void show_pressure(Stage& stage) {
  Tasks& tasks = stage.tasks;
  const std::optional<Int3>& cell = stage.setup.reference_cell;
  const bool is_relative = cell && tasks.grid().cells.contains(*cell);
  const Sum<> reference(".reference pressure");
  tasks.kernel(
      "show", PickValue{},
      is_relative ? on(region::within({{*cell, *cell + Int3::filled(1)}})) : on_first_cell(tasks),
      reads(last_pressure(stage)), computes(reference));
  tasks.kernel("show", ShowPressure{is_relative}, reads(last_pressure(stage)), reads(reference),
               computes(stage.renew("pressurePS")));
}

}  // namespace

void propose_step(Stage& stage) {
  Tasks& tasks = stage.tasks;
  const Limits limits{inverse_spacing(tasks.grid()), stage.setup.viscosity};
  tasks.kernel("step size", StepInCells{limits}, reads(openings()),
               stage.read<Vec3>(label::velocity, to_high_faces), stage.read(label::density),
               stage.read(label::eddy_viscosity), computes(stable_step()));
  if (!stage.domain.faces().empty()) {
    tasks.kernel("step size", StepOnSides{limits}, stage.domain.rim(true),
                 reads(stage.domain.rules()), reads(zone_numbers()),
                 stage.read<Vec3>(label::velocity), stage.read(label::density),
                 stage.read(label::eddy_viscosity), computes(stable_step()));
  }
  if (stage.is_initial) return;
  tasks.step_size(stable_step());
  tasks.step_size(stage.setup.longest_step);
}

void declare_measures(Stage& stage) {
  Tasks& tasks = stage.tasks;
  const Version<Vec3> velocity = stage.newest<Vec3>(label::velocity);
  show_on_faces<XFaceField<double>>(stage, 0);
  show_on_faces<YFaceField<double>>(stage, 1);
  show_on_faces<ZFaceField<double>>(stage, 2);
  tasks.kernel("show", ShowOpenFaces{}, reads(openings()),
               computes(stage.renew<Vec3>("areaFraction")));
  for (int axis = 0; axis < 3; ++axis) {
    tasks.kernel("show", ShowComponent{axis}, stage.read<Vec3>(label::centred_velocity),
                 computes(stage.renew(std::string("CC") + "UVW"[axis] + "Velocity")));
  }
  tasks.kernel("show", ShowFlow{inverse_spacing(tasks.grid()), stage.setup.viscosity},
               velocity.read(to_high_faces), stage.read(label::eddy_viscosity),
               computes(stage.renew("viscosityCTS")), computes(stage.renew("velocityDivergence")),
               computes(stage.renew("kineticEnergy")));
  tasks.kernel("show", CopyValue<double>{}, stage.read(label::density),
               computes(stage.renew("densityCP")));
  tasks.kernel("show", CopyValue<double>{},
               Version<>{stage.lasting(label::density), !stage.is_initial}.read(),
               computes(stage.renew("density_old")));
  tasks.kernel("show", ShowVorticity{inverse_spacing(tasks.grid())},
               stage.read<Vec3>(label::centred_velocity, halo::faces(1)),
               computes(stage.renew("vorticityX")), computes(stage.renew("vorticityY")),
               computes(stage.renew("vorticityZ")), computes(stage.renew("vorticity")));
  show_pressure(stage);
  show_convection_scheme(stage);
  const Sum<> energy("totalKineticEnergy");
  tasks.kernel("kinetic energy", SumEnergy{}, on(region::domain()), velocity.read(),
               computes(energy));
  if (const std::optional<double> most = stage.setup.most_energy) {
    tasks.fail_if(when([limit = *most](double total) { return !(total <= limit); }, energy),
                  "the kinetic energy is above <max_ke_allowed>");
  }
}

}  // namespace selvage::components::fire
