// The forces on a particle.
#include "arches/coal/transfer.hpp"
#include "arches/walls/cells.hpp"

namespace selvage::components::fire::coal {
namespace {

/// The models of one force, each along an axis.
struct Directions {
  Int3 axes{};
  Vec3 scales{};  ///< Of their velocities.
};

struct ForceModels {
  ForceModels(const std::string& type, Classes& classes, Setup& setup) {
    for (const Input& model : classes.of_type(type)) {
      const int axis = model.choice("direction", {"x", "y", "z"})[0] - 'x';
      if (std::ranges::count(axes, axis) > 0)
        model.fail("this direction has two " + type + " models", "Remove one");
      axes.push_back(axis);
      equations.push_back(&classes.target(model, std::string(1, "uvw"[axis]) + "vel"));
      classes.offer(setup, labels.emplace_back(label_of(model)));
    }
  }

  Directions directions(int n) const {
    Directions result;
    for (int m = 0; m < std::ssize(axes); ++m) {
      result.axes[m] = axes[m];
      result.scales[m] = equations[m]->scales[n];
    }
    return result;
  }
  std::vector<CellField<double>> renew(const ClassFields& fields) const {
    std::vector<CellField<double>> rates;
    rates.reserve(labels.size());
    for (const std::string& label : labels) rates.push_back(fields.renew(label));
    return rates;
  }

  std::vector<int> axes;
  std::vector<const ClassEquation*> equations;
  std::vector<std::string> labels;
};

/// Schiller and Naumann's law. A particle that would relax within the step takes the gas's
/// velocity.
struct Drag {
  static constexpr HeavyKernel on_gpu{};
  Directions directions;
  double least_weight;
  double weight_scale;
  double viscosity;
  Vec3 gravity;

  KOKKOS_FUNCTION void operator()(Point p, In<double> gas_density, In<Vec3> gas_velocity,
                                  In<Vec3> velocity, In<double> weight, In<double> next_weight,
                                  In<double> density, In<double> diameter,
                                  PerMaterial<In<double>> scaled, PerMaterial<In<double>> carried,
                                  PerMaterial<Out<double>> rates, Out<Vec3> force) const {
    force[p] = Vec3{};
    for (int m = 0; m < rates.size(); ++m) rates(p, m) = 0;
    if (!(weight[p] > least_weight)) return;
    const double d = diameter[p];
    const double reynolds =
        slip_speed(gas_velocity[p], velocity[p]) * d * gas_density[p] / viscosity;
    const double moderate = reynolds > 0 ? 0.15 * math::exp(0.687 * math::log(reynolds)) : 0;
    const double friction = 18 * viscosity * (reynolds < 994 ? 1 + moderate : 0.0183 * reynolds);
    const double time = density[p] * d * d / friction;
    for (int m = 0; m < rates.size(); ++m) {
      const int axis = directions.axes[m];
      const double gas = gas_velocity.component(p, axis);
      const double slip = gas - velocity.component(p, axis);
      if (time > p.dt()) {
        rates(p, m) = weight[p] * (slip / time + gravity[axis]) / directions.scales[m];
        force.component(p, axis) =
            -weight[p] * weight_scale * std::numbers::pi / 6 * d * friction * slip;
      } else {
        rates(p, m) =
            (next_weight[p] * gas / directions.scales[m] - scaled(p, m)) / p.dt() - carried(p, m);
      }
    }
  }
};

/// A force down the gradient of the gas's temperature, for any Knudsen number.
struct Thermophoresis {
  static constexpr HeavyKernel on_gpu{};
  Directions directions;
  Vec3 inverse_spacing;
  double least_weight;
  double viscosity;
  double conductivity;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> gas_density,
                                  In<double> gas, In<double> walls, In<double> sides,
                                  In<double> weight, In<double> density, In<double> diameter,
                                  In<double> temperature, PerMaterial<Out<double>> rates) const {
    for (int m = 0; m < rates.size(); ++m) rates(p, m) = 0;
    const Openings open{openings[p]};
    if (!open.is_open() || !(weight[p] > least_weight)) return;
    const double molecular_speed = std::sqrt(8 * 8.314 / (std::numbers::pi * 0.03) * gas[p]);
    const double knudsen = 4 * viscosity / (gas_density[p] * molecular_speed * diameter[p]);
    const double jump = film_conductivity(gas[p], temperature[p]) / conductivity + 3.32 * knudsen;
    const double slip = 1.3333 * 2.4 * 1.19 * knudsen;
    const double mobility = 18 * 0.461 * viscosity * knudsen * (jump * (1 + slip) - slip) /
                            ((1 + 3 * 1.19 * knudsen) * (1 + 2 * jump) * density[p] * diameter[p]);
    const auto on_side = [&](int axis, int sign) {
      const Int3 step = sign * unit(axis);
      if (!open.is_open(step)) return walls[p + step];
      return open.is_at_side(axis, sign) ? sides[p + step] : 0.5 * (gas[p] + gas[p + step]);
    };
    for (int m = 0; m < rates.size(); ++m) {
      const int axis = directions.axes[m];
      const double slope = (on_side(axis, 1) - on_side(axis, -1)) * inverse_spacing[axis];
      rates(p, m) = -weight[p] * mobility * slope / directions.scales[m];
    }
  }
};

}  // namespace

