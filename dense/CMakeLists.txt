# Like a component, the dense solver sees only the public headers.
selvage_layer(dense SOURCES backward_error.cpp blas.cpp factoring.cpp host_kernels.cpp
                            substitution.cpp tiled_matrix.cpp)
add_subdirectory(block_low_rank)
add_subdirectory(compression)
foreach(layer core taskgraph scheduler simulation)
  target_include_directories(selvage_dense PRIVATE ${PROJECT_SOURCE_DIR}/${layer}/include)
endforeach()
target_link_libraries(selvage_dense PRIVATE fmt::fmt ${CMAKE_DL_LIBS}
                      INTERFACE $<LINK_ONLY:selvage_scheduler>)

# OpenBLAS is loaded at its first use, so programs and the package do not depend on it.
set(BLA_VENDOR OpenBLAS)
set(BLA_SIZEOF_INTEGER 4)
find_package(BLAS QUIET)
set(openblas ${BLAS_LIBRARIES})
list(FILTER openblas INCLUDE REGEX "openblas[^/]*\\${CMAKE_SHARED_LIBRARY_SUFFIX}$")
if(openblas)
  message(STATUS "OpenBLAS: ${openblas}")
  set(SELVAGE_HAS_BLAS TRUE PARENT_SCOPE)
else()
  message(NOTICE "No shared OpenBLAS was found, so the dense solver and scattering are left out. "
                 "Install it (Debian: libopenblas-dev), or add its prefix to CMAKE_PREFIX_PATH.")
endif()
target_compile_definitions(selvage_dense PRIVATE SELVAGE_OPENBLAS="${openblas}")

if(SELVAGE_BACKEND STREQUAL "cuda")
  set(gpu_blas ${CUDA_cublas_LIBRARY})
elseif(SELVAGE_BACKEND STREQUAL "hip")
  find_path(HIPBLAS_INCLUDE_DIR hipblas/hipblas.h HINTS ENV ROCM_PATH PATH_SUFFIXES include)
  find_library(HIPBLAS_LIBRARY hipblas HINTS ENV ROCM_PATH PATH_SUFFIXES lib)
  if(HIPBLAS_INCLUDE_DIR AND HIPBLAS_LIBRARY)
    set(gpu_blas ${HIPBLAS_LIBRARY})
    target_include_directories(selvage_dense SYSTEM PRIVATE ${HIPBLAS_INCLUDE_DIR})
  endif()
endif()
if(gpu_blas)
  selvage_kernel_sources(selvage_dense tuned/batched_kernels.cpp tuned/gpu_kernels.cpp)
  target_link_libraries(selvage_dense PRIVATE selvage_kokkos) # for the compiler's options
  target_compile_definitions(selvage_dense PRIVATE SELVAGE_GPU_BLAS="${gpu_blas}")
elseif(SELVAGE_BACKEND MATCHES "hip|sycl")
  message(NOTICE "There is no BLAS for this backend's GPUs, so the dense solver runs on the cores.")
  target_compile_definitions(selvage_dense PRIVATE SELVAGE_DENSE_ON_CORES)
endif()
