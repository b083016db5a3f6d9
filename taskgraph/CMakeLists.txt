selvage_layer(taskgraph
  SOURCES
    analysis/analyse.cpp analysis/coverage.cpp analysis/dot.cpp analysis/exchanges.cpp
    analysis/gathers.cpp analysis/joining.cpp analysis/loops.cpp analysis/ordering.cpp
    analysis/particle_sets.cpp analysis/periods.cpp analysis/refined_checks.cpp analysis/resolve.cpp
    analysis/seam_tasks.cpp analysis/slots.cpp analysis/state.cpp analysis/variable_table.cpp
    analysis/windows.cpp
    locality/overlap.cpp locality/reuse.cpp locality/scratchpad.cpp locality/tiling.cpp
    model/declarations.cpp model/program.cpp
    planning/batches.cpp planning/compiler.cpp planning/dependencies.cpp planning/excerpts.cpp
    planning/exchange_nodes.cpp planning/gather_nodes.cpp planning/runs.cpp planning/task_nodes.cpp
    planning/touches.cpp
    routes/atlas.cpp routes/ghosts.cpp
  USES selvage_core)
