target_sources(selvage_simulation PRIVATE adviser.cpp balancer.cpp stated_costs.cpp survey.cpp)
