// The properties `wall_heatflux_variable` and `one_d_wallht`, which only describe the walls.
#include "arches/walls/heat_transfer.hpp"
#include "arches/walls/surface.hpp"

namespace selvage::components::fire::wall {
namespace {

/// The list has the fluxes along the three axes, their mean, the net power and the area.
struct MeasureFlux {
  static constexpr HeavyKernel on_gpu{};
  Pace pace;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> exposures,
                                  PerMaterial<In<double>> fluxes, In<double> temperature,
                                  PerMaterial<InOut<double>> fields) const {
    const Exposure exposure{exposures[p]};
    if (exposure.bits == 0 || !pace.is_due(p)) return;
    const auto on = [&](int face) {
      return exposure.has(face) ? fluxes(p + step_over(face), face) : 0.0;
    };
    for (int axis = 0; axis < 3; ++axis) fields(p, axis) = on(2 * axis) + on(2 * axis + 1);
    const double incident = exposure.incident(p, fluxes);
    fields(p, 3) = incident;
    fields(p, 4) = exposure.area(p) * (incident - black_flux(temperature[p]));
    fields(p, 5) = exposure.area(p);
  }
};

struct SumOverWalls {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<double> field, double& sum) const { sum = field[p]; }
};

class HeatFlux final : public Model {
 public:
  HeatFlux(const Input& block, Setup& setup)
      : label_(block.get<std::string>("@label")),
        pace_{block.get("frequency", 1)},
        fluxes_(flux_labels(block, setup)),
        fields_({label_ + "_x", label_ + "_y", label_ + "_z", label_, label_ + "_power",
                 label_ + "_area"},
                setup) {
    if (pace_.period < 1)
      block.child("frequency").fail("it counts the steps between two updates", "Use 1 or more");
    block.ignore("new_model", "a restart cannot add fields to those of its checkpoint");
    need_walls(block, setup);
    setup.use(label::radiation_temperature, block);
  }

  /// It comes before the end of the step, where other models take its results.
  void declare(Stage& stage, Phase phase) const override {
    if (phase == Phase::start) fields_.clear(stage);
    if (phase == Phase::end_stage && stage.is_last()) {
      for (const Piece& piece : pieces(stage)) {
        stage.tasks.kernel("wall flux", MeasureFlux{pace_}, every(pace_.period, piece.where),
                           reads(exposures()), stage.read_all(fluxes_, piece.halo),
                           stage.read(label::radiation_temperature), fields_.update(stage));
      }
    }
    if (phase == Phase::started || phase == Phase::end_step) {
      stage.tasks.kernel("wall power", SumOverWalls{}, on(region::all()),
                         reads(stage.lasting(label_ + "_power")),
                         computes(Sum<>(label_ + "_total_power")));
    }
  }

 private:
  std::string label_;
  Pace pace_;
  std::vector<std::string> fluxes_;
  Fields fields_;
};

struct FindSteadyTemperature {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> exposure, In<double> incident,
                                  In<double> emissivity, In<double> shell, In<double> resistance,
                                  PerMaterial<InOut<double>> temperature) const {
    if (exposure[p] != 0)
      temperature(p, 0) = Surface{incident[p], emissivity[p]}.temperature(shell[p], resistance[p]);
  }
};

class SteadyTemperature final : public Model {
 public:
  SteadyTemperature(const Input& block, Setup& setup)
      : labels_{setup.use(block, "incident_hf_label"), setup.use(block, "emissivity_label"),
                setup.use(block, "Tshell_label"), setup.use(block, "wall_resistance_label")} {
    block.find<std::string>("@label");
    if (setup.provides("Twall")) block.fail("this model is given twice", "Remove one");
    temperature_ = Fields({"Twall"}, setup);
    need_walls(block, setup);
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase == Phase::start) temperature_.clear(stage);
    if (phase != Phase::end_step) return;
    for (const Piece& piece : pieces(stage)) {
      stage.tasks.kernel("steady walls", FindSteadyTemperature{}, piece.where, reads(exposures()),
                         stage.read(labels_[0]), stage.read(labels_[1]), stage.read(labels_[2]),
                         stage.read(labels_[3]), temperature_.update(stage));
    }
  }

 private:
  std::array<std::string, 4> labels_;
  Fields temperature_;
};

}  // namespace

std::unique_ptr<Model> heat_flux(const Input& block, Setup& setup) {
  return std::make_unique<HeatFlux>(block, setup);
}
std::unique_ptr<Model> steady_temperature(const Input& block, Setup& setup) {
  return std::make_unique<SteadyTemperature>(block, setup);
}

}  // namespace selvage::components::fire::wall
