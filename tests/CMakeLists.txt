find_package(GTest REQUIRED)
include(Programs.cmake)

selvage_test_program(unit_tests
  SOURCES core/grid/box_set_test.cpp core/grid/directory_test.cpp
          core/grid/hierarchy_test.cpp core/grid/layout_test.cpp
          core/grid/level_test.cpp core/grid/points_test.cpp
          core/input/encoding_test.cpp core/input/fuzz_test.cpp core/input/input_test.cpp
          core/input/validator_test.cpp core/input/xml_reader_test.cpp
          core/numerics/accumulator_test.cpp core/numerics/random_test.cpp
          core/parallel/mpi_gpu_support_test.cpp core/parallel/rank_groups_test.cpp
          core/parallel/thread_pool_test.cpp
          core/settings/formula_test.cpp
          core/settings/array_members_test.cpp core/settings/lookup_table_test.cpp
          core/settings/shape_set_test.cpp core/settings/shapes_test.cpp
          core/settings/time_rules_test.cpp
          core/system/memory_limits_test.cpp
          loadbalancer/balance_rules_test.cpp loadbalancer/bottleneck_test.cpp
          loadbalancer/costs_test.cpp loadbalancer/assignment_test.cpp loadbalancer/forecast_test.cpp
          loadbalancer/partition_test.cpp loadbalancer/refined_level_test.cpp
          loadbalancer/group_parts_test.cpp loadbalancer/loss_limit_test.cpp loadbalancer/shares_test.cpp
          scheduler/backend/gpu_map_test.cpp
          scheduler/device/memory_cache_test.cpp scheduler/device/policies_test.cpp
          scheduler/memory/pool_test.cpp
          scheduler/profile/task_timings_test.cpp scheduler/profile/timeline_test.cpp
          simulation/refinement/regridder_test.cpp
          simulation/setup/device_options_test.cpp
          taskgraph/analysis/control_declarations_test.cpp
  KERNELS core/numerics/math_test.cpp
          taskgraph/analysis/program_test.cpp taskgraph/analysis/refinement_test.cpp
          taskgraph/locality/scratchpad_test.cpp
          taskgraph/planning/compiler_test.cpp taskgraph/planning/lasting_plans_test.cpp
          taskgraph/planning/loops_and_levels_test.cpp
  USES selvage_simulation selvage_kokkos GTest::gtest_main)
if(NOT SELVAGE_SANITIZERS) # It compares a vector loop with its remainder.
  set_property(SOURCE core/numerics/math_test.cpp APPEND PROPERTY COMPILE_OPTIONS -O3)
endif()

# The runtime on random programs. It is the least that a backend or a sanitizer must build.
selvage_test_program(runtime_tests
  SOURCES scheduler/executor/executor_test.cpp scheduler/backend/placement_test.cpp
  KERNELS scheduler/random_levels_test.cpp scheduler/random_programs_test.cpp scheduler/scenario.cpp
  OPTIMIZE -O1 USES trials)

set(scheduler_sources
  SOURCES simulation/io/async_writer_test.cpp
  KERNELS scheduler/devices_test.cpp scheduler/halos_test.cpp scheduler/levels_test.cpp
          scheduler/level_transfers_test.cpp
          scheduler/older_test.cpp scheduler/refined_test.cpp scheduler/tasks_test.cpp
          scheduler/upwind_sweeps_test.cpp scheduler/walls_test.cpp scheduler/whole_levels_test.cpp
          scheduler/flow/flows_test.cpp
          scheduler/jobs/loops_test.cpp scheduler/jobs/staging_test.cpp
          scheduler/jobs/subcycled_loops_test.cpp
          scheduler/launch/chains_test.cpp
          scheduler/launch/heavy_test.cpp scheduler/launch/lanes_test.cpp
          scheduler/launch/launch_batch_test.cpp scheduler/launch/thread_tiles_test.cpp
          scheduler/launch/tiles_test.cpp
          scheduler/particles/particles_test.cpp scheduler/particles/scatter_test.cpp
          scheduler/particles/sources_test.cpp
          simulation/resources/memory_check_test.cpp
          solver/composite_test.cpp solver/solver_test.cpp
  USES trials selvage_solver)
selvage_test_program(scheduler_tests ${scheduler_sources} OPTIMIZE -O1)

selvage_test_program(flow_tests
  SOURCES scheduler/flow/batches_test.cpp scheduler/flow/groups_test.cpp
          scheduler/flow/insertion_test.cpp scheduler/flow/offload_test.cpp scheduler/flow/saved_texts_test.cpp
  USES parallel_main)

