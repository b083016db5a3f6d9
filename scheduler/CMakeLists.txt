selvage_layer(scheduler
  SOURCES executor.cpp job_graph.cpp jobs.cpp launchers.cpp placement.cpp ready_queues.cpp
          runtime.cpp storage.cpp thread_map.cpp
  USES selvage_taskgraph Threads::Threads)
selvage_kernel_sources(selvage_scheduler backend.cpp copy_table.cpp)
if(SELVAGE_BACKEND STREQUAL "cuda")
  selvage_kernel_sources(selvage_scheduler cuda_device.cpp)
endif()
target_link_libraries(selvage_scheduler PRIVATE selvage_kokkos PkgConfig::hwloc)
