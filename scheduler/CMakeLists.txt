selvage_layer(scheduler
  SOURCES arena.cpp array_shape.cpp course.cpp device_run.cpp dispatcher.cpp emulated_stream.cpp executor.cpp
          general_launchers.cpp gpu_map.cpp job_graph.cpp jobs.cpp kernel_launchers.cpp
          kernel_modes.cpp launchers.cpp ledger.cpp luggage.cpp
          network_jobs.cpp placement.cpp policies.cpp pool.cpp
          pools.cpp ready_queues.cpp reduction_launcher.cpp runtime.cpp storage.cpp thread_map.cpp tile_runner.cpp
          timeline.cpp visit_jobs.cpp watches.cpp
          errands.cpp fiber.cpp flow_launcher.cpp flow/chores.cpp flow/engine.cpp flow/flow.cpp
          flow/flow_job.cpp flow/inserter.cpp flow/offload.cpp flow/post_office.cpp flow/replica.cpp
          flow/residences.cpp flow/saved_texts.cpp flow/standalone.cpp
  USES selvage_taskgraph Boost::context Threads::Threads)
selvage_kernel_sources(selvage_scheduler backend.cpp copy_table.cpp device.cpp emulated_device.cpp
                       finite_scan.cpp flag_scan.cpp fold.cpp particles/block_particles.cpp patch_sums.cpp resampling.cpp)
add_subdirectory(particles)
if(SELVAGE_BACKEND STREQUAL "cuda")
  selvage_kernel_sources(selvage_scheduler cuda_device.cpp)
endif()
target_link_libraries(selvage_scheduler PRIVATE selvage_kokkos PkgConfig::hwloc)
