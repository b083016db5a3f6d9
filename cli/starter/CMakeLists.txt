# The files in project/ become string literals. That happens when CMake runs, so that a linter
# finds the result without a build.
set(embedded "")
foreach(name CMakeLists.txt README.md starter.cpp starter.ups)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS project/${name})
  file(READ project/${name} text)
  string(APPEND embedded "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
configure_file(embedded.cpp.in embedded.cpp @ONLY)

target_sources(selvage_cli PRIVATE commands.cpp new_project.cpp project_name.cpp
               ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)

# Nothing links this. It puts the template into the compilation database, for editors and linters.
add_library(selvage_starter OBJECT EXCLUDE_FROM_ALL)
selvage_kernel_sources(selvage_starter project/starter.cpp)
target_link_libraries(selvage_starter PRIVATE Selvage::selvage)
selvage_warnings(selvage_starter)
