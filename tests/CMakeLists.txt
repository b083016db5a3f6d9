find_package(GTest REQUIRED)

function(selvage_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;KERNELS;USES")
  add_executable(${name} ${test_SOURCES})
  selvage_kernel_sources(${name} ${test_KERNELS})
  target_include_directories(${name} PRIVATE support)
  target_link_libraries(${name} PRIVATE ${test_USES})
  selvage_warnings(${name})
  selvage_compile_in_batches(${name})
  # Kernels must be tested as users compile them. The rest builds much faster unoptimised.
  if(NOT CMAKE_UNITY_BUILD)
    target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
    set_source_files_properties(${test_KERNELS} PROPERTIES COMPILE_OPTIONS -O3)
  endif()
endfunction()

# Jobs of Open MPI 4 that share a folder may remove it under each other.
function(selvage_own_mpi_folder)
  foreach(test IN LISTS ARGN)
    set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT
                 OMPI_MCA_orte_tmpdir_base=${CMAKE_CURRENT_BINARY_DIR}/mpi/${test})
  endforeach()
endfunction()

selvage_test_program(unit_tests
  SOURCES core/accumulator_test.cpp core/box_set_test.cpp core/encoding_test.cpp core/fuzz_test.cpp
          core/hierarchy_test.cpp core/input_test.cpp core/layout_test.cpp core/level_test.cpp core/mpi_gpu_support_test.cpp
          core/points_test.cpp core/random_test.cpp core/review_test.cpp core/shapes_test.cpp
          core/time_rules_test.cpp core/xml_reader_test.cpp loadbalancer/balance_rules_test.cpp
          loadbalancer/bottleneck_test.cpp loadbalancer/costs_test.cpp loadbalancer/dealing_test.cpp
          loadbalancer/forecast_test.cpp loadbalancer/partition_test.cpp loadbalancer/shares_test.cpp
          scheduler/arena_test.cpp scheduler/gpu_map_test.cpp scheduler/ledger_test.cpp scheduler/policies_test.cpp
          scheduler/pool_test.cpp scheduler/timeline_test.cpp simulation/device_options_test.cpp
          simulation/inspect/scale_test.cpp simulation/regridder_test.cpp
  KERNELS core/math_test.cpp taskgraph/compiler_test.cpp taskgraph/program_test.cpp
          taskgraph/loops_and_levels_test.cpp taskgraph/refinement_test.cpp taskgraph/scratchpad_test.cpp
  USES selvage_simulation Selvage::selvage GTest::gtest_main)

# These run on every rank of an MPI job.
selvage_test_program(scheduler_tests
  SOURCES scheduler/executor_test.cpp scheduler/placement_test.cpp support/parallel_main.cpp
          simulation/scribe_test.cpp support/trial.cpp
  KERNELS scheduler/devices_test.cpp scheduler/flows_test.cpp scheduler/halos_test.cpp
          scheduler/heavy_test.cpp
          scheduler/levels_test.cpp scheduler/loops_test.cpp scheduler/particles_test.cpp
          scheduler/random_programs_test.cpp scheduler/refined_test.cpp
          scheduler/scenario.cpp scheduler/tasks_test.cpp scheduler/tiles_test.cpp
          scheduler/visits_test.cpp scheduler/wholes_test.cpp solver/solver_test.cpp
  USES selvage_simulation Selvage::selvage GTest::gtest)

selvage_test_program(flow_tests
  SOURCES support/parallel_main.cpp
          flow/groups_test.cpp flow/insertion_test.cpp flow/offload_test.cpp flow/saved_texts_test.cpp
  USES selvage_scheduler GTest::gtest)

if(SELVAGE_HAS_BLAS)
  selvage_test_program(dense_tests
    SOURCES dense/compression_test.cpp dense/dense_test.cpp support/parallel_main.cpp
    USES selvage_dense selvage_scheduler GTest::gtest)
  foreach(ranks 1 2 3 4)
    add_test(NAME Dense.On${ranks}Ranks
      COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:dense_tests>)
    set_tests_properties(Dense.On${ranks}Ranks PROPERTIES TIMEOUT 600)
  endforeach()
  selvage_test_program(fenced_tests
    SOURCES dense/fenced_test.cpp
    USES selvage_dense selvage_scheduler GTest::gtest_main)
  if(NOT SELVAGE_SANITIZERS) # They have an allocator of their own.
    add_test(NAME Dense.WithinItsOperands COMMAND fenced_tests)
  endif()
