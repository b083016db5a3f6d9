/// @file
/// The components of the `selvage` program, for `run` and for `ChildComponent`. Link to
/// `Selvage::components`.
#pragma once

#include <selvage/component.hpp>

/// The shipped physics.
namespace selvage::components {

///@{
/// The component that `<SimulationComponent>` selects by this name. That of `rmcrt` is
/// `RMCRT_Test`.
ComponentType arches();
ComponentType benchmark();
ComponentType burger();
ComponentType burgers3d();
ComponentType dense();
ComponentType diffusion();
ComponentType euler();
ComponentType hotspot();
ComponentType ice();
ComponentType incompressible();
ComponentType lulesh();
ComponentType mpm();
ComponentType mpmice();
ComponentType poisson1();
ComponentType poisson2();
ComponentType rcs();
ComponentType rmcrt();
ComponentType rmpmice();
ComponentType scattering();
ComponentType solvertest();
ComponentType tracers();
ComponentType wave();
///@}

/// All of them.
inline std::vector<ComponentType> all() {
  return {arches(),    benchmark(), burger(),  burgers3d(),  dense(),
          diffusion(), euler(),     hotspot(), ice(),        incompressible(),
          lulesh(),    mpm(),       mpmice(),  poisson1(),   poisson2(),
          rcs(),       rmcrt(),     rmpmice(), scattering(), solvertest(),
          tracers(),   wave()};
}

}  // namespace selvage::components
