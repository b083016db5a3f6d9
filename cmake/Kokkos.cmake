# Finds a Kokkos that has the chosen backend, or builds Debian's, and sets Kokkos_DIR to it.

set(selvage_own_kokkos ${PROJECT_SOURCE_DIR}/build/kokkos)

if(SELVAGE_BACKEND STREQUAL "cpu")
  set(wanted_devices SERIAL)
elseif(SELVAGE_BACKEND STREQUAL "openmp")
  set(wanted_devices OPENMP)
elseif(SELVAGE_BACKEND MATCHES "^(cuda|hip|sycl)$")
  string(TOUPPER "${SELVAGE_BACKEND};SERIAL" wanted_devices)
else()
  message(FATAL_ERROR "SELVAGE_BACKEND is '${SELVAGE_BACKEND}'. Use cpu, openmp, cuda, hip or sycl.")
endif()

# The kinds of device that the backend can have. The first is its default.
set(kinds_cpu none kokkos)
set(kinds_openmp none)
set(kinds_cuda tuned kokkos)
set(kinds_hip tuned kokkos)
set(kinds_sycl kokkos)
set(selvage_device ${SELVAGE_DEVICE})
if(NOT selvage_device)
  list(GET kinds_${SELVAGE_BACKEND} 0 selvage_device)
elseif(NOT selvage_device IN_LIST kinds_${SELVAGE_BACKEND})
  list(JOIN kinds_${SELVAGE_BACKEND} " or " kinds)
  message(FATAL_ERROR "SELVAGE_DEVICE is '${SELVAGE_DEVICE}'. With ${SELVAGE_BACKEND}, use ${kinds}.")
endif()

# Reads a configuration as text, since loading an unsuitable one could not be undone.
function(selvage_kokkos_suits result config)
  cmake_path(GET config PARENT_PATH folder)
  file(GLOB files "${folder}/KokkosConfig*.cmake")
  set(devices "")
  foreach(file IN LISTS files)
    file(STRINGS "${file}" lines REGEX "^[Ss][Ee][Tt]\\(Kokkos_DEVICES ")
    string(APPEND devices "${lines}")
  endforeach()
  foreach(device IN LISTS wanted_devices)
    if(NOT devices MATCHES "${device}[^A-Z]")
      set(${result} FALSE PARENT_SCOPE)
    endif()
  endforeach()
  # The headers of a Kokkos with a GPU backend compile with that vendor's compiler only.
  if(SELVAGE_BACKEND MATCHES "cpu|openmp" AND devices MATCHES "CUDA|HIP|SYCL")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(selvage_find_kokkos_config)
  find_file(kokkos_config KokkosConfig.cmake VALIDATOR selvage_kokkos_suits NO_CACHE ${ARGN}
    PATH_SUFFIXES . lib/cmake/Kokkos lib64/cmake/Kokkos
                  lib/${CMAKE_LIBRARY_ARCHITECTURE}/cmake/Kokkos)
  set(kokkos_config ${kokkos_config} PARENT_SCOPE)
endfunction()

if(SELVAGE_BACKEND STREQUAL "cuda")
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE capability ERROR_QUIET)
    if(NOT capability MATCHES "^([0-9]+)\\.([0-9])")
      set(capability 9.0)
      message(STATUS "No GPU found: compiling for sm_90. CUDAARCHS names another.")
    endif()
    string(REGEX MATCH "^([0-9]+)\\.([0-9])" capability "${capability}")
    set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_MATCH_1}${CMAKE_MATCH_2} CACHE STRING "")
  endif()
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CUDA_COMPILER_LOADED)
    message(FATAL_ERROR "For the cuda backend, add CUDA to the LANGUAGES of your project(), and "
                        "name your GPU in CUDAARCHS.")
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
endif()

set(named ${Kokkos_ROOT} $ENV{Kokkos_ROOT} ${Kokkos_DIR} $ENV{Kokkos_DIR})
if(named)
  selvage_find_kokkos_config(PATHS ${named} NO_DEFAULT_PATH)
  if(NOT kokkos_config)
    message(FATAL_ERROR "There is no Kokkos for the ${SELVAGE_BACKEND} backend in ${named}. "
                        "It needs ${wanted_devices}, and no other GPU backend.")
  endif()
else()
  cmake_path(CONVERT "$ENV{CMAKE_PREFIX_PATH}" TO_CMAKE_PATH_LIST prefixes)
  selvage_find_kokkos_config(PATHS ${CMAKE_PREFIX_PATH} ${prefixes} ${CMAKE_SYSTEM_PREFIX_PATH})
endif()

if(NOT kokkos_config AND SELVAGE_BACKEND STREQUAL "cpu")
  message(FATAL_ERROR "Kokkos was not found. Install it (Debian: libtrilinos-kokkos-dev), "
                      "or point Kokkos_ROOT at one with the Serial backend.")
elseif(NOT kokkos_config AND (SELVAGE_BACKEND MATCHES "hip|sycl" OR selvage_device STREQUAL "kokkos"))
  message(FATAL_ERROR "This build needs Kokkos 4 or later, with ${wanted_devices}. Point Kokkos_ROOT "
                      "at one.")
elseif(NOT kokkos_config)
  set(prefix ${selvage_own_kokkos}/${SELVAGE_BACKEND})
  if(SELVAGE_BACKEND STREQUAL "cuda")
    string(REGEX MATCH "^[0-9]+" architecture "${CMAKE_CUDA_ARCHITECTURES}")
    string(APPEND prefix -${architecture})
  endif()
  if(NOT EXISTS ${prefix})
    message(STATUS "Building Kokkos for ${SELVAGE_BACKEND} from Debian's source package")
    execute_process(COMMAND ${PROJECT_SOURCE_DIR}/tools/build-kokkos ${SELVAGE_BACKEND} ${prefix}
                            ${architecture} ${CMAKE_CUDA_COMPILER} COMMAND_ERROR_IS_FATAL ANY)
  endif()
  selvage_find_kokkos_config(PATHS ${prefix} NO_DEFAULT_PATH REQUIRED)
endif()

cmake_path(GET kokkos_config PARENT_PATH Kokkos_DIR)
message(STATUS "Kokkos: ${Kokkos_DIR}")
