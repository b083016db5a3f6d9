#include "mpm/material_points.hpp"

#include "mpm/contact/contact.hpp"
#include "mpm/energy_balance.hpp"
#include "mpm/loading.hpp"
#include "mpm/measures.hpp"
#include "mpm/phases.hpp"
#include "mpm/seeding.hpp"

namespace selvage::components::solids {
namespace {

/// Uintah proposes the time in which a wave crosses a cell, and leaves it to the multiplier to make
/// that stable, which free surfaces are only up to about 0.6. A larger one scales a stable step.
struct StepRule {
  double damping;  ///< A step of over 1 / this would reverse the velocity.
  double longest;
  double diffusion_time;
  bool meets_fluids;  ///< Those hold the light nodes of a surface.

  StepProposal operator()(const StepEnd& last, double crossing_time) const {
    const double share = last.multiplier <= 0.6 || meets_fluids ? 1 : 0.4;
    double step = std::min({share * crossing_time, longest, 1 / (damping * last.multiplier)});
    // Gradients are a step old, so diffusion is stable only up to a quarter of its time, and in a
    // compressed liquid up to 3/16. Uintah's inputs come close to that, and their first step
    // beyond.
    if (step * last.multiplier > (last.step == 0 ? 1 : 0.2) * diffusion_time)
      step = 0.18 * diffusion_time / last.multiplier;
    return {step, crossing_time};
  }
};

/// The square of the least spacing, over the largest diffusivity of heat or momentum.
double diffusion_time(const Settings& settings, const Grid& grid, const Heat& heat) {
  double diffusivity = heat.diffusivity();
  for (const Substance& substance : settings.materials)
    diffusivity = std::max(diffusivity, substance.viscosity / substance.density);
  double time = HUGE_VAL;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.cells.extent()[axis] > 1)
      time = std::min(time, grid.spacing[axis] * grid.spacing[axis] / diffusivity);
  }
  return time;
}

/// For a run that has blown up. No step is small enough for a node that linear barely reaches.
std::string cure_for(const Settings& settings) {
  return settings.interpolator != Interpolator::linear
             ? "Lower <timestep_multiplier> to 0.3 or less, or refine the grid"
             : "Use <interpolator>gimp</interpolator>: linear is unstable where "
               "particles cross into empty cells, whatever the step";
}

Min<> step_size_for(const Settings& settings) {
  return Min<>("stable_step", [cure = cure_for(settings)](double proposal) {
    if (proposal != energy_gained) return proposal;
    throw std::runtime_error(
        "the run has blown up: the bodies have gained energy that no force has supplied. " + cure +
        ".");
  });
}

void check_domain(const Grid& grid, const Settings& settings) {
  const Input level = settings.root.child("Grid").child("Level");
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.cells.extent()[axis] > 32768) {
      level.fail("mpm on over 32768 cells along an axis is not supported", "Use a coarser grid");
    }
    if (grid.periodic[axis] == 0 && grid.extra_cells[axis] > settings.extra_layers()) {
      level.notice("<extraCells> has no effect: linear takes no layer, and the others one");
    }
  }
  if (settings.is_axisymmetric &&
      (grid.cells.extent()[2] > 1 || grid.lower()[0] < 0 || grid.periodic[0] != 0)) {
    level.fail("this grid cannot be axisymmetric",
               "Give it one cell along z, and let x be the radius, from 0 or more");
  }
}

}  // namespace

MaterialPoints::MaterialPoints(const Input& input, const Models& models, Coupling coupling,
                               ShapeReader& shapes)
    : settings_(input, models, coupling, shapes), step_size_(step_size_for(settings_)) {}

void MaterialPoints::initialize(Tasks& tasks) {
  check_domain(tasks.grid(), settings_);
  double coldest = HUGE_VAL;
  double hottest = -HUGE_VAL;
  int material = 0;
  for (const auto& [least, most] : declare_seeding(tasks, settings_)) {
    start_particles(tasks, settings_, material++, most, step_size_);
    coldest = std::min(coldest, least);
    hottest = std::max(hottest, most);
  }
  is_uniformly_warm_ = coldest >= hottest;
  count_loaded(tasks, settings_);
  find_loads(tasks, settings_);
  start_measures(tasks, settings_);
  open_budget(tasks, settings_);
}

void MaterialPoints::spread(Tasks& tasks) {
  const double longest =
      std::ranges::min_element(settings_.materials, {}, &Material::longest_step)->longest_step;
  walls_.clear();
  for (int material = 0; material < settings_.count(); ++material)
    walls_.emplace_back(tasks, settings_, material);
  heat_ = std::make_unique<Heat>(settings_, walls_, is_uniformly_warm_);
  tasks.step_size(step_size_, StepRule{settings_.damping, longest,
                                       diffusion_time(settings_, tasks.grid(), *heat_),
                                       settings_.meets_fluids()});
  spread_momentum(tasks, settings_, heat_->conducting());
  spread_others(tasks, settings_);
  spread_loads(tasks, settings_);
  heat_->conduct(tasks);
}

void MaterialPoints::step_nodes(Tasks& tasks) {
  measure_start_of_step(tasks, settings_);
  for (int material = 0; material < settings_.count(); ++material) {
    walls_[material].mirror(tasks, settings_.variables[material].node_velocity);
    walls_[material].flatten(tasks, settings_.variables[material].force);
  }
  surfaces_ = std::make_unique<Surfaces>(tasks, settings_, walls_);
  for (const auto& contact : settings_.contacts) {
    if (contact->acts_twice()) contact->apply(tasks, *surfaces_, &Variables::node_velocity);
  }
  accelerate(tasks, settings_);
}

void MaterialPoints::move(Tasks& tasks) const {
  for (const auto& contact : settings_.contacts)
    contact->apply(tasks, *surfaces_, &Variables::next_velocity);
  for (int material = 0; material < settings_.count(); ++material) {
    walls_[material].hold(tasks, settings_.variables[material].next_velocity);
    walls_[material].mirror(tasks, settings_.variables[material].next_velocity);
  }
  settle_nodes(tasks, settings_);
  heat_->sample(tasks);
  for (const Substance& substance : settings_.materials) {
    if (settings_.coupling == Coupling::rigid) {
      move_rigidly(tasks, settings_, substance.number, step_size_);
    } else {
      const std::string complaint =
          std::string("has turned inside out") +
          (substance.is_thermal || settings_.meets_fluids() ? " or cooled below zero" : "") +
          " in " + substance.description + ". " + cure_for(settings_);
      move_particles(tasks, settings_, substance.number, complaint, step_size_);
      substance.damage(tasks, settings_.variables[substance.number]);
    }
    heat_->warm(tasks, substance.number);
  }
  measure_end_of_step(tasks, settings_);
  check_budget(tasks, settings_, step_size_);
  for (int material = 0; material < settings_.count(); ++material)
    insert_particles(tasks, settings_, material);
  find_loads(tasks, settings_);
}

}  // namespace selvage::components::solids
