add_dependencies(sampler_test gauger-sampler)

set(sampler $<TARGET_FILE:gauger-sampler>)
# The tests start it themselves, and an emulator does not follow them into another program.
if(CMAKE_CROSSCOMPILING_EMULATOR)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  file(GENERATE OUTPUT emulated-sampler CONTENT "#!/bin/sh\nexec ${emulator} '${sampler}' \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  set(sampler ${CMAKE_CURRENT_BINARY_DIR}/emulated-sampler)
endif()
target_compile_definitions(sampler_test PRIVATE GAUGER_SAMPLER="${sampler}"
                                                GAUGER_SAMPLER_TESTS="${CMAKE_CURRENT_LIST_DIR}")
