cmake_minimum_required(VERSION 3.25)
project(Selvage VERSION 0.1.0 LANGUAGES C CXX)

set(SELVAGE_BACKEND cpu CACHE STRING "The Kokkos backend: cpu, openmp or cuda")
set(SELVAGE_CPU native CACHE STRING "The processor to compile for, as -march takes it; or empty")
set(SELVAGE_SANITIZERS "" CACHE STRING "Sanitizers, as -fsanitize takes them")
option(SELVAGE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

# For a parent project too, whose kernels would otherwise not be optimised.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Kokkos.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(core)
add_subdirectory(taskgraph)
add_subdirectory(loadbalancer)
add_subdirectory(scheduler)
add_subdirectory(simulation)
selvage_public_library(core taskgraph scheduler simulation)
add_subdirectory(components)
add_subdirectory(tools)

if(SELVAGE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
