gauger_layer(cli USES hub imports modes notify plugin replay sampler scheduler top LIBRARIES CLI11::CLI11)
# The parser runs once, so this builds faster. Not -O0: the linker would give the whole program its std::string.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O1)

add_executable(gauger main.cpp)
target_link_libraries(gauger PRIVATE gauger_cli)
add_dependencies(gauger gauger-sampler stand_ins)
