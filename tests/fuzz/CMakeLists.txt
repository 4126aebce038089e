# Only the sanitize preset can link it. The others list it, so that clang-tidy knows its flags.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuzzer EXCLUDE_FROM_ALL ${sources})
compile_as_one(fuzzer)
target_link_libraries(fuzzer PRIVATE gauger_client gauger_compat gauger_imports gauger_ledger gauger_sampler)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
