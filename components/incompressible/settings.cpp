#include "settings.hpp"

namespace selvage::components::flow {
namespace {

Fluid read_fluid(const Input& block) {
  Fluid fluid;
  fluid.viscosity = block.non_negative<double>("viscosity");
  fluid.diffusivity = block.non_negative<double>("diffusivity", 0);
  fluid.smagorinsky = block.non_negative<double>("smagorinsky", 0);
  fluid.turbulent_schmidt = block.non_negative<double>("turbulent_schmidt", 0.7);
  if (fluid.turbulent_schmidt == 0) {
    block.child("turbulent_schmidt").fail("<turbulent_schmidt> is 0", "Use a positive number");
  }
  if (fluid.smagorinsky == 0) block.ignore("turbulent_schmidt", "<smagorinsky> is 0");
  return fluid;
}

Gravity read_gravity(const Input& block) {
  Gravity gravity;
  if (const std::optional<Input> constants = block.root().find_child("PhysicalConstants")) {
    gravity.acceleration = constants->get("gravity", Vec3{});
    constants->ignore("reference_pressure", "only differences of the pressure act");
  }
  gravity.expansion = block.get("expansion", 0.0);
  gravity.reference_scalar = block.get("reference_scalar", 0.0);
  if (gravity.acceleration == Vec3{}) block.ignore("expansion", "there is no <gravity>");
  if (gravity.expansion == 0) block.ignore("reference_scalar", "<expansion> is 0");
  return gravity;
}

double read_threshold(const Input& block, const std::string& name) {
  return block.find_child(name) ? block.non_negative<double>(name) : HUGE_VAL;
}

Start read_start(const Input& block) {
  const std::string name =
      block.choice("start", {"rest", "taylor_green_2d", "taylor_green_3d"}, "rest");
  if (name == "rest") return Start::rest;
  return name == "taylor_green_2d" ? Start::taylor_green_2d : Start::taylor_green_3d;
}

}  // namespace

Settings::Settings(const Input& input)
    : block(input),
      fluid(read_fluid(input)),
      gravity(read_gravity(input)),
      thresholds{read_threshold(input, "refine_vorticity"),
                 read_threshold(input, "refine_scalar_jump")},
      start(read_start(input)),
      speed(input.get("speed", 1.0)),
      drift(input.get("drift", Vec3{})),
      has_scalar_waves(input.choice("scalar_start", {"zero", "waves"}, "zero") == "waves") {
  if (start != Start::rest) return;
  input.ignore("speed", "there is no vortex");
  speed = 0;
}

void Settings::check_start(const Grid& grid, std::int64_t cells) const {
  const bool is_box = cells == grid.cells.volume();
  for (int axis = 0; axis < 3; ++axis) {
    if (drift[axis] != 0 && (grid.periodic[axis] == 0 || !is_box)) {
      block.child("drift").fail("<drift> would cross a wall",
                                "Drift only along the periodic axes of a box");
    }
  }
  if (start == Start::rest) return;
  if (!is_box) block.child("start").fail("the vortex needs a domain that is a box", "Use rest");
  for (int axis = 0; axis < (start == Start::taylor_green_2d ? 2 : 3); ++axis) {
    if (grid.cells.extent()[axis] >= 4) continue;
    block.child("start").fail(std::string("the vortex needs 4 cells or more along ") + "xyz"[axis],
                              "Raise <resolution>");
  }
}

}  // namespace selvage::components::flow
