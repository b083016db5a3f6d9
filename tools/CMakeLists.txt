add_executable(selvage selvage.cpp)
target_link_libraries(selvage PRIVATE selvage_components)

# The hand-written stencil that tools/bench compares with. It takes none of Selvage's options.
if(SELVAGE_BACKEND STREQUAL "cuda")
  add_executable(baseline EXCLUDE_FROM_ALL baselines/ceilings.cu)
  add_executable(lulesh_baseline EXCLUDE_FROM_ALL baselines/lulesh.cu)
  target_include_directories(lulesh_baseline PRIVATE ../components)
  target_link_libraries(lulesh_baseline PRIVATE selvage_components)
else()
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    add_executable(baseline EXCLUDE_FROM_ALL baselines/ceilings.cpp)
    target_link_libraries(baseline PRIVATE OpenMP::OpenMP_CXX)
    target_compile_options(baseline PRIVATE -ffp-contract=fast
                           $<$<BOOL:${SELVAGE_CPU}>:-march=${SELVAGE_CPU}>)
  endif()
endif()

# For tools/bench-kernels.
if(SELVAGE_BACKEND STREQUAL "cuda")
  selvage_add_program(kernels kernels/kernels.cpp)
  set_target_properties(kernels PROPERTIES EXCLUDE_FROM_ALL ON)
  add_executable(kernels_baseline EXCLUDE_FROM_ALL kernels/hand.cu)
  target_compile_options(kernels_baseline PRIVATE -std=c++17 --expt-relaxed-constexpr)
endif()

# What tools/bench-species compares with.
if(SELVAGE_BACKEND STREQUAL "cuda")
  add_executable(species_baseline EXCLUDE_FROM_ALL baselines/species.cu)
else()
  add_executable(species_baseline EXCLUDE_FROM_ALL baselines/species.cpp)
  target_compile_options(species_baseline PRIVATE -ffp-contract=fast
                         $<$<BOOL:${SELVAGE_CPU}>:-march=${SELVAGE_CPU}>)
endif()

# What tools/bench-cores compares with.
foreach(model boltzmann pic)
  add_executable(${model}_baseline EXCLUDE_FROM_ALL baselines/${model}.cpp)
  target_compile_options(${model}_baseline PRIVATE -ffp-contract=fast
                         $<$<BOOL:${SELVAGE_CPU}>:-march=${SELVAGE_CPU}>)
endforeach()

# What tools/bench-solver compares with.
find_path(HYPRE_INCLUDE_DIR HYPRE_struct_ls.h PATH_SUFFIXES hypre)
find_library(HYPRE_LIBRARY HYPRE)
if(SELVAGE_BACKEND STREQUAL "cpu" AND HYPRE_INCLUDE_DIR AND HYPRE_LIBRARY)
  add_executable(hypre_baseline EXCLUDE_FROM_ALL baselines/hypre.cpp)
  target_include_directories(hypre_baseline SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})
  target_link_libraries(hypre_baseline PRIVATE ${HYPRE_LIBRARY} MPI::MPI_CXX)
  selvage_warnings(hypre_baseline)
endif()

# What tools/bench-dense compares with.
find_library(SCALAPACK_LIBRARY NAMES scalapack-openmpi scalapack)
find_library(OPENBLAS_LIBRARY openblas)
if(SELVAGE_BACKEND STREQUAL "cuda")
  add_executable(zgemm_baseline EXCLUDE_FROM_ALL baselines/zgemm.cu)
  target_link_libraries(zgemm_baseline PRIVATE CUDA::cublas)
elseif(SCALAPACK_LIBRARY AND OPENBLAS_LIBRARY)
  add_executable(cholesky_baseline EXCLUDE_FROM_ALL baselines/cholesky.cpp)
  target_link_libraries(cholesky_baseline PRIVATE ${OPENBLAS_LIBRARY} ${SCALAPACK_LIBRARY}
                        MPI::MPI_CXX)
  selvage_warnings(cholesky_baseline)
endif()

add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
