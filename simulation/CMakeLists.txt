selvage_layer(simulation
  SOURCES
    balancing/adviser.cpp balancing/balancer.cpp balancing/survey.cpp
    checkpoint/changes.cpp checkpoint/choice.cpp checkpoint/format.cpp checkpoint/initial_state.cpp
    checkpoint/origin.cpp checkpoint/reader.cpp checkpoint/seal.cpp checkpoint/writer.cpp
    driver/archive.cpp driver/destinations.cpp driver/flaws.cpp driver/lookout.cpp
    driver/signals.cpp driver/simulation.cpp driver/simulation_move.cpp
    driver/simulation_restart.cpp driver/simulation_run.cpp driver/summary.cpp driver/time_loop.cpp
    driver/trace.cpp driver/usage.cpp driver/watchdog.cpp
    io/field_file.cpp io/files.cpp io/hdf5.cpp io/mesh_writer.cpp io/particle_writer.cpp
    io/scribe.cpp io/series_file.cpp io/single_precision.cpp io/snapshot_format.cpp
    io/snapshot_writer.cpp
    refinement/regridder.cpp refinement/tile_set.cpp
    resources/deployment.cpp resources/equipment.cpp resources/host_share.cpp
    resources/memory_check.cpp resources/particle_estimate.cpp resources/stated_costs.cpp
    setup/calendar.cpp setup/console.cpp setup/device_options.cpp setup/fixed_step_count.cpp
    setup/nesting.cpp setup/problem.cpp setup/together.cpp setup/uintah_blocks.cpp
  USES selvage_loadbalancer selvage_scheduler)
target_link_libraries(selvage_simulation PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_definitions(selvage_simulation PRIVATE SELVAGE_VERSION="${PROJECT_VERSION}")
set_target_properties(selvage_simulation PROPERTIES SELVAGE_RUNS_BRIEFLY ON)
