set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "" FORCE)
find_package(MPI REQUIRED COMPONENTS CXX)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "The HDF5 that was found is serial. Install one built with MPI "
                      "(Debian: libhdf5-openmpi-dev), or point HDF5_ROOT at it.")
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2)

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(LibXml2 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# For plots. Only libpng is needed at run time: stb is a header, and the font is built in.
find_package(PNG 1.6.29 REQUIRED)
find_path(STB_INCLUDE_DIR stb_truetype.h PATH_SUFFIXES stb DOC "The folder of stb_truetype.h")
find_file(SELVAGE_FONT DejaVuSans.ttf DOC "The TrueType font of plots"
  PATH_SUFFIXES share/fonts/truetype/dejavu share/fonts/dejavu-sans-fonts share/fonts/dejavu
                share/fonts/truetype share/fonts/TTF fonts)
if(NOT STB_INCLUDE_DIR OR NOT SELVAGE_FONT)
  message(FATAL_ERROR "Plots need stb_truetype.h and a TrueType font (Debian: libstb-dev and "
                      "fonts-dejavu-core). Install them, or set STB_INCLUDE_DIR and SELVAGE_FONT.")
endif()
