add_library(selvage_components STATIC dense/dense.cpp euler/settings.cpp euler/start.cpp
            euler/samples.cpp
            incompressible/settings.cpp incompressible/side_checks.cpp incompressible/side_walls.cpp
            incompressible/sides.cpp
            rmcrt/levels.cpp rmcrt/settings.cpp)
selvage_kernel_sources(selvage_components burger/burger.cpp burgers3d/burgers3d.cpp
                       diffusion/diffusion.cpp euler/euler.cpp euler/gravity.cpp
                       euler/side_tasks.cpp euler/sides.cpp hotspot/hotspot.cpp
                       incompressible/incompressible.cpp incompressible/levels.cpp
                       incompressible/measures.cpp incompressible/start.cpp incompressible/step_size.cpp
                       lulesh/lulesh.cpp lulesh/regions.cpp
                       lulesh/step_size.cpp
                       poisson/poisson.cpp rmcrt/gas_rays.cpp rmcrt/gauges.cpp rmcrt/rmcrt.cpp
                       solvertest/solvertest.cpp tracers/tracers.cpp wave/wave.cpp)

# A component with a folder of many files. Kernels that take most of a step stand ALONE, and the
# others are compiled TOGETHER, in batches.
function(selvage_large_component name)
  cmake_parse_arguments(PARSE_ARGV 1 files "" "" "ALONE;TOGETHER;ON_HOST")
  foreach(list files_ALONE files_TOGETHER files_ON_HOST)
    list(TRANSFORM ${list} PREPEND ${name}/)
  endforeach()
  add_library(selvage_${name} OBJECT ${files_TOGETHER} ${files_ON_HOST})
  selvage_kernel_sources(selvage_${name} ${files_ALONE})
  selvage_compile_for_device(${files_TOGETHER})
  target_include_directories(selvage_${name} PRIVATE . include)
  target_link_libraries(selvage_${name} PRIVATE Selvage::selvage)
  selvage_warnings(selvage_${name})
  selvage_compile_in_batches(selvage_${name})
  target_sources(selvage_components PRIVATE $<TARGET_OBJECTS:selvage_${name}>)
endfunction()

selvage_large_component(mpm
  ALONE momentum.cpp models/elastic_plastic.cpp models/neo_hookean.cpp
  TOGETHER damage.cpp energy_balance.cpp heat.cpp loading.cpp material_points.cpp measures.cpp mpm.cpp
    on_nodes.cpp seeding.cpp to_nodes.cpp to_particles.cpp walls.cpp contact/contact.cpp
    contact/friction.cpp contact/friction_lr.cpp contact/regression.cpp contact/single_velocity.cpp
    contact/specified.cpp contact/surfaces.cpp input/method.cpp input/settings.cpp
    models/hypo_elastic.cpp models/ideal_gas.cpp models/models.cpp models/mooney_rivlin.cpp
    models/neo_hookean_plastic.cpp models/rigid.cpp models/thomsen_hartka_water.cpp
    models/visco_scram.cpp models/water.cpp
  ON_HOST input/bodies.cpp input/loads.cpp input/point_sets.cpp input/retired.cpp)
selvage_large_component(ice
  TOGETHER advection.cpp cell_exchange.cpp conversion.cpp diffusion.cpp equilibration.cpp
    face_velocities.cpp flow.cpp forces.cpp ice.cpp levels.cpp lodi.cpp measures.cpp pressure.cpp
    profiles.cpp sides.cpp start.cpp step_size.cpp trouble.cpp input/custom_starts.cpp
    input/equations_of_state.cpp input/materials.cpp input/settings.cpp input/zones.cpp
    models/deflagration_to_detonation.cpp models/jwl_plus_plus.cpp models/models.cpp
    models/passive_scalar.cpp models/simple_burn.cpp models/steady_burn.cpp models/surface.cpp)
