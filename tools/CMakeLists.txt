add_executable(selvage selvage.cpp)
target_link_libraries(selvage PRIVATE selvage_components)

# The hand-written stencil that tools/bench compares with. It takes none of Selvage's options.
if(SELVAGE_BACKEND STREQUAL "cuda")
  add_executable(yardstick EXCLUDE_FROM_ALL yardsticks/ceilings.cu)
  add_executable(lulesh_yardstick EXCLUDE_FROM_ALL yardsticks/lulesh.cu)
  target_link_libraries(lulesh_yardstick PRIVATE selvage_components)
else()
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    add_executable(yardstick EXCLUDE_FROM_ALL yardsticks/ceilings.cpp)
    target_link_libraries(yardstick PRIVATE OpenMP::OpenMP_CXX)
    target_compile_options(yardstick PRIVATE -ffp-contract=fast
                           $<$<BOOL:${SELVAGE_CPU}>:-march=${SELVAGE_CPU}>)
  endif()
endif()

# What tools/bench-solver compares with.
find_path(HYPRE_INCLUDE_DIR HYPRE_struct_ls.h PATH_SUFFIXES hypre)
find_library(HYPRE_LIBRARY HYPRE)
if(SELVAGE_BACKEND STREQUAL "cpu" AND HYPRE_INCLUDE_DIR AND HYPRE_LIBRARY)
  add_executable(hypre_yardstick EXCLUDE_FROM_ALL yardsticks/hypre.cpp)
  target_include_directories(hypre_yardstick SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})
  target_link_libraries(hypre_yardstick PRIVATE ${HYPRE_LIBRARY} MPI::MPI_CXX)
  selvage_warnings(hypre_yardstick)
endif()

# What tools/bench-dense compares with.
find_library(SCALAPACK_LIBRARY NAMES scalapack-openmpi scalapack)
find_library(OPENBLAS_LIBRARY openblas)
if(SELVAGE_BACKEND STREQUAL "cuda")
  add_executable(zgemm_yardstick EXCLUDE_FROM_ALL yardsticks/zgemm.cu)
  target_link_libraries(zgemm_yardstick PRIVATE CUDA::cublas)
elseif(SCALAPACK_LIBRARY AND OPENBLAS_LIBRARY)
  add_executable(cholesky_yardstick EXCLUDE_FROM_ALL yardsticks/cholesky.cpp)
  target_link_libraries(cholesky_yardstick PRIVATE ${OPENBLAS_LIBRARY} ${SCALAPACK_LIBRARY}
                        MPI::MPI_CXX)
  selvage_warnings(cholesky_yardstick)
endif()

add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
