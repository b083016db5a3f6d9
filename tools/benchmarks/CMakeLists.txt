# The programs behind the scripts tools/bench-*. Most use
# private headers.
add_library(benchmark_harness STATIC harness.cpp)
target_link_libraries(benchmark_harness PUBLIC selvage_simulation Selvage::selvage)
selvage_warnings(benchmark_harness)

add_executable(scheduler_bench benchmarks.cpp scheduler_bench.cpp)
selvage_kernel_sources(scheduler_bench workloads.cpp)
target_link_libraries(scheduler_bench PRIVATE benchmark_harness)
selvage_warnings(scheduler_bench)

add_executable(dense_bench dense_bench.cpp)
target_include_directories(dense_bench PRIVATE ../../components)
target_link_libraries(dense_bench PRIVATE selvage_dense selvage_scheduler)
selvage_warnings(dense_bench)

add_executable(partition_bench partition_bench.cpp)
target_link_libraries(partition_bench PRIVATE selvage_loadbalancer)
selvage_warnings(partition_bench)

selvage_add_program(species_bench species_bench.cpp)
selvage_warnings(species_bench)

selvage_add_program(boltzmann_bench boltzmann_bench.cpp)
selvage_warnings(boltzmann_bench)

selvage_add_program(solver_cases solver_cases.cpp)
selvage_warnings(solver_cases)

find_package(OpenMP COMPONENTS CXX)
pkg_search_module(starpu IMPORTED_TARGET QUIET starpumpi-1.4 starpumpi-1.3)
if(SELVAGE_BACKEND STREQUAL "cpu" AND OpenMP_CXX_FOUND AND starpu_FOUND)
  add_executable(task_bench task_bench.cpp task_bench_peers.cpp)
  target_link_libraries(task_bench PRIVATE benchmark_harness OpenMP::OpenMP_CXX PkgConfig::starpu)
  selvage_warnings(task_bench)
endif()

if(SELVAGE_BACKEND STREQUAL "cpu")
  selvage_add_program(scalar_burgers scalar_burgers.cpp ../../components/burgers3d/burgers3d.cpp)
  target_include_directories(scalar_burgers PRIVATE ../../components/include)
  target_compile_options(scalar_burgers PRIVATE -fno-tree-vectorize)
endif()
