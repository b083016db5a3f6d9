target_sources(selvage_dense PRIVATE block_low_rank.cpp compressing.cpp kernels.cpp solving.cpp
                                     tiles.cpp updating.cpp)
