# The commands for users' projects. The package reads this file too.

# Sends these files through the GPU's compiler. Others need not go, and nvcc cannot compile fmt 9.
function(selvage_compile_for_device)
  if(SELVAGE_BACKEND STREQUAL "cuda")
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
  elseif(SELVAGE_BACKEND MATCHES "hip|sycl")
    get_target_property(options selvage_kokkos SELVAGE_KERNEL_OPTIONS)
    set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS "${options}")
  endif()
endfunction()

# Marks the sources of a target that hold kernels.
function(selvage_kernel_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(NOT CMAKE_UNITY_BUILD) # What the compiler inlines should not depend on other files.
    set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
  selvage_compile_for_device(${ARGN})
endfunction()

# A program with components of its own.
function(selvage_add_program name)
  add_executable(${name})
  selvage_kernel_sources(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE Selvage::selvage)
endfunction()
