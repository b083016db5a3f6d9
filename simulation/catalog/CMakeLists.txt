target_sources(selvage_cli PRIVATE commands.cpp describe.cpp rehearsal.cpp survey.cpp
               wording.cpp)
