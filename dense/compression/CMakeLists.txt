target_sources(selvage_dense PRIVATE arithmetic.cpp assembly.cpp block.cpp cluster_tree.cpp
               compression.cpp cross.cpp low_rank.cpp matrix.cpp packing.cpp tiles.cpp
               unstored_product.cpp updates.cpp)
