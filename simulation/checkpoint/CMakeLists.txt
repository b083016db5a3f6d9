target_sources(selvage_simulation PRIVATE changes.cpp choice.cpp format.cpp initial_state.cpp
               reader.cpp seal.cpp writer.cpp)
