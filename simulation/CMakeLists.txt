selvage_layer(simulation
  SOURCES
    balancing/balancer.cpp balancing/cost_sample.cpp balancing/patch_cubes.cpp
    balancing/repartitioner.cpp
    checkpoint/changes.cpp checkpoint/checksum.cpp checkpoint/choice.cpp checkpoint/format.cpp
    checkpoint/initial_state.cpp checkpoint/reader.cpp checkpoint/restart_point.cpp
    checkpoint/writer.cpp
    driver/archive.cpp driver/destinations.cpp driver/non_finite.cpp driver/probe_tables.cpp
    driver/heartbeat.cpp driver/signals.cpp
    driver/simulation.cpp driver/simulation_move.cpp driver/simulation_restart.cpp
    driver/simulation_run.cpp driver/stop_monitor.cpp driver/summary.cpp driver/time_loop.cpp
    driver/trace.cpp driver/usage.cpp driver/watchdog.cpp
    initial/array_on_grid.cpp initial/initial_field.cpp initial/initial_file.cpp
    initial/numpy_array.cpp initial/override_tasks.cpp initial/stored_values.cpp
    io/async_writer.cpp io/field_file.cpp io/field_sources.cpp io/files.cpp io/hdf5.cpp
    io/image_view.cpp io/viewers/mesh_writer.cpp
    io/viewers/particle_writer.cpp io/viewers/series_file.cpp io/single_precision.cpp io/snapshot_format.cpp
    io/snapshot_writer.cpp io/table_file.cpp io/blosc_filter.cpp io/writer_group.cpp
    refinement/dilations.cpp refinement/patch_set.cpp refinement/regridder.cpp
    results/output_file.cpp results/run_folder.cpp results/stored_field.cpp
    results/stored_particles.cpp
    resources/deployment.cpp resources/device_set.cpp resources/host_share.cpp
    resources/memory_check.cpp resources/particle_estimate.cpp resources/stated_costs.cpp
    sampling/declared_fields.cpp sampling/probe.cpp sampling/probe_stencil.cpp sampling/statistic.cpp
    sampling/analysis_modules.cpp setup/added_tasks.cpp
    setup/collective_setup.cpp setup/console.cpp setup/device_options.cpp setup/fixed_step_count.cpp
    setup/gridless_input.cpp setup/nesting.cpp setup/problem.cpp setup/step_schedule.cpp setup/uintah_blocks.cpp
  USES selvage_loadbalancer selvage_scheduler)
target_link_libraries(selvage_simulation PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json ZLIB::ZLIB
                      PkgConfig::blosc)
target_compile_definitions(selvage_simulation PRIVATE SELVAGE_VERSION="${PROJECT_VERSION}")
set_target_properties(selvage_simulation PROPERTIES SELVAGE_RUNS_BRIEFLY ON)