Process drag(Classes& classes, Setup& setup) {
  const Input first = classes.of_type("Drag")[0];
  return [&classes, models = ForceModels("Drag", classes, setup),
          viscosity = gas_viscosity(setup, first), density = classes.use(setup, first, "density"),
          size = classes.use(setup, first, "size")](const ClassFields& fields) {
    Stage& stage = fields.stage;
    const int n = fields.n;
    std::vector<std::string> scaled;
    std::vector<std::string> carried;
    for (const ClassEquation* equation : models.equations) {
      scaled.push_back(transported(equation->label, n));
      carried.push_back(of_class(own::carried(equation->label), n));
    }
    stage.tasks.kernel(
        "drag",
        Drag{models.directions(n), classes.least_weight, classes.equations[0].scales[n], viscosity,
             stage.setup.gravity},
        stage.read(label::density), stage.read<Vec3>(label::centred_velocity),
        fields.value<Vec3>(own::velocity), fields.scaled(weights), fields.value(own::next_weight),
        fields.value(density), fields.value(size), stage.read_all(scaled), stage.read_all(carried),
        computes(models.renew(fields)), computes(stage.renew<Vec3>(of_class(own::drag, n))));
  };
}

Process thermophoresis(Classes& classes, Setup& setup) {
  const Input first = classes.of_type("Thermophoresis")[0];
  wall::need_walls(first, setup);
  setup.use(label::radiation_temperature, first);
  return [&classes, models = ForceModels("Thermophoresis", classes, setup),
          viscosity = gas_viscosity(setup, first),
          conductivity = positive(Coal(first).block, "particle_thermal_conductivity"),
          density = classes.use(setup, first, "density"), size = classes.use(setup, first, "size"),
          temperature = classes.use(setup, first, "temperature")](const ClassFields& fields) {
    Stage& stage = fields.stage;
    const Halo faces = halo::faces(1);
    stage.tasks.kernel(
        "thermophoresis",
        Thermophoresis{models.directions(fields.n), inverse_spacing(stage.tasks.grid()),
                       classes.least_weight, viscosity, conductivity},
        reads(openings()), stage.read(label::density), stage.read(label::temperature, faces),
        stage.read(wall::met_temperature, faces), stage.read(label::radiation_temperature, faces),
        fields.scaled(weights), fields.value(density), fields.value(size),
        fields.value(temperature), computes(models.renew(fields)));
  };
}

}  // namespace selvage::components::fire::coal
