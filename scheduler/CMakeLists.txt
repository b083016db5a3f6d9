selvage_layer(scheduler
  SOURCES
    migration.cpp runtime.cpp standalone_flow.cpp step_backup.cpp
    backend/gpu_map.cpp backend/placement.cpp
    device/emulated_stream.cpp device/memory_cache.cpp device/policies.cpp
    executor/executor.cpp executor/fiber.cpp executor/fiber_tasks.cpp executor/job_graph.cpp
    executor/ready_queues.cpp
    flow/coherence_directory.cpp flow/dependency_tracker.cpp flow/engine.cpp flow/flow.cpp
    flow/flow_job.cpp flow/inserter.cpp flow/local_copy.cpp flow/offload.cpp flow/resizing.cpp
    flow/saved_texts.cpp flow/site_memory.cpp flow/transport.cpp
    jobs/device_run.cpp jobs/dispatcher.cpp jobs/jobs.cpp jobs/network_jobs.cpp
    jobs/relocation_jobs.cpp jobs/staging_jobs.cpp jobs/step_checks.cpp jobs/step_runner.cpp
    kernels/piece_tables.cpp kernels/thread_map.cpp kernels/tile_runner.cpp
    launch/access_checkers.cpp launch/flow_launcher.cpp launch/general_launchers.cpp
    launch/kernel_launchers.cpp launch/kernel_modes.cpp launch/kernel_tables.cpp
    launch/launchers.cpp launch/launch_batch.cpp launch/shape_trial.cpp
    launch/reduction_launcher.cpp launch/wall_launches.cpp
    memory/array_shape.cpp memory/device_copy.cpp
    memory/pool.cpp memory/pools.cpp memory/storage.cpp
    particles/creator.cpp particles/relocation.cpp particles/router.cpp
    particles/rows.cpp particles/store.cpp
    profile/task_timings.cpp profile/timeline.cpp
  USES selvage_taskgraph Boost::context Threads::Threads)
selvage_kernel_sources(selvage_scheduler
  backend/backend.cpp
  device/device.cpp device/emulated_device.cpp
  kernels/field_copy.cpp
  kernels/copy_table.cpp kernels/finite_scan.cpp kernels/flag_scan.cpp kernels/fold.cpp
  kernels/extremes.cpp kernels/patch_sums.cpp kernels/resampling.cpp kernels/running_moments.cpp
  kernels/upwind_loop.cpp kernels/wall_formulas.cpp
  particles/block_particles.cpp)
if(NOT selvage_device STREQUAL "none")
  selvage_kernel_sources(selvage_scheduler device/${selvage_device}/${selvage_device}_device.cpp)
endif()
target_link_libraries(selvage_scheduler PRIVATE selvage_kokkos PkgConfig::hwloc)
