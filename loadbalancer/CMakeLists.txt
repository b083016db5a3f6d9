selvage_layer(loadbalancer
  SOURCES balance_rules.cpp bottleneck.cpp chain.cpp cost_fit.cpp costs.cpp curve.cpp cuts.cpp
          assignment.cpp forecast.cpp curve_order.cpp merging.cpp partition.cpp refined_level.cpp
          shares.cpp
  USES selvage_core)
