selvage_layer(simulation
  SOURCES archive.cpp calendar.cpp console.cpp deployment.cpp destinations.cpp
          device_options.cpp equipment.cpp field_file.cpp files.cpp flaws.cpp hdf5.cpp
          host_share.cpp lookout.cpp memory_check.cpp mesh_writer.cpp origin.cpp
          particle_writer.cpp problem.cpp scribe.cpp series_file.cpp signals.cpp simulation.cpp
          simulation_move.cpp simulation_restart.cpp simulation_run.cpp single_precision.cpp
          snapshot_format.cpp snapshot_writer.cpp summary.cpp time_loop.cpp together.cpp trace.cpp
          fixed_step_count.cpp particle_estimate.cpp uintah_blocks.cpp usage.cpp watchdog.cpp
  USES selvage_loadbalancer selvage_scheduler)
target_link_libraries(selvage_simulation PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_definitions(selvage_simulation PRIVATE SELVAGE_VERSION="${PROJECT_VERSION}")
add_subdirectory(balancing)
add_subdirectory(checkpoint)
add_subdirectory(refinement)

# The command line and its tools. They wait for files and people, so compiling them is what counts.
selvage_layer(cli SOURCES command_line.cpp run.cpp uintah_flags.cpp USES selvage_simulation)
target_link_libraries(selvage_cli PRIVATE CLI11::CLI11 HDF5::HDF5 nlohmann_json::nlohmann_json)
target_compile_definitions(selvage_cli PRIVATE SELVAGE_VERSION="${PROJECT_VERSION}")
target_compile_options(selvage_cli PRIVATE $<$<CONFIG:Release>:-O1>)
add_subdirectory(catalog)
add_subdirectory(inspect)
add_subdirectory(scaling)
add_subdirectory(starter)

set_target_properties(selvage_simulation selvage_cli PROPERTIES SELVAGE_RUNS_BRIEFLY ON)
