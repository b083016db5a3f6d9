// Flow of low Mach number with combustion, by large-eddy simulation. docs/physics/arches.md is the
// manual.
#include <selvage/components.hpp>

#include "arches/carried_density.hpp"
#include "arches/rays/levels.hpp"

namespace selvage::components::fire {
namespace {

void read_table(Stage& stage) {
  stage.declare(Phase::before_table);
  stage.declare(Phase::heat_loss);
  look_up_properties(stage);
  stage.declare(Phase::after_table);
}

void compute_sources(Stage& stage, int when) {
  stage.is_final = stage.is_last();
  for (const auto& source : stage.setup.sources) {
    if (source->when == when) source->compute(stage);
  }
}

/// Computes the first sources too. Uintah's guess takes those of the stage before.
Version<> guess_density(Stage& stage, const StageStart& start) {
  const bool is_kept = stage.setup.relaxation.has_value();
  if (is_kept) compute_sources(stage, 0);
  Version<> guess = carry_density(stage, start);
  if (is_kept) count_mass(stage, start, stage.scheme().weight);
  if (!is_kept) compute_sources(stage, 0);
  return guess;
}

void advance_scalars(Stage& stage, int when, const StageStart& start, const Version<>& density) {
  const bool is_blended = stage.number > 0;
  stage.is_final = stage.is_last() && !is_blended;
  for (const Scalar& scalar : stage.setup.scalars) {
    if (scalar.when == when) transport(stage, scalar, start, density);
  }
}

void blend_scalars(Stage& stage, int first, int last, const Version<>& density) {
  stage.is_final = stage.is_last();
  for (const Scalar& scalar : stage.setup.scalars) {
    if (stage.number > 0 && scalar.when >= first && scalar.when <= last)
      blend_with_start(stage, scalar, density);
  }
}

void declare_stage(Stage& stage) {
  const StageStart start(stage);
  stage.is_final = stage.is_last();
  stage.declare(Phase::particles);
  advance_scalars(stage, 0, start, guess_density(stage, start));
  read_table(stage);
  const Version<> stepped = stage.newest(label::density);
  compute_sources(stage, 1);
  advance_scalars(stage, 1, start, stepped);
  blend_scalars(stage, 0, 1, stepped);
  if (stage.number > 0 && stage.setup.relaxation) blend_carried_density(stage);
  stage.has_blended = true;
  if (stage.number > 0) read_table(stage);
  stage.has_blended = false;
  compute_sources(stage, 2);
  advance_scalars(stage, 2, start, stepped);
  blend_scalars(stage, 2, 2, stepped);
  stage.declare(Phase::before_pressure);
  project(stage, predict_velocity(stage, start));
  find_centred_velocity(stage);
  if (stage.number == 0 || stage.setup.turbulence.in_every_stage) find_eddy_viscosity(stage);
  stage.declare(Phase::end_stage);
}

void start_sources(Stage& stage) {
  for (const auto& source : stage.setup.sources) {
    for (const std::string& rate : source->rates) {
      if (source->is_vector) {
        stage.tasks.kernel("clear", Fill<Vec3>{}, computes(stage.renew<Vec3>(rate)));
      } else {
        stage.tasks.kernel("clear", Fill<double>{}, computes(stage.renew(rate)));
      }
    }
  }
}

void finish(Stage& stage) {
  finish_properties(stage);
  propose_step(stage);
  declare_measures(stage);
  declare_balances(stage);
  stage.finish();
}

class Arches : public RefinedComponent {
 public:
  explicit Arches(const Input& input) : setup_(input.child("ARCHES")) {}

  void initialize(Tasks& tasks) override {
    if (!holds_flow(tasks)) {
      source_on_levels(setup_).start_coarse_level(tasks);
      return;
    }
    Stage stage(tasks, setup_, true);
    stage.domain.mark_cells(tasks);
    start_sources(stage);
    for (const Scalar& scalar : setup_.scalars) start_scalar(stage, scalar);
    stage.declare(Phase::start);
    look_up_properties(stage);
    for (const Scalar& scalar : setup_.scalars) {
      if (scalar.start_column)
        set_from_table(stage, *scalar.start_column, stage.lasting(scalar.label));
    }
    set_radiation_temperature(stage);
    start_velocity(stage);
    find_centred_velocity(stage);
    find_eddy_viscosity(stage);
    stage.declare(Phase::started);
    finish(stage);
  }

  void advance(Tasks& tasks) override {
    if (!holds_flow(tasks)) {
      source_on_levels(setup_).advance_coarse_level(tasks);
      return;
    }
    Stage stage(tasks, setup_, false);
    set_radiation_temperature(stage);
    stage.declare(Phase::begin_step);
    for (int number = 0; number < std::ssize(setup_.stages); ++number) {
      stage.number = number;
      declare_stage(stage);
    }
    check_density_guess(stage);
    stage.declare(Phase::end_step);
    finish(stage);
  }

  void refine(Refinement& refinement) override { source_on_levels(setup_).refine(refinement); }

 private:
  Setup setup_;
};

}  // namespace

}  // namespace selvage::components::fire

selvage::ComponentType selvage::components::arches() {
  return component<fire::Arches>("arches", "CFD");
}
