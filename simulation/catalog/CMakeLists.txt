target_sources(selvage_simulation PRIVATE commands.cpp describe.cpp rehearsal.cpp survey.cpp
               wording.cpp)
