find_package(GTest REQUIRED)
include(Programs.cmake)

selvage_test_program(unit_tests
  SOURCES core/accumulator_test.cpp core/box_set_test.cpp core/encoding_test.cpp core/fuzz_test.cpp
          core/hierarchy_test.cpp core/input_test.cpp core/layout_test.cpp core/level_test.cpp
          core/memory_limits_test.cpp core/mpi_gpu_support_test.cpp core/points_test.cpp core/random_test.cpp
          core/review_test.cpp core/shape_set_test.cpp core/shapes_test.cpp core/time_rules_test.cpp
          core/xml_reader_test.cpp loadbalancer/balance_rules_test.cpp
          loadbalancer/bottleneck_test.cpp loadbalancer/costs_test.cpp loadbalancer/dealing_test.cpp
          loadbalancer/forecast_test.cpp loadbalancer/partition_test.cpp loadbalancer/shares_test.cpp
          scheduler/arena_test.cpp scheduler/gpu_map_test.cpp scheduler/ledger_test.cpp
          scheduler/policies_test.cpp scheduler/pool_test.cpp scheduler/timeline_test.cpp
          simulation/device_options_test.cpp simulation/regridder_test.cpp
  KERNELS core/math_test.cpp taskgraph/compiler_test.cpp taskgraph/program_test.cpp
          taskgraph/loops_and_levels_test.cpp taskgraph/refinement_test.cpp
          taskgraph/scratchpad_test.cpp
  USES selvage_simulation selvage_kokkos GTest::gtest_main)
if(NOT SELVAGE_SANITIZERS) # It compares a vector loop with its remainder.
  set_source_files_properties(core/math_test.cpp PROPERTIES COMPILE_OPTIONS -O3)
endif()

# The runtime on random programs. It is the least that a backend or a sanitizer must build.
selvage_test_program(runtime_tests
  SOURCES scheduler/executor_test.cpp scheduler/placement_test.cpp
  KERNELS scheduler/random_programs_test.cpp scheduler/scenario.cpp
  OPTIMIZE -O1 USES trials)

set(scheduler_sources
  SOURCES simulation/scribe_test.cpp
  KERNELS scheduler/devices_test.cpp scheduler/flows_test.cpp scheduler/halos_test.cpp
          scheduler/heavy_test.cpp scheduler/levels_test.cpp scheduler/loops_test.cpp
          scheduler/particles_test.cpp scheduler/refined_test.cpp scheduler/tasks_test.cpp
          scheduler/tiles_test.cpp scheduler/visits_test.cpp scheduler/wholes_test.cpp
          simulation/memory_check_test.cpp solver/solver_test.cpp
  USES trials selvage_solver)
selvage_test_program(scheduler_tests ${scheduler_sources} OPTIMIZE -O1)

selvage_test_program(flow_tests
  SOURCES flow/groups_test.cpp flow/insertion_test.cpp flow/offload_test.cpp
          flow/saved_texts_test.cpp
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
if(NOT SELVAGE_SANITIZERS AND NOT SELVAGE_BACKEND STREQUAL "cuda")
  list(INSERT scheduler_sources 1 scheduler/random_programs_test.cpp scheduler/scenario.cpp)
  selvage_test_program(vectorised_tests ${scheduler_sources} OPTIMIZE -O3)
  set_target_properties(vectorised_tests PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(full_tests vectorised_tests)
  selvage_test_on_ranks(Vectorised vectorised_tests FULL_RANKS 1 3)
endif()

add_library(launch_bodies STATIC EXCLUDE_FROM_ALL)
selvage_test_sources(launch_bodies KERNELS scheduler/launch_bodies.cpp
                     USES selvage_scheduler selvage_kokkos)
target_include_directories(launch_bodies PRIVATE ${PROJECT_SOURCE_DIR}/simulation/include)
add_dependencies(launch_bodies selvage_scheduler)

if(SELVAGE_HAS_BLAS)
  selvage_test_program(dense_tests
    SOURCES dense/compression_test.cpp dense/dense_test.cpp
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

selvage_add_program(probe simulation/probe.cpp)
target_link_libraries(probe PRIVATE MPI::MPI_CXX)
selvage_warnings(probe)
selvage_add_program(awkward simulation/awkward.cpp)
selvage_warnings(awkward)
foreach(program probe awkward)
  target_compile_options(${program} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
endforeach()

# These start those programs and selvage themselves.
selvage_test_program(program_tests
  SOURCES components/corpus_test.cpp components/euler_levels_test.cpp components/euler_test.cpp
          components/incompressible_test.cpp components/lulesh_test.cpp components/mpm_test.cpp
          components/physics_test.cpp components/radiation_levels_test.cpp
          components/radiation_physics_test.cpp components/radiation_runs_test.cpp
          components/same_bits_test.cpp components/solver_runs_test.cpp components/tracers_test.cpp
          components/uintah_test.cpp components/wave_levels_test.cpp simulation/balancing_test.cpp
          simulation/catalog_test.cpp simulation/command_line_test.cpp simulation/devices_test.cpp
          simulation/errors_test.cpp simulation/flow_runs_test.cpp simulation/going_wrong_test.cpp
          simulation/inspect/compare_test.cpp simulation/inspect/picture.cpp
          simulation/inspect/plot_test.cpp simulation/inspect/scale_test.cpp
          simulation/inspect/tamper.cpp simulation/interruption_test.cpp simulation/launch_test.cpp
          simulation/output_test.cpp simulation/plan_test.cpp simulation/problem_test.cpp
          simulation/refinement_test.cpp simulation/restart_test.cpp simulation/study_test.cpp
          simulation/tiles_test.cpp simulation/trace_test.cpp simulation/users_text_test.cpp
          components/euler_objects_test.cpp components/euler_robustness_test.cpp
          components/stability_test.cpp components/uintah_numbers_test.cpp
          simulation/calendar_test.cpp simulation/memory_runs_test.cpp
          simulation/released_fixtures_test.cpp simulation/restart_changes_test.cpp
          support/running.cpp support/workspace.cpp
  USES selvage_components selvage_cli HDF5::HDF5 nlohmann_json::nlohmann_json PNG::PNG
       GTest::gtest_main)
if(SELVAGE_HAS_BLAS)
  target_sources(program_tests PRIVATE components/dense_runs_test.cpp components/mesh_file_test.cpp
                 components/scattering_test.cpp)
endif()
add_dependencies(program_tests awkward probe selvage)

include(Full.cmake)
selvage_discover_tests(unit_tests)
selvage_discover_tests(program_tests FULL ${full_program_tests})

# Other people's readers open the output. Every backend writes it alike, so one is enough.
if(SELVAGE_BACKEND STREQUAL "cpu" AND NOT SELVAGE_SANITIZERS)
  foreach(reader Vtk NumPy)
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
