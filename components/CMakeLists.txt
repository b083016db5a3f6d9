add_library(selvage_components STATIC dense/dense.cpp euler/settings.cpp euler/start.cpp
            euler/samples.cpp
            incompressible/settings.cpp incompressible/side_checks.cpp incompressible/side_walls.cpp
            incompressible/sides.cpp
            rmcrt/levels.cpp rmcrt/settings.cpp scattering/near_field.cpp scattering/scattering.cpp
            scattering/series.cpp scattering/settings.cpp scattering/single_layer.cpp
            scattering/solution.cpp scattering/surface.cpp scattering/mesh_file.cpp
            scattering/assimp_reader.cpp scattering/gmsh_reader.cpp)
selvage_kernel_sources(selvage_components burger/burger.cpp burgers3d/burgers3d.cpp
                       diffusion/diffusion.cpp euler/euler.cpp euler/gravity.cpp
                       euler/side_tasks.cpp euler/sides.cpp hotspot/hotspot.cpp
                       incompressible/incompressible.cpp incompressible/levels.cpp
                       incompressible/measures.cpp incompressible/start.cpp incompressible/step_size.cpp
                       lulesh/lulesh.cpp lulesh/regions.cpp
                       lulesh/step_size.cpp
                       poisson/poisson.cpp rmcrt/rmcrt.cpp
                       solvertest/solvertest.cpp tracers/tracers.cpp wave/wave.cpp)

# The kernels of mpm. Those that take most of a step stand alone, and the others go in batches.
set(mpm_alone momentum.cpp models/elastic_plastic.cpp models/neo_hookean.cpp)
set(mpm_together damage.cpp energy_balance.cpp heat.cpp loading.cpp material_points.cpp measures.cpp mpm.cpp on_nodes.cpp
    seeding.cpp to_nodes.cpp to_particles.cpp walls.cpp contact/contact.cpp contact/friction.cpp
    contact/friction_lr.cpp contact/regression.cpp contact/single_velocity.cpp contact/specified.cpp
    contact/surfaces.cpp input/method.cpp input/settings.cpp models/hypo_elastic.cpp
    models/ideal_gas.cpp models/models.cpp models/mooney_rivlin.cpp models/neo_hookean_plastic.cpp
    models/rigid.cpp models/thomsen_hartka_water.cpp models/visco_scram.cpp models/water.cpp)
set(mpm_on_host input/bodies.cpp input/loads.cpp input/point_sets.cpp input/retired.cpp)
foreach(list mpm_alone mpm_together mpm_on_host)
  list(TRANSFORM ${list} PREPEND mpm/)
endforeach()
add_library(selvage_mpm OBJECT ${mpm_together} ${mpm_on_host})
selvage_kernel_sources(selvage_mpm ${mpm_alone})
selvage_compile_for_device(${mpm_together})
target_include_directories(selvage_mpm PRIVATE . include)
target_link_libraries(selvage_mpm PRIVATE Selvage::selvage)
selvage_warnings(selvage_mpm)
selvage_compile_in_batches(selvage_mpm)
target_sources(selvage_components PRIVATE $<TARGET_OBJECTS:selvage_mpm>)

# On a GPU rays wait for memory, so more threads beat more registers. On a core their lanes must be
# packed into vectors, which fuses nothing, since all lanes do the same.
if(SELVAGE_BACKEND STREQUAL "cuda")
  set_property(SOURCE rmcrt/rmcrt.cpp PROPERTY COMPILE_OPTIONS --maxrregcount=128
               -Xcompiler=-ftree-slp-vectorize)
elseif(NOT SELVAGE_SANITIZERS)
  set_property(SOURCE rmcrt/rmcrt.cpp APPEND PROPERTY COMPILE_OPTIONS -ftree-slp-vectorize)
endif()

# A reader of meshes is loaded at its first use, so the program starts and runs without it.
function(selvage_mesh_library name header formats)
  string(TOUPPER SELVAGE_${name} macro)
  find_path(${macro}_INCLUDE ${header})
  find_library(${macro}_LIBRARY ${CMAKE_SHARED_LIBRARY_PREFIX}${name}${CMAKE_SHARED_LIBRARY_SUFFIX})
  if(NOT ${macro}_INCLUDE OR NOT ${macro}_LIBRARY)
    message(NOTICE "No shared ${name} was found, so scattering reads no ${formats} files. Install "
                   "it (Debian: lib${name}-dev), or add its prefix to CMAKE_PREFIX_PATH.")
    return()
  endif()
  # Elsewhere the loader seeks it by the name that has the version of its interface.
  set(file ${${macro}_LIBRARY})
  if(IS_SYMLINK ${file})
    file(READ_SYMLINK ${file} file)
  endif()
  cmake_path(GET file FILENAME file)
  target_include_directories(selvage_components SYSTEM PRIVATE ${${macro}_INCLUDE})
  set_property(SOURCE scattering/${name}_reader.cpp PROPERTY COMPILE_DEFINITIONS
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