selvage_large_component(mpmice TOGETHER cells.cpp mpmice.cpp particles.cpp)
selvage_large_component(arches
  TOGETHER arches.cpp balances.cpp carried_density.cpp domain.cpp face_density.cpp
    intrusion_inlets.cpp measures.cpp
    momentum.cpp projection.cpp properties.cpp scalars.cpp side_velocities.cpp turbulence.cpp
    wall_temperatures.cpp coal/char_shaddix.cpp coal/char_smith.cpp coal/classes.cpp coal/coal.cpp
    coal/convection.cpp coal/devolatilisation.cpp coal/dqmom.cpp coal/gas_sources.cpp coal/heat.cpp
    coal/inlets.cpp coal/moments.cpp coal/motion.cpp coal/properties.cpp input/mixing.cpp
    input/momentum.cpp input/scalars.cpp input/setup.cpp input/table_file.cpp models/algebra.cpp
    models/calculators.cpp models/carbon_monoxide.cpp models/constants.cpp models/eddy_models.cpp
    models/gas_models.cpp models/given_sources.cpp models/models.cpp models/nitrogen.cpp
    models/reactions.cpp models/soot.cpp models/statistics.cpp models/variance.cpp radiation/gas.cpp
    radiation/medium.cpp radiation/ordinates.cpp radiation/particles.cpp radiation/quadrature.cpp
    rays/levels.cpp rays/rays.cpp walls/areas.cpp walls/ash.cpp walls/ash_fits.cpp
    walls/ash_walls.cpp walls/cells.cpp walls/convection.cpp walls/deposition.cpp walls/deposits.cpp
    walls/flow_rates.cpp walls/heat_flux.cpp walls/heat_transfer.cpp walls/walls.cpp)
selvage_large_component(boundary_elements
  ON_HOST assimp_reader.cpp direct_solver.cpp galerkin_matrix.cpp gmsh_reader.cpp integrals.cpp
    mesh_file.cpp settings.cpp surface.cpp)
selvage_large_component(scattering
  ALONE single_layer.cpp
  ON_HOST near_field.cpp scattering.cpp series.cpp settings.cpp solution.cpp)
selvage_large_component(rcs
  ALONE distant_functions.cpp
  ON_HOST absorbers.cpp ball_tree.cpp conductor.cpp contacts.cpp files.cpp grading.cpp
    impedance_matrix.cpp orientation.cpp pair_integrals.cpp plot.cpp rcs.cpp settings.cpp
    solution.cpp welding.cpp)

# On a GPU rays wait for memory, so more threads beat more registers. On a core their lanes must be
# packed into vectors, which fuses nothing, since all lanes do the same.
set(ray_kernels rmcrt/gas_rays.cpp rmcrt/gauges.cpp)
if(SELVAGE_BACKEND STREQUAL "cuda")
  set_property(SOURCE ${ray_kernels} PROPERTY COMPILE_OPTIONS --maxrregcount=128
               -Xcompiler=-ftree-slp-vectorize)
elseif(NOT SELVAGE_SANITIZERS)
  set_property(SOURCE ${ray_kernels} APPEND PROPERTY COMPILE_OPTIONS -ftree-slp-vectorize)
endif()

# A reader of meshes is loaded at its first use, so the program starts and runs without it.
function(selvage_mesh_library name header formats)
  string(TOUPPER SELVAGE_${name} macro)
  find_path(${macro}_INCLUDE ${header})
  find_library(${macro}_LIBRARY ${CMAKE_SHARED_LIBRARY_PREFIX}${name}${CMAKE_SHARED_LIBRARY_SUFFIX})
  if(NOT ${macro}_INCLUDE OR NOT ${macro}_LIBRARY)
    message(NOTICE "No shared ${name} was found, so rcs and scattering read no ${formats} files. Install "
                   "it (Debian: lib${name}-dev), or add its prefix to CMAKE_PREFIX_PATH.")
    return()
  endif()
  # Elsewhere the loader seeks it by the name that has the version of its interface.
  set(file ${${macro}_LIBRARY})
  if(IS_SYMLINK ${file})
    file(READ_SYMLINK ${file} file)
  endif()
  cmake_path(GET file FILENAME file)
  target_include_directories(selvage_boundary_elements SYSTEM PRIVATE ${${macro}_INCLUDE})
  set_property(SOURCE boundary_elements/${name}_reader.cpp PROPERTY COMPILE_DEFINITIONS
               ${macro}="${${macro}_LIBRARY}" ${macro}_FILE="${file}")
endfunction()
selvage_mesh_library(assimp assimp/cimport.h "STL, OBJ, PLY or OFF")
selvage_mesh_library(gmsh gmshc.h "MSH")

add_library(Selvage::components ALIAS selvage_components)
target_include_directories(selvage_components PRIVATE .
                           PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(selvage_components PUBLIC Selvage::selvage)
selvage_warnings(selvage_components)
selvage_compile_in_batches(selvage_components)
