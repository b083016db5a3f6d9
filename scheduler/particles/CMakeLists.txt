target_sources(selvage_scheduler PRIVATE router.cpp rows.cpp store.cpp)
