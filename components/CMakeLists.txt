add_library(selvage_components STATIC)
selvage_kernel_sources(selvage_components burger/burger.cpp burgers3d/burgers3d.cpp
                       diffusion/diffusion.cpp hotspot/hotspot.cpp poisson/poisson.cpp wave/wave.cpp)
target_include_directories(selvage_components PUBLIC .)
target_link_libraries(selvage_components PUBLIC Selvage::selvage)
selvage_warnings(selvage_components)
