# Loads the Kokkos in Kokkos_DIR and wraps it as selvage_kokkos. The package reads this file too.

# Kokkos's own target would send every file through the GPU's compiler. Here just the files with
# kernels go that way, so its parts are taken one by one.
find_package(Kokkos REQUIRED CONFIG GLOBAL OPTIONAL_COMPONENTS separable_compilation)
if(Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "Kokkos ${Kokkos_VERSION} in ${Kokkos_DIR} is too old. Use 3.4 or later.")
endif()

# As an imported target it stays out of the package's export, and so do the paths in it.
if(TARGET selvage_kokkos)
  return()
endif()
add_library(selvage_kokkos INTERFACE IMPORTED GLOBAL)
if(TARGET Kokkos::kokkoscore)
  target_include_directories(selvage_kokkos SYSTEM INTERFACE
    $<TARGET_PROPERTY:Kokkos::kokkoscore,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(selvage_kokkos INTERFACE $<TARGET_FILE:Kokkos::kokkoscore>
    $<TARGET_PROPERTY:Kokkos::kokkoscore,INTERFACE_LINK_LIBRARIES>)
  target_compile_definitions(selvage_kokkos INTERFACE
    $<TARGET_PROPERTY:Kokkos::kokkoscore,INTERFACE_COMPILE_DEFINITIONS>)
  # SELVAGE_CPU names the processor for all files alike.
  set(options
    "$<FILTER:$<TARGET_PROPERTY:Kokkos::kokkoscore,INTERFACE_COMPILE_OPTIONS>,EXCLUDE,^-m(arch|cpu|tune)>")
  if(SELVAGE_BACKEND MATCHES "hip|sycl")
    set_property(TARGET selvage_kokkos PROPERTY SELVAGE_KERNEL_OPTIONS "${options}")
  elseif(NOT SELVAGE_BACKEND STREQUAL "cuda") # Those are nvcc_wrapper's, and CMake calls nvcc itself.
    target_compile_options(selvage_kokkos INTERFACE "${options}")
  endif()
  if(NOT SELVAGE_BACKEND STREQUAL "cuda")
    target_link_options(selvage_kokkos INTERFACE
      $<TARGET_PROPERTY:Kokkos::kokkoscore,INTERFACE_LINK_OPTIONS>)
  endif()
else() # as part of Trilinos
  target_include_directories(selvage_kokkos SYSTEM INTERFACE ${Kokkos_INCLUDE_DIRS})
  target_link_libraries(selvage_kokkos INTERFACE ${KokkosCore_LIBRARIES})
endif()

if(OPENMP IN_LIST Kokkos_DEVICES)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  target_link_libraries(selvage_kokkos INTERFACE OpenMP::OpenMP_CXX)
  target_compile_options(selvage_kokkos INTERFACE
    $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${OpenMP_CXX_FLAGS}>)
endif()
if(SELVAGE_BACKEND STREQUAL "cuda")
  # The standard is spelt out, since CMake before 3.25.2 does not know that nvcc has C++20.
  target_compile_options(selvage_kokkos INTERFACE
    $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20 --extended-lambda --expt-relaxed-constexpr>)
endif()
