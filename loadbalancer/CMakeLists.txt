selvage_layer(loadbalancer SOURCES curve.cpp partition.cpp shares.cpp USES selvage_core)
