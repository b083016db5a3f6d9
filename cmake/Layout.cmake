# Where the parts of an installation lie, relative to its prefix.
include(GNUInstallDirs)

set(selvage_library_folder ${CMAKE_INSTALL_LIBDIR}/selvage)
set(selvage_package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Selvage)

# The build tree has a package too. `selvage new` looks for either, from the folder of its program.
set(selvage_built_package ${PROJECT_BINARY_DIR}/lib/cmake/Selvage)
file(RELATIVE_PATH selvage_way_to_built_package ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
     ${selvage_built_package})
file(RELATIVE_PATH selvage_way_to_installed_package ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/Selvage)
