#pragma once

#include <selvage/component.hpp>

namespace selvage::components {

ComponentType benchmark();
ComponentType burger();
ComponentType burgers3d();
ComponentType dense();
ComponentType diffusion();
ComponentType euler();
ComponentType hotspot();
ComponentType incompressible();
ComponentType lulesh();
ComponentType mpm();
ComponentType poisson1();
ComponentType poisson2();
ComponentType rmcrt();
ComponentType scattering();
ComponentType solvertest();
ComponentType tracers();
ComponentType wave();

inline std::vector<ComponentType> all() {
  return {benchmark(), burger(),         burgers3d(),  dense(),   diffusion(), euler(),
          hotspot(),   incompressible(), lulesh(),     mpm(),     poisson1(),  poisson2(),
          rmcrt(),     scattering(),     solvertest(), tracers(), wave()};
}

}  // namespace selvage::components
