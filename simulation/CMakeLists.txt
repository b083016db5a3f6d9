selvage_layer(simulation
  SOURCES archive.cpp command_line.cpp console.cpp deployment.cpp device_options.cpp equipment.cpp
          files.cpp hdf5.cpp host_share.cpp memory_check.cpp problem.cpp run.cpp
          simulation.cpp snapshot_format.cpp snapshot_writer.cpp summary.cpp time_loop.cpp
          together.cpp trace.cpp usage.cpp
          uintah_blocks.cpp
  USES selvage_loadbalancer selvage_scheduler)
target_link_libraries(selvage_simulation PRIVATE CLI11::CLI11 HDF5::HDF5
                      nlohmann_json::nlohmann_json)
target_compile_definitions(selvage_simulation PRIVATE SELVAGE_VERSION="${PROJECT_VERSION}")
add_subdirectory(catalog)
add_subdirectory(inspect)
add_subdirectory(starter)
