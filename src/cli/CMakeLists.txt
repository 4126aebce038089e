gauger_layer(cli USES hub imports modes notify sampler top LIBRARIES CLI11::CLI11)
# The parser runs once, and optimising it would only slow the build.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(gauger main.cpp)
target_link_libraries(gauger PRIVATE gauger_cli)
add_dependencies(gauger gauger-sampler stand_ins)