set(long_flows *OnALargeGrid*:*Converges*)
selvage_test_on_ranks(Runtime runtime_tests RANKS 1 3 FULL_RANKS 2 5 16)
selvage_test_on_ranks(Scheduler scheduler_tests RANKS 1 3 FULL_RANKS 2 5 16)
selvage_test_on_ranks(Flows flow_tests RANKS 1 3 FULL_RANKS 2 4 FILTER -${long_flows})
selvage_test_on_ranks(LargeFlows flow_tests FULL_RANKS 2 FILTER ${long_flows})
add_test(NAME Runtime.WhereOpenMpBindsThreads COMMAND runtime_tests --gtest_filter=Placement.*)
set_tests_properties(Runtime.WhereOpenMpBindsThreads PROPERTIES ENVIRONMENT OMP_PROC_BIND=spread
                     LABELS runtime_tests)

# The full tests also take the kernels as users compile them. nvcc always does.
add_custom_target(full_tests)
if(NOT SELVAGE_SANITIZERS AND selvage_device STREQUAL "none")
  list(INSERT scheduler_sources 1 scheduler/random_programs_test.cpp scheduler/scenario.cpp)
  selvage_test_program(vectorised_tests ${scheduler_sources} OPTIMIZE -O3)
  set_target_properties(vectorised_tests PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(full_tests vectorised_tests)
  selvage_test_on_ranks(Vectorised vectorised_tests FULL_RANKS 1 3)
endif()

add_library(launch_bodies STATIC EXCLUDE_FROM_ALL)
selvage_test_sources(launch_bodies KERNELS scheduler/launch/launch_bodies.cpp
                     USES selvage_scheduler selvage_kokkos)
target_include_directories(launch_bodies PRIVATE ${PROJECT_SOURCE_DIR}/simulation/include)
add_dependencies(launch_bodies selvage_scheduler)

if(SELVAGE_HAS_BLAS)
  selvage_test_program(dense_tests
    SOURCES dense/block_low_rank_test.cpp dense/compression_test.cpp dense/dense_test.cpp
    USES selvage_dense parallel_main)
  selvage_test_on_ranks(Dense dense_tests RANKS 1 3 FULL_RANKS 2 4)
  if(NOT SELVAGE_SANITIZERS) # They have an allocator of their own.
    selvage_test_program(blas_tests
      SOURCES dense/blas_threads_test.cpp dense/fenced_test.cpp
      USES selvage_dense selvage_scheduler GTest::gtest_main)
    find_library(OPENBLAS_WITH_OPENMP libopenblas.so.0 NO_DEFAULT_PATH
                 PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-openmp)
    target_compile_definitions(blas_tests PRIVATE OPENBLAS_WITH_OPENMP="${OPENBLAS_WITH_OPENMP}")
    selvage_discover_tests(blas_tests)
  endif()
endif()

selvage_add_program(probe programs/probe.cpp)
target_link_libraries(probe PRIVATE MPI::MPI_CXX)
selvage_warnings(probe)
selvage_add_program(awkward programs/awkward.cpp)
selvage_warnings(awkward)
selvage_add_program(arrays programs/arrays.cpp)
selvage_warnings(arrays)
selvage_add_program(steering programs/steering.cpp)
target_link_libraries(steering PRIVATE Selvage::components)
selvage_warnings(steering)
selvage_add_program(furnace programs/furnace.cpp)
target_link_libraries(furnace PRIVATE Selvage::components)
selvage_warnings(furnace)
foreach(program probe awkward arrays furnace steering)
  target_compile_options(${program} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
endforeach()

set(examples ball kinematic_hardening lattice_boltzmann maxwell pic radiating_gas species tsunami)
foreach(example IN LISTS examples)
  selvage_add_program(${example} ${PROJECT_SOURCE_DIR}/examples/${example}/${example}.cpp)
  selvage_warnings(${example})
endforeach()
target_link_libraries(kinematic_hardening PRIVATE Selvage::components)
target_link_libraries(radiating_gas PRIVATE Selvage::components)

# These start those programs and selvage themselves.
selvage_test_program(program_tests
  SOURCES cli/catalog/catalog_test.cpp
          cli/compare/compare_test.cpp
          cli/options/command_line_test.cpp cli/options/launch_test.cpp
          cli/scaling/plan_test.cpp cli/scaling/study_test.cpp
          components/arches/coal_test.cpp components/arches/deposits_test.cpp
          components/arches/flow_test.cpp components/arches/models_test.cpp
          components/arches/radiation_test.cpp components/arches/rays_test.cpp
          components/arches/table_test.cpp components/arches/walls_test.cpp
          components/as_children_test.cpp
          components/corpus_test.cpp components/physics_test.cpp components/same_bits_test.cpp
          components/solver_runs_test.cpp components/stability_test.cpp
          components/uintah_numbers_test.cpp components/uintah_test.cpp
          components/euler/euler_gravity_test.cpp components/euler/euler_initial_test.cpp
          components/euler/euler_sides_test.cpp
          components/euler/euler_levels_test.cpp components/euler/euler_objects_test.cpp
          components/euler/euler_robustness_test.cpp components/euler/euler_test.cpp
          components/ice/accuracy_test.cpp components/ice/failures_test.cpp
          components/ice/laws_test.cpp components/ice/reactions_test.cpp
          components/ice/same_bits_test.cpp components/ice/uintah_answers_test.cpp
          components/incompressible/flow_levels_test.cpp components/incompressible/gravity_test.cpp
          components/incompressible/incompressible_test.cpp
          components/incompressible/inflow_test.cpp components/incompressible/obstacle_test.cpp
          components/lulesh/lulesh_test.cpp
          components/mpm/accuracy_test.cpp components/mpm/models_test.cpp
          components/mpm/mpm_test.cpp components/mpm/same_bits_test.cpp
          components/mpm/uintah_answers_test.cpp
          components/rmcrt/radiation_levels_test.cpp components/rmcrt/radiation_physics_test.cpp
          components/rmcrt/radiation_runs_test.cpp components/rmcrt/radiation_walls_test.cpp
          components/tracers/tracers_test.cpp
          components/wave/wave_levels_test.cpp
          examples/ball_test.cpp examples/kinematic_hardening_test.cpp
          examples/lattice_boltzmann_test.cpp examples/maxwell_test.cpp examples/pic_test.cpp
          examples/radiating_gas_test.cpp examples/species_test.cpp examples/tsunami_test.cpp
          scheduler/array_runs_test.cpp
          simulation/balancing/balancing_test.cpp
          simulation/checkpoint/released_fixtures_test.cpp
          simulation/checkpoint/restart_changes_test.cpp simulation/checkpoint/restart_test.cpp
          simulation/driver/batch_jobs_test.cpp simulation/driver/control_test.cpp
          simulation/driver/flow_runs_test.cpp simulation/driver/going_wrong_test.cpp
          simulation/driver/interruption_test.cpp simulation/driver/tiles_test.cpp
          simulation/driver/time_levels_test.cpp simulation/driver/trace_test.cpp
          simulation/initial/initial_test.cpp
          simulation/io/edge_fields_test.cpp
          simulation/io/output_test.cpp simulation/io/users_text_test.cpp
          simulation/refinement/refinement_test.cpp
          simulation/resources/devices_test.cpp simulation/resources/memory_runs_test.cpp
          simulation/resources/rank_groups_test.cpp
          simulation/sampling/analysis_modules_test.cpp simulation/sampling/sampling_test.cpp
          simulation/setup/step_schedule_test.cpp simulation/setup/errors_test.cpp
          simulation/setup/modules_test.cpp simulation/setup/problem_test.cpp
          simulation/setup/console_test.cpp simulation/setup/wall_inputs_test.cpp
          support/running.cpp support/tamper.cpp support/workspace.cpp
  USES selvage_components selvage_cli HDF5::HDF5 nlohmann_json::nlohmann_json GTest::gtest_main)
if(SELVAGE_HAS_BLAS)
  target_sources(program_tests PRIVATE components/dense/dense_runs_test.cpp)
endif()
if(SELVAGE_HAS_BLAS AND SELVAGE_ASSIMP_LIBRARY AND SELVAGE_GMSH_LIBRARY)
  target_sources(program_tests PRIVATE components/boundary_elements/integrals_test.cpp
                 components/boundary_elements/mesh_file_test.cpp components/rcs/conductor_test.cpp
                 components/rcs/rcs_test.cpp
                 components/scattering/scattering_test.cpp)
  target_include_directories(program_tests PRIVATE ${PROJECT_SOURCE_DIR}/components)
endif()
if(SELVAGE_PLOTS)
  target_sources(program_tests PRIVATE cli/drawing/scale_test.cpp cli/plot/picture.cpp
                 cli/plot/plot_test.cpp)
  target_link_libraries(program_tests PUBLIC PNG::PNG)
endif()
add_dependencies(program_tests arrays awkward furnace probe selvage steering ${examples})

include(Full.cmake)
selvage_discover_tests(unit_tests)
selvage_discover_tests(program_tests FULL ${full_program_tests})

# Other people's readers and the Python package open the output. Every backend writes it alike, so one is enough.
if(SELVAGE_BACKEND STREQUAL "cpu" AND NOT SELVAGE_SANITIZERS)
  foreach(reader Vtk Initial Package Uda Study Notebooks Chemistry)
    string(TOLOWER ${reader}_test.py script)
    add_test(NAME Python.${reader}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/run ${script} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    set_tests_properties(Python.${reader} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
  endforeach()
endif()

get_directory_property(named_tests TESTS)
selvage_own_mpi_folder(${named_tests})
configure_file(environment.cmake.in environment.cmake @ONLY)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/environment.cmake)

add_subdirectory(package)
if(SELVAGE_SANITIZERS MATCHES "address")
  add_subdirectory(sanitizers)
endif()
