selvage_layer(scheduler
  SOURCES
    luggage.cpp runtime.cpp standalone_flow.cpp
    backend/gpu_map.cpp backend/placement.cpp
    device/arena.cpp device/emulated_stream.cpp device/policies.cpp
    executor/errands.cpp executor/executor.cpp executor/fiber.cpp executor/job_graph.cpp
    executor/ready_queues.cpp
    flow/chores.cpp flow/engine.cpp flow/flow.cpp flow/flow_job.cpp flow/inserter.cpp
    flow/offload.cpp flow/post_office.cpp flow/replica.cpp flow/residences.cpp flow/saved_texts.cpp
    jobs/course.cpp jobs/device_run.cpp jobs/dispatcher.cpp jobs/jobs.cpp jobs/network_jobs.cpp
    jobs/visit_jobs.cpp
    kernels/thread_map.cpp kernels/tile_runner.cpp
    launch/flow_launcher.cpp launch/general_launchers.cpp launch/kernel_launchers.cpp
    launch/kernel_modes.cpp launch/launchers.cpp launch/reduction_launcher.cpp launch/watches.cpp
    memory/array_shape.cpp memory/pool.cpp memory/pools.cpp memory/storage.cpp
    particles/router.cpp particles/rows.cpp particles/store.cpp
    profile/ledger.cpp profile/timeline.cpp
  USES selvage_taskgraph Boost::context Threads::Threads)
selvage_kernel_sources(selvage_scheduler
  backend/backend.cpp
  device/device.cpp device/emulated_device.cpp
  kernels/copy_table.cpp kernels/finite_scan.cpp kernels/flag_scan.cpp kernels/fold.cpp
  kernels/patch_sums.cpp kernels/resampling.cpp
  particles/block_particles.cpp)
if(SELVAGE_BACKEND STREQUAL "cuda")
  selvage_kernel_sources(selvage_scheduler device/cuda/cuda_device.cpp)
endif()
target_link_libraries(selvage_scheduler PRIVATE selvage_kokkos PkgConfig::hwloc)
