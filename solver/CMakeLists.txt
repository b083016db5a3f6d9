# Like a component, the solver sees only the public headers.
selvage_layer(solver SOURCES convergence.cpp multigrid_hierarchy.cpp)
selvage_kernel_sources(selvage_solver composite.cpp composite_cycle.cpp conjugate_gradients.cpp
                       flux.cpp line_multigrid.cpp matrix.cpp multigrid.cpp
                       semicoarsening_cycle.cpp semicoarsening_levels.cpp slab_cycles.cpp tridiagonal.cpp)
foreach(layer core taskgraph scheduler simulation)
  target_include_directories(selvage_solver PRIVATE ${PROJECT_SOURCE_DIR}/${layer}/include)
endforeach()
target_link_libraries(selvage_solver PRIVATE selvage_kokkos
                      INTERFACE $<LINK_ONLY:selvage_simulation>)
