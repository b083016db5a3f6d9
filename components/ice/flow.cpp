#include "ice/flow.hpp"

#include "ice/lodi.hpp"

namespace selvage::components::fluids {

void Flow::initialize() const {
  start_fluids(tasks_, settings_, sides_);
  for (const auto& model : settings_.models) model->initialize(tasks_);
  start_scalars(tasks_, settings_);
  if ((settings_.implicit || settings_.mixture.has_gains) && tasks_.levels().size() > 1)
    mark_covered(tasks_, covered());
  close(true);
}

void Flow::push() const {
  equilibrate(tasks_, settings_, sides_);
  renew_scalars(tasks_, settings_);
  add_gains(tasks_, settings_);
  find_face_velocities(tasks_, settings_, sides_);
  find_pressure(tasks_, settings_, sides_);
  add_forces(tasks_, settings_, sides_);
}

void Flow::finish() const {
  advect(tasks_, settings_, sides_);
  tasks_.step_size(stable_step());
  close(false);
}

void Flow::close(bool is_initial) const {
  propose_step(tasks_, settings_);
  measure(tasks_, settings_, is_initial);
  measure_lodi(tasks_, settings_, sides_, is_initial);
  find_flags(tasks_, settings_);
  check_troubles(tasks_, settings_, is_initial);
}

}  // namespace selvage::components::fluids
