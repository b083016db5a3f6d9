selvage_layer(taskgraph
  SOURCES compiler.cpp coverage.cpp declarations.cpp dependencies.cpp dot.cpp exchanges.cpp
          ghosts.cpp ordering.cpp program.cpp resolve.cpp slots.cpp tiling.cpp variable_table.cpp
  USES selvage_core)
