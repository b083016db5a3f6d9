# Every library but Kokkos. The package reads this file too, so a line here serves both the build
# and its users. They are spared the libraries that consist of headers alone. A file that only
# the build needs is sought in the CMakeLists.txt of the folder that uses it.

set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "" FORCE)
selvage_dependency(MPI COMPONENTS CXX)

set(HDF5_PREFER_PARALLEL ON)
selvage_dependency(HDF5 COMPONENTS C)
if(HDF5_FOUND AND HDF5_VERSION AND HDF5_VERSION VERSION_LESS 1.10.7)
  selvage_refuse("HDF5 ${HDF5_VERSION} was found, and Selvage needs 1.10.7 or later. Point "
                 "HDF5_ROOT at a newer one.")
elseif(HDF5_FOUND AND NOT HDF5_IS_PARALLEL)
  selvage_refuse("The HDF5 that was found is serial. Install one built with MPI "
                 "(Debian: libhdf5-openmpi-dev), or point HDF5_ROOT at it.")
endif()

selvage_dependency(PkgConfig)
pkg_check_modules(sleef IMPORTED_TARGET sleef>=3.5)
if(NOT sleef_FOUND)
  selvage_refuse("SLEEF 3.5 was not found. Install it (Debian: libsleef-dev), or add its prefix to "
                 "CMAKE_PREFIX_PATH.")
endif()
pkg_check_modules(hwloc IMPORTED_TARGET hwloc>=2)
if(NOT hwloc_FOUND)
  selvage_refuse("hwloc 2 was not found. Install it (Debian: libhwloc-dev), or add its prefix to "
                 "CMAKE_PREFIX_PATH.")
endif()

# Two functions of it are used, so the static library is taken if there is one.
if(NOT DEFINED Boost_USE_STATIC_LIBS)
  set(Boost_USE_STATIC_LIBS ON)
  find_package(Boost 1.70 QUIET CONFIG COMPONENTS context)
  set(Boost_USE_STATIC_LIBS ${Boost_FOUND})
endif()
selvage_dependency(Boost 1.70 CONFIG COMPONENTS context)

selvage_dependency(CLI11)
selvage_dependency(fmt)
selvage_dependency(LibXml2)
selvage_dependency(muparser)
selvage_dependency(nlohmann_json)
selvage_dependency(Threads)
selvage_dependency(ZLIB)
if(SELVAGE_PLOTS)
  selvage_dependency(PNG 1.6.29)
endif()
