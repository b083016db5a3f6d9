// Radiation by ray tracing. docs/physics/arches-rays.md is the manual.
#include "arches/rays/rays.hpp"

#include <selvage/components/rmcrt.hpp>

#include <numbers>

#include "arches/coal/coal.hpp"
#include "arches/rays/levels.hpp"

namespace selvage::components::fire::rays {
namespace {

const std::string total_absorption = "RMCRT_sumAbsk";
const std::string mean_emission = "sigmaT4";
const std::string incident = "radiationVolq";

/// In the order of `all_faces`.
std::string flux_label(int face) { return std::string("radiationFlux") + "WESNBT"[face]; }

/// The first of each list is the gas, or a wall, which is black.
struct MixEmitters {
  double stefan_boltzmann;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> type,
                                  PerMaterial<In<double>> absorption,
                                  PerMaterial<In<double>> temperature, Out<double> total,
                                  Out<double> emission) const {
    const auto black = [&](int n) {
      const double square = temperature(p, n) * temperature(p, n);
      return stefan_boltzmann / std::numbers::pi * square * square;
    };
    double sum = 0;
    double emitted = 0;
    for (int n = 0; n < absorption.size(); ++n) {
      sum += absorption(p, n);
      emitted += absorption(p, n) * black(n);
    }
    const bool is_gas = type[p] == Radiation::gas_cell;
    total[p] = is_gas ? sum : 1;
    emission[p] = is_gas && sum > 0 ? emitted / sum : black(0);
  }
};

struct PickFlux {
  static constexpr HeavyKernel on_gpu{};
  int face;
  KOKKOS_FUNCTION void operator()(Point p, In<Radiation::WallFlux> all, Out<double> flux) const {
    flux[p] = all.component(p, face);
  }
};

class TracedRadiation final : public SourceOnLevels {
 public:
  TracedRadiation(const Input& block, Setup& setup)
      : SourceOnLevels(block),
        radiation_(block.child("RMCRT"), {.walls_in_extra_cells = true,
                                          .intrusions = !setup.intrusions.empty(),
                                          .frequency_in = block}) {
    if (setup.provides(incident))
      block.fail("this is a second source of radiation", "Keep only one");
    refuse_if_true(block, {"calc_on_all_RKsteps"});
    if (setup.block.find_child("WallHT") && !block.child("RMCRT").get("solveBoundaryFlux", false)) {
      block.child("RMCRT").fail("<WallHT> needs the flux onto the walls",
                                "Add <solveBoundaryFlux>true</solveBoundaryFlux>");
    }
    const Input coefficients = block.child("absorptionCoeffs");
    absorptions_.push_back(setup.use(coefficients, "gas_absk"));
    temperatures_.push_back(setup.use(label::radiation_temperature, block));
    if (const std::optional<Input> particles = coefficients.find_child("includeParticleRad"))
      add_particles(*particles, setup);
    rates.push_back(incident);
    for (int face = 0; face < 6; ++face) rates.push_back(flux_label(face));
    setup.provide(total_absorption, Beyond::extra_cells);
    setup.provide(mean_emission);
  }

  /// The medium is taken at the end of a step, so that the next one finds it averaged down.
  void declare(Stage& stage, Phase phase) const override {
    Tasks own = scope(stage.tasks);
    if (phase == Phase::started) {
      radiation_.initialize(own, medium(stage));
      offer_gauges(stage.tasks);
    } else if (phase == Phase::end_step) {
      radiation_.set_medium(own, medium(stage));
    }
  }

  void compute(Stage& stage) const override {
    if (stage.number > 0) return;
    Tasks& tasks = stage.tasks;
    Tasks own = scope(tasks);
    radiation_.trace(own);
    const Radiation::Fields results = radiation_.fields(own);
    tasks.kernel("radiation", CopyValue<double>{}, reads(results.heating),
                 computes(stage.renew(label, Renewal::last)));
    tasks.kernel("radiation", CopyValue<double>{}, reads(results.incident),
                 computes(stage.renew(incident, Renewal::last)));
    for (int face = 0; face < 6; ++face) {
      tasks.kernel("radiation", PickFlux{face}, reads(results.wall_flux),
                   computes(stage.renew(flux_label(face), Renewal::last)));
    }
    offer_gauges(tasks);
  }

  void start_coarse_level(Tasks& tasks) const override {
    Tasks own = scope(tasks);
    radiation_.initialize(own);
  }
  void advance_coarse_level(Tasks& tasks) const override {
    Tasks own = scope(tasks);
    radiation_.trace(own);
  }
  void refine(Refinement& refinement) const override {
    Refinement own = refinement.scope("rays");
    radiation_.refine(own);
  }

 private:
  static Tasks scope(const Tasks& tasks) { return tasks.scope("rays"); }

  void add_particles(const Input& block, Setup& setup) {
    for (int n = 0; n < coal::class_count(block); ++n) {
      const auto of_class = [&](const char* tag) {
        return setup.use(coal::of_class(block.get<std::string>(tag), n), block.child(tag));
      };
      absorptions_.push_back(of_class("particle_absk"));
      temperatures_.push_back(of_class("part_temp_label"));
    }
  }

  Radiation::Medium medium(Stage& stage) const {
    Tasks& tasks = stage.tasks;
    const auto absorptions = stage.read_all(absorptions_);
    const auto temperatures = stage.read_all(temperatures_);
    const CellField<double> total = tasks.qualified(stage.renew(total_absorption, region::all()));
    const CellField<double> emission = tasks.qualified(stage.renew(mean_emission));
    tasks.kernel("mix emitters", MixEmitters{radiation_.stefan_boltzmann()}, reads(cell_types()),
                 absorptions, temperatures, computes(total), computes(emission));
    if (!stage.domain.faces().empty())
      tasks.kernel("side", Fill<double>{1}, on(region::extra()), computes(total));
    Radiation::Medium given{
        .temperature = tasks.qualified(stage.newest(label::radiation_temperature).field),
        .absorption = total,
        .emissivity = total,
        .emission = emission};
    if (!stage.setup.intrusions.empty()) given.cell_type = tasks.qualified(cell_types());
    return given;
  }

  /// Under Uintah's labels, for the output.
  void offer_gauges(Tasks& tasks) const {
    const Radiation::Fields results = radiation_.fields(scope(tasks));
    tasks.kernel("radiation", CopyValue<Radiation::WallFlux>{}, reads(results.wall_flux),
                 computes(CellField<Radiation::WallFlux>("RMCRTboundFlux")));
    for (const auto& [name, field] : {std::pair{"VRFlux", results.radiometer_flux},
                                      std::pair{"VRIntensity", results.radiometer_intensity}}) {
      if (field)
        tasks.kernel("radiation", CopyValue<double>{}, reads(*field),
                     computes(CellField<double>(name)));
    }
  }

  Radiation radiation_;
  std::vector<std::string> absorptions_;
  std::vector<std::string> temperatures_;
};

}  // namespace
}  // namespace selvage::components::fire::rays

void selvage::components::fire::add_ray_tracing(Catalogue& catalogue) {
  catalogue.sources.add<rays::TracedRadiation>("rmcrt_radiation");
}
