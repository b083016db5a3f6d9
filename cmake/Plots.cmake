# Whether to build `selvage plot`. Only the build needs stb, which is a header, and the font.
find_package(PNG 1.6.29 QUIET)
find_path(STB_INCLUDE_DIR stb_truetype.h PATH_SUFFIXES stb DOC "The folder of stb_truetype.h")
find_file(SELVAGE_FONT DejaVuSans.ttf DOC "The TrueType font of plots"
  PATH_SUFFIXES share/fonts/truetype/dejavu share/fonts/dejavu-sans-fonts share/fonts/dejavu
                share/fonts/truetype share/fonts/TTF fonts)

set(selvage_can_plot OFF)
if(PNG_FOUND AND STB_INCLUDE_DIR AND SELVAGE_FONT)
  set(selvage_can_plot ON)
endif()
string(CONCAT selvage_plot_needs "They need libpng, stb_truetype.h and a TrueType font (Debian: "
       "libpng-dev, libstb-dev and fonts-dejavu-core), or STB_INCLUDE_DIR and SELVAGE_FONT.")
if(NOT selvage_can_plot AND NOT DEFINED SELVAGE_PLOTS)
  message(NOTICE "Plots are left out. ${selvage_plot_needs}")
endif()
option(SELVAGE_PLOTS "Build the plots" ${selvage_can_plot})
if(SELVAGE_PLOTS AND NOT selvage_can_plot)
  message(FATAL_ERROR "Plots cannot be built. ${selvage_plot_needs}")
endif()
