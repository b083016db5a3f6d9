target_sources(selvage_simulation PRIVATE commands.cpp extract.cpp)
