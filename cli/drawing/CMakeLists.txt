# Only the build needs these: stb is a header, and the font is built in.
find_path(STB_INCLUDE_DIR stb_truetype.h PATH_SUFFIXES stb DOC "The folder of stb_truetype.h")
find_file(SELVAGE_FONT DejaVuSans.ttf DOC "The TrueType font of plots"
  PATH_SUFFIXES share/fonts/truetype/dejavu share/fonts/dejavu-sans-fonts share/fonts/dejavu
                share/fonts/truetype share/fonts/TTF fonts)
if(NOT STB_INCLUDE_DIR OR NOT SELVAGE_FONT)
  message(FATAL_ERROR "Plots need stb_truetype.h and a TrueType font (Debian: libstb-dev and "
                      "fonts-dejavu-core). Install them, or set STB_INCLUDE_DIR and SELVAGE_FONT.")
endif()

target_sources(selvage_cli PRIVATE colours.cpp figure.cpp font.cpp image.cpp scale.cpp)
target_link_libraries(selvage_cli PRIVATE PNG::PNG)
target_include_directories(selvage_cli SYSTEM PRIVATE ${STB_INCLUDE_DIR})

# Compiler caches pass over a file that embeds another, so it stays out of a unity build.
set_source_files_properties(font.cpp TARGET_DIRECTORY selvage_cli PROPERTIES
  COMPILE_DEFINITIONS "SELVAGE_FONT=\"${SELVAGE_FONT}\""
  OBJECT_DEPENDS "${SELVAGE_FONT}"
  SKIP_UNITY_BUILD_INCLUSION ON)
