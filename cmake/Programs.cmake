# The commands for users' projects. The package reads this file too.

# Marks the sources of a target that hold kernels. Under CUDA, only these go through nvcc,
# which cannot compile fmt 9.
function(selvage_kernel_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(NOT CMAKE_UNITY_BUILD) # What the compiler inlines should not depend on other files.
    set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
  if(SELVAGE_BACKEND STREQUAL "cuda")
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
  endif()
endfunction()

# A program with components of its own.
function(selvage_add_program name)
  add_executable(${name})
  selvage_kernel_sources(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE Selvage::selvage)
endfunction()
