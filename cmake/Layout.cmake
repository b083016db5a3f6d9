# Where the parts of an installation lie, relative to its prefix.
include(GNUInstallDirs)

set(selvage_library_folder ${CMAKE_INSTALL_LIBDIR}/selvage)
set(selvage_package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Selvage)

# The build tree has a package too, as far from the program as the installed one, so that
# `selvage new` finds either in the same way.
file(RELATIVE_PATH selvage_program_to_package ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/Selvage)
cmake_path(SET selvage_built_package NORMALIZE
           ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${selvage_program_to_package})
