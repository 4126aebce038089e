# Built only on request: `ninja -C build benchmarks`.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
add_custom_target(benchmarks)

foreach(name ledger_growth month_report year_report)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(${name} PRIVATE gauger_engine gauger_ledger gauger_report)
  add_dependencies(benchmarks ${name})
endforeach()

add_executable(planner_scale EXCLUDE_FROM_ALL planner_scale.cpp)
target_link_libraries(planner_scale PRIVATE gauger_gang)
add_dependencies(benchmarks planner_scale)

enable_language(C)
foreach(name plain_sampler process_tree)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.c)
  add_dependencies(benchmarks ${name})
endforeach()

add_executable(fast_agent EXCLUDE_FROM_ALL fast_agent.cpp)
target_link_libraries(fast_agent PRIVATE gauger_modes)
add_dependencies(fast_agent stand_ins)
add_library(shifted_clock MODULE EXCLUDE_FROM_ALL shifted_clock.c)
target_link_libraries(shifted_clock PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(shifted_clock PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(benchmarks fast_agent shifted_clock)
