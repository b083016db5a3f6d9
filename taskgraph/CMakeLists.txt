selvage_layer(taskgraph
  SOURCES
    analysis/analyse.cpp locality/chain_task.cpp analysis/fusion.cpp
    analysis/checks.cpp analysis/coverage.cpp analysis/diagnostics.cpp
    model/dot.cpp analysis/exchanges.cpp analysis/gathers.cpp analysis/interface_tasks.cpp
    analysis/level_transfers.cpp analysis/regrid_tasks.cpp analysis/runge_kutta.cpp
    analysis/loops.cpp analysis/ordering.cpp analysis/particle_sets.cpp analysis/periods.cpp
    analysis/refined_checks.cpp analysis/resolve.cpp analysis/slots.cpp analysis/state.cpp
    analysis/subcycling.cpp analysis/upwind_sweeps.cpp analysis/variable_table.cpp
    routes/wall_zones.cpp analysis/windows.cpp
    locality/fusible_tasks.cpp
    locality/overlap.cpp locality/piece_lattice.cpp locality/reuse.cpp locality/scratchpad.cpp
    locality/surroundings.cpp
    model/declarations.cpp model/older_fields.cpp model/parameters.cpp model/program.cpp
    model/loop_declarations.cpp model/refinement_declarations.cpp model/scatter_plan.cpp
    model/scopes.cpp
    planning/compiler.cpp planning/dependencies.cpp planning/exchange_leaves.cpp
    planning/exchange_nodes.cpp planning/footprints.cpp
    planning/gather_nodes.cpp planning/runs.cpp planning/subarrays.cpp planning/task_nodes.cpp
    planning/relocation_nodes.cpp planning/touches.cpp
    routes/ghosts.cpp routes/reflection.cpp routes/route_cache.cpp routes/sites.cpp
  USES selvage_core Threads::Threads)
