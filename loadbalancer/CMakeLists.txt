selvage_layer(loadbalancer
  SOURCES bottleneck.cpp chain.cpp costs.cpp curve.cpp cuts.cpp dealing.cpp itinerary.cpp
          merging.cpp partition.cpp shares.cpp
  USES selvage_core)
