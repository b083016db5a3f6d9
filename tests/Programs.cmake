# How the programs of the tests are built, and made known to CTest.
include(GoogleTest)

# Optimising takes longer than most tests run, so it is done only as far as OPTIMIZE says.
function(selvage_test_sources name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "OPTIMIZE" "SOURCES;KERNELS;USES")
  target_sources(${name} PRIVATE ${test_SOURCES} ${test_KERNELS})
  if(test_KERNELS)
    selvage_compile_for_device(${test_KERNELS})
  endif()
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${test_USES})
  selvage_warnings(${name})
  selvage_compile_in_batches(${name})
  if(NOT test_OPTIMIZE)
    set(test_OPTIMIZE -O0)
    set_target_properties(${name} PROPERTIES SELVAGE_RUNS_BRIEFLY ON)
  endif()
  if(NOT SELVAGE_SANITIZERS) # which have levels of their own
    target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${test_OPTIMIZE}>)
  endif()
endfunction()

function(selvage_test_program name)
  add_executable(${name})
  selvage_test_sources(${name} ${ARGN})
endfunction()

# The main function of tests that run on every rank of an MPI job, and what runs a model there.
add_library(parallel_main STATIC)
selvage_test_sources(parallel_main SOURCES support/parallel_main.cpp
                     USES selvage_scheduler GTest::gtest)
add_library(trials STATIC)
selvage_test_sources(trials SOURCES support/trial.cpp OPTIMIZE -O1
                     USES parallel_main selvage_simulation selvage_kokkos)

# Runs a program as one test on each number of ranks. Those of FULL_RANKS get the label `full`.
function(selvage_test_on_ranks name program)
  cmake_parse_arguments(PARSE_ARGV 2 test "" "FILTER" "RANKS;FULL_RANKS")
  list(TRANSFORM test_FILTER PREPEND --gtest_filter=)
  foreach(ranks IN LISTS test_RANKS test_FULL_RANKS)
    set(test ${name}.On${ranks}Ranks)
    add_test(NAME ${test} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                  $<TARGET_FILE:${program}> ${test_FILTER})
    # They are long, so they start first. Their ranks poll, and waste what they share with others.
    set_tests_properties(${test} PROPERTIES TIMEOUT 900 COST 100 LABELS ${program} PROCESSORS ${ranks})
    if(ranks IN_LIST test_FULL_RANKS)
      set_property(TEST ${test} APPEND PROPERTY LABELS full)
    endif()
  endforeach()
endfunction()

# Makes a test of each in a program. Those that a filter of FULL matches get the label `full`.
function(selvage_discover_tests program)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "FULL")
  list(JOIN test_FULL ":" full)
  set(when DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
  gtest_discover_tests(${program} ${when} TEST_FILTER *-${full} PROPERTIES LABELS ${program})
  if(full)
    gtest_discover_tests(${program} ${when} TEST_FILTER ${full} PROPERTIES LABELS full COST 10)
  endif()
endfunction()

# Jobs of Open MPI 4 that share a folder may remove it under each other.
function(selvage_own_mpi_folder)
  foreach(test IN LISTS ARGN)
    set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT
                 OMPI_MCA_orte_tmpdir_base=${CMAKE_CURRENT_BINARY_DIR}/mpi/${test})
  endforeach()
endfunction()