endif()

selvage_add_program(probe simulation/probe.cpp)
target_link_libraries(probe PRIVATE MPI::MPI_CXX)
selvage_warnings(probe)
selvage_add_program(awkward simulation/awkward.cpp)
selvage_warnings(awkward)

# These start those programs and selvage themselves.
selvage_test_program(program_tests
  SOURCES components/corpus_test.cpp components/euler_levels_test.cpp components/euler_test.cpp
          components/incompressible_test.cpp components/radiation_levels_test.cpp
          components/lulesh_test.cpp components/mpm_test.cpp components/tracers_test.cpp
          components/physics_test.cpp
          components/radiation_physics_test.cpp components/radiation_runs_test.cpp
          components/same_bits_test.cpp components/uintah_test.cpp simulation/balancing_test.cpp
          simulation/catalog_test.cpp simulation/command_line_test.cpp simulation/devices_test.cpp
          simulation/errors_test.cpp simulation/flow_runs_test.cpp simulation/going_wrong_test.cpp
          simulation/inspect/compare_test.cpp simulation/inspect/picture.cpp
          simulation/inspect/plot_test.cpp simulation/inspect/tamper.cpp
          simulation/interruption_test.cpp simulation/output_test.cpp simulation/plan_test.cpp
          simulation/problem_test.cpp simulation/refinement_test.cpp
          simulation/restart_test.cpp simulation/study_test.cpp
          simulation/tiles_test.cpp simulation/trace_test.cpp simulation/users_text_test.cpp
          components/solver_runs_test.cpp components/wave_levels_test.cpp
          support/running.cpp support/workspace.cpp
  USES selvage_components selvage_simulation HDF5::HDF5 nlohmann_json::nlohmann_json PNG::PNG
       GTest::gtest_main)
if(SELVAGE_HAS_BLAS)
  target_sources(program_tests PRIVATE components/dense_runs_test.cpp components/scattering_test.cpp)
endif()
set_target_properties(unit_tests program_tests PROPERTIES SELVAGE_RUNS_BRIEFLY ON)
add_dependencies(program_tests awkward probe selvage)

# Other people's readers open the output. Every backend writes it alike, so one is enough.
if(SELVAGE_BACKEND STREQUAL "cpu" AND NOT SELVAGE_SANITIZERS)
  foreach(reader Vtk NumPy)
    string(TOLOWER ${reader}_test.py script)
    add_test(NAME Python.${reader}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/run ${script} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    set_tests_properties(Python.${reader} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
  endforeach()
endif()

include(GoogleTest)
foreach(program unit_tests program_tests)
  gtest_discover_tests(${program} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endforeach()
foreach(ranks 1 2 3 5 16)
  add_test(NAME Scheduler.On${ranks}Ranks
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:scheduler_tests>)
  set_tests_properties(Scheduler.On${ranks}Ranks PROPERTIES TIMEOUT 600)
endforeach()
set(slow_flows *OnALargeGrid*:*Converges*)
foreach(ranks 1 2 3 4)
  add_test(NAME Flows.On${ranks}Ranks
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:flow_tests>
            --gtest_filter=-${slow_flows})
  set_tests_properties(Flows.On${ranks}Ranks PROPERTIES TIMEOUT 600)
endforeach()
add_test(NAME Flows.OnALargeGrid
  COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:flow_tests>
          --gtest_filter=${slow_flows})
set_tests_properties(Flows.OnALargeGrid PROPERTIES TIMEOUT 600)
get_directory_property(named_tests TESTS)
selvage_own_mpi_folder(${named_tests})
configure_file(environment.cmake.in environment.cmake @ONLY)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/environment.cmake)

add_subdirectory(package)
if(SELVAGE_SANITIZERS MATCHES "address")
  add_subdirectory(sanitizers)
endif()
