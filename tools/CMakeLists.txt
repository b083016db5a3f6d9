add_executable(selvage selvage.cpp)
target_link_libraries(selvage PRIVATE selvage_components)

# The hand-written stencil that tools/bench compares with. It takes none of Selvage's options.
if(SELVAGE_BACKEND STREQUAL "cuda")
  add_executable(yardstick EXCLUDE_FROM_ALL yardsticks/ceilings.cu)
else()
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    add_executable(yardstick EXCLUDE_FROM_ALL yardsticks/ceilings.cpp)
    target_link_libraries(yardstick PRIVATE OpenMP::OpenMP_CXX)
    target_compile_options(yardstick PRIVATE -ffp-contract=fast
                           $<$<BOOL:${SELVAGE_CPU}>:-march=${SELVAGE_CPU}>)
  endif()
endif()

add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
