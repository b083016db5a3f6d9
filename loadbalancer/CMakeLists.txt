selvage_layer(loadbalancer SOURCES curve.cpp partition.cpp USES selvage_core)
