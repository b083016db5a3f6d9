add_library(selvage_components STATIC dense/dense.cpp euler/settings.cpp euler/start.cpp
            incompressible/settings.cpp incompressible/sides.cpp mpm/seeding.cpp mpm/settings.cpp
            rmcrt/levels.cpp rmcrt/settings.cpp scattering/near_field.cpp scattering/scattering.cpp
            scattering/series.cpp scattering/settings.cpp scattering/single_layer.cpp
            scattering/solution.cpp scattering/stl.cpp scattering/surface.cpp)
selvage_kernel_sources(selvage_components burger/burger.cpp burgers3d/burgers3d.cpp
                       diffusion/diffusion.cpp euler/euler.cpp hotspot/hotspot.cpp
                       incompressible/incompressible.cpp lulesh/lulesh.cpp lulesh/regions.cpp
                       lulesh/step_size.cpp mpm/mpm.cpp poisson/poisson.cpp rmcrt/rmcrt.cpp
                       solvertest/solvertest.cpp tracers/tracers.cpp wave/wave.cpp)
# On a GPU rays wait for memory, so more threads beat more registers. On a core their lanes must be
# packed into vectors, which fuses nothing, since all lanes do the same.
if(SELVAGE_BACKEND STREQUAL "cuda")
  set_property(SOURCE rmcrt/rmcrt.cpp PROPERTY COMPILE_OPTIONS --maxrregcount=128
               -Xcompiler=-ftree-slp-vectorize)
elseif(NOT SELVAGE_SANITIZERS)
  set_property(SOURCE rmcrt/rmcrt.cpp PROPERTY COMPILE_OPTIONS -ftree-slp-vectorize)
endif()
target_include_directories(selvage_components PUBLIC .)
target_link_libraries(selvage_components PUBLIC Selvage::selvage)
selvage_warnings(selvage_components)
selvage_compile_in_batches(selvage_components)
