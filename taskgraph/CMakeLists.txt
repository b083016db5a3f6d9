selvage_layer(taskgraph
  SOURCES analyse.cpp batches.cpp compiler.cpp coverage.cpp declarations.cpp dependencies.cpp dot.cpp
          excerpts.cpp exchange_nodes.cpp exchanges.cpp gather_nodes.cpp gathers.cpp ghosts.cpp
          ordering.cpp overlap.cpp periods.cpp program.cpp resolve.cpp reuse.cpp runs.cpp
          scratchpad.cpp slots.cpp state.cpp task_nodes.cpp tiling.cpp touches.cpp
          loops.cpp particle_sets.cpp variable_table.cpp windows.cpp
          atlas.cpp joining.cpp refined_checks.cpp seam_tasks.cpp
  USES selvage_core)
