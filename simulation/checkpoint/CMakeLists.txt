target_sources(selvage_simulation PRIVATE choice.cpp format.cpp reader.cpp seal.cpp writer.cpp)
