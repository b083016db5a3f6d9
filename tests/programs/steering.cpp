// A user's program, with components that steer the run or are made of modules.
#include "fading.hpp"
#include "leapfrog.hpp"
#include "smoothing.hpp"
#include "steered.hpp"
#include "tanks.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): only a name that is added twice would throw
int main(int argc, char** argv) {
  using namespace selvage;
  using namespace selvage::test;
  const auto reactions = tanks::Reactions().add<tanks::Decay>("decay").add<tanks::Leak>("leak");
  return run(argc, argv, component<steered::Hasty>("hasty"), component<steered::Plain>("plain"),
             component<steered::HastyLevels>("levels"), component<leapfrog::Leapfrog>("leapfrog"),
             component<steered::Reporting>("reporting"),
             component<smoothing::Smoothing>("smoothing"),
             component<tanks::Tanks>("tanks", "Tanks", reactions),
             components::ice(components::fluids::shipped_models().add<fading::Fading>("fading")));
}
