add_dependencies(sampler_test gauger-sampler)
target_compile_definitions(sampler_test PRIVATE GAUGER_SAMPLER="$<TARGET_FILE:gauger-sampler>"
                                                GAUGER_SAMPLER_TESTS="${CMAKE_CURRENT_LIST_DIR}")
