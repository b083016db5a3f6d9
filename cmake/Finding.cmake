# What Dependencies.cmake calls while Selvage is built. SelvageConfig.cmake.in has the same two
# commands for when the package is loaded.

# The package looks for each library where the build did.
cmake_path(CONVERT "$ENV{CMAKE_PREFIX_PATH}" TO_CMAKE_PATH_LIST selvage_search_path)
list(PREPEND selvage_search_path ${CMAKE_PREFIX_PATH})

# Takes the arguments of find_package.
macro(selvage_dependency name)
  find_package(${name} ${ARGN} REQUIRED)
  list(PREPEND selvage_search_path ${${name}_ROOT} $ENV{${name}_ROOT})
endmacro()

macro(selvage_refuse)
  message(FATAL_ERROR ${ARGN})
endmacro()
