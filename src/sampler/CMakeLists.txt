gauger_layer(sampler USES profile)

add_executable(gauger-sampler main.cpp)
target_link_libraries(gauger-sampler PRIVATE gauger_sampler)
