target_sources(selvage_simulation PRIVATE nesting.cpp regridder.cpp tile_set.cpp)
