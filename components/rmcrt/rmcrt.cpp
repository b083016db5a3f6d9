// Uintah's RMCRT_Test: reverse Monte Carlo ray tracing through a grey gas.
#include <selvage/components.hpp>
#include <selvage/components/rmcrt.hpp>
#include <selvage/selvage.hpp>

#include "coarsening.hpp"
#include "given_medium.hpp"
#include "intrusions.hpp"
#include "packing.hpp"
#include "prolong.hpp"
#include "rays.hpp"
#include "wall_cells.hpp"

namespace selvage::components::radiation {

/// The tasks behind `Radiation` and `RMCRT_Test`, which differ in where the gas comes from.
class RayTracing {
 public:
  RayTracing(Input input, GasSource source, const Radiation::Options& options)
      : block_(input), settings_(input, source, options) {}

  void set_gas_and_walls(Tasks& tasks) const {
    check_levels(block_, settings_, tasks.levels());
    check_domain(tasks);
    tasks.kernel("gas", FillWithGas{Gas(settings_, tasks.grid())}, on(region::all()),
                 computes(scene_.temperature), computes(scene_.absorption), computes(scene_.type));
    if (tasks.grid().periodic != Int3::filled(1)) {
      tasks.kernel("cell type of walls", Overwrite<std::int32_t>{wall_cell}, on(region::extra()),
                   modifies(scene_.type));
    }
    if (settings_.has_given_walls) return;
    walls_.set_values(tasks);
    WallCells::set_types(tasks, scene_.type);
  }

  void finish_start(Tasks& tasks) const {
    tasks.kernel("emission", Emit{settings_.stefan_boltzmann}, on(region::all()),
                 reads(scene_.temperature), computes(scene_.emission));
    if (has_constant_medium(tasks)) pack(tasks, settings_, scene_, 1);
    if (averages_given_walls(tasks)) averaged_walls_.initialize(tasks);
    tasks.kernel("clear", ClearResults{}, on(region::all()), computes(results_.div_q),
                 computes(results_.incident), computes(results_.work), computes(results_.steps));
    clear_gauges(tasks, settings_, results_);
  }

  /// `medium` is null on a level that only holds averages.
  void start_with(Tasks& tasks, const Radiation::Medium* medium) const {
    set_gas_and_walls(tasks);
    if (medium != nullptr) take_medium(tasks, settings_, *medium, scene_);
    finish_start(tasks);
    if (medium != nullptr) finish_medium(tasks, *medium);
  }

  void set_medium(Tasks& tasks, const Radiation::Medium& medium) const {
    take_medium(tasks, settings_, medium, scene_);
    tasks.kernel("emission", Emit{settings_.stefan_boltzmann},
                 on(settings_.has_given_walls ? region::all() : region::domain()),
                 reads(scene_.temperature), modifies(scene_.emission));
    finish_medium(tasks, medium);
  }

  void trace(Tasks& tasks) const {
    update_walls(tasks);
    if (!settings_.traces_gas && settings_.flux_rays == 0 && settings_.radiometers.empty()) return;
    if (!has_constant_medium(tasks)) pack(tasks, settings_, scene_, settings_.period);
    if (starts_rays(settings_, tasks)) {
      if (settings_.traces_gas) trace_gas(tasks, settings_, results_);
      trace_gauges(tasks, settings_, scene_, results_);
    } else if (settings_.algorithm == Algorithm::coarse_level) {
      interpolate(tasks);
    }
  }

  void refine(Refinement& refinement) const {
    average_scene(refinement, settings_, scene_);
    if (settings_.has_given_walls) averaged_walls_.refine(refinement);
    if (settings_.algorithm != Algorithm::data_onion) return;
    for (const auto& field : {results_.div_q, results_.incident}) refinement.average(field);
  }

  Radiation::Fields fields(const Tasks& tasks) const {
    Radiation::Fields all{tasks.qualified(results_.div_q), tasks.qualified(results_.incident),
                          tasks.qualified(results_.work), tasks.qualified(results_.wall_flux)};
    if (settings_.radiometers.empty()) return all;
    all.radiometer_flux = tasks.qualified(results_.radiometer_flux);
    all.radiometer_intensity = tasks.qualified(results_.radiometer_intensity);
    return all;
  }

  const Settings& settings() const { return settings_; }
  const Scene& scene() const { return scene_; }

 private:
  bool has_constant_medium(const Tasks& tasks) const {
    return settings_.source == GasSource::input && !WallCells::depend_on_time(tasks);
  }

  bool averages_given_walls(const Tasks& tasks) const {
    return settings_.has_given_walls && tasks.levels().size() > 1;
  }

  void finish_medium(Tasks& tasks, const Radiation::Medium& medium) const {
    take_emission(tasks, settings_, medium, scene_);
    if (averages_given_walls(tasks)) averaged_walls_.send(tasks, scene_);
  }

