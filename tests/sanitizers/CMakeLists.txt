# The options and suppressions that the tests run with must leave the leak check working.
add_library(thread_local_plugin MODULE plugin.cpp)
selvage_warnings(thread_local_plugin)
add_executable(leaking leaking.cpp)
target_compile_definitions(leaking PRIVATE PLUGIN="$<TARGET_FILE:thread_local_plugin>")
target_link_libraries(leaking PRIVATE selvage_arithmetic ${CMAKE_DL_LIBS})
add_dependencies(leaking thread_local_plugin)
selvage_warnings(leaking)

add_test(NAME LeakCheck.FindsALeakBesideAnAwkwardThreadLocalBlock COMMAND leaking)
set_tests_properties(LeakCheck.FindsALeakBesideAnAwkwardThreadLocalBlock PROPERTIES
  LABELS leaking PASS_REGULAR_EXPRESSION "Direct leak of 1234 byte")
