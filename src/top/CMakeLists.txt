gauger_layer(top USES health views LIBRARIES system::ncursesw system::tinfo)
# Their `using enum` has a name that the lists' has too, and ncurses defines macros.
set_source_files_properties(terminal.cpp view.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