  void update_walls(Tasks& tasks) const {
    if (averages_given_walls(tasks)) averaged_walls_.receive(tasks, scene_);
    if (settings_.has_given_walls || !WallCells::depend_on_time(tasks)) return;
    walls_.set_values(tasks);
    tasks.kernel("emission of walls", Emit{settings_.stefan_boltzmann}, on(region::extra()),
                 reads(scene_.temperature), modifies(scene_.emission));
  }

  void interpolate(Tasks& tasks) const {
    const Int3 ratio = tasks.levels()[tasks.level()].ratio;
    const Where when_due = every(settings_.period);
    tasks.kernel("interpolate", Prolong{ratio, settings_.interpolates_linearly}, when_due,
                 reads(coarser(results_.div_q, ratio), halo::all(1)),
                 reads(coarser(results_.incident, ratio), halo::all(1)), modifies(results_.div_q),
                 modifies(results_.incident));
    if (settings_.has_intrusions) {
      tasks.kernel("clear intrusions", ClearInWalls{}, when_due, reads(scene_.type),
                   modifies(results_.div_q), modifies(results_.incident));
    }
    if (settings_.flux_rays == 0) return;
    tasks.kernel("interpolate wall flux", ProlongWallFlux{ratio}, when_due,
                 reads(scene_.type, halo::faces(1)),
                 reads(coarser(results_.wall_flux, ratio), halo::all(1)),
                 reads(coarser(results_.incident, ratio)), modifies(results_.wall_flux));
  }

  void check_domain(const Tasks& tasks) const {
    const Grid& grid = tasks.grid();
    if (grid.periodic != Int3{} && tasks.count(Centring::cell) != grid.cells.volume()) {
      block_.fail("radiation in a periodic domain that is not a box is not supported",
                  "Fill the gaps with intrusions");
    }
    if (settings_.scattering * diagonal_of(grid) > 1e4) {
      block_.child("sigmaScat")
          .fail("a domain of over 10000 free paths is not supported", "Use a smaller value");
    }
    const bool is_peaked = settings_.benchmark == Benchmark::burns_christon ||
                           settings_.benchmark == Benchmark::hot_centre;
    for (int axis = 0; axis < 3; ++axis) {
      if (grid.spacing[axis] < 1e-7 * diagonal_of(grid)) {
        block_.fail("radiation in cells thinner than 1e-7 of the domain is not supported",
                    "Use thicker cells");
      }
      if (is_peaked && size_of(grid)[axis] - grid.spacing[axis] > 1) {
        block_.root()
            .child("benchmark")
            .fail("this benchmark does not define the gas beyond a unit cube",
                  "Use a smaller domain, or benchmark 0");
      }
    }
  }

  Input block_;
  Settings settings_;
  Scene scene_;
  Results results_{settings_};
  AveragedWalls averaged_walls_;
  WallCells walls_{block_, settings_, scene_.temperature, scene_.absorption};
};

namespace {

class ConstantGas : public RefinedComponent {
 public:
  explicit ConstantGas(const Input& input)
      : tracing_(input, GasSource::input, {.frequency_in = input.root()}),
        intrusions_(input.root()) {}

  void initialize(Tasks& tasks) override {
    tracing_.set_gas_and_walls(tasks);
    intrusions_.place(tasks, tracing_.scene());
    tracing_.finish_start(tasks);
  }

  void advance(Tasks& tasks) override {
    tasks.step_size(tasks.grid().spacing[0]);
    tracing_.trace(tasks);
    const Settings& settings = tracing_.settings();
    if (settings.traces_gas && starts_rays(settings, tasks))
      tasks.work(tracing_.fields(tasks).work);
  }

  void refine(Refinement& refinement) override { tracing_.refine(refinement); }

 private:
  RayTracing tracing_;
  Intrusions intrusions_;
};

}  // namespace
}  // namespace selvage::components::radiation

namespace selvage::components {

Radiation::Radiation(const Input& block) : Radiation(block, Options{}) {}
Radiation::Radiation(const Input& block, const Options& options)
    : tracing_(
          std::make_unique<radiation::RayTracing>(block, radiation::GasSource::parent, options)) {}
Radiation::~Radiation() = default;

void Radiation::initialize(Tasks& tasks, const Medium& medium) const {
  tracing_->start_with(tasks, &medium);
}
void Radiation::initialize(Tasks& tasks) const {
  if (tasks.level() + 1 == std::ssize(tasks.levels()))
    throw DeclarationError("Radiation::initialize has no medium on the finest level. Pass one.");
  tracing_->start_with(tasks, nullptr);
}
void Radiation::set_medium(Tasks& tasks, const Medium& medium) const {
  tracing_->set_medium(tasks, medium);
}
void Radiation::trace(Tasks& tasks) const { tracing_->trace(tasks); }
void Radiation::refine(Refinement& refinement) const { tracing_->refine(refinement); }
Radiation::Fields Radiation::fields(const Tasks& tasks) const { return tracing_->fields(tasks); }
double Radiation::stefan_boltzmann() const { return tracing_->settings().stefan_boltzmann; }

ComponentType rmcrt() { return component<radiation::ConstantGas>("RMCRT_Test", "RMCRT"); }

}  // namespace selvage::components
