# The long studies, as filters of GoogleTest. They get the label `full`, which tools/test leaves out
# unless it is given --full. A test belongs here if it takes more than about two seconds.
set(full_unit_tests)
set(full_program_tests)
