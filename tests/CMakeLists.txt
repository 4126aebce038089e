find_package(GTest REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC gauger_model GTest::gmock GTest::gtest_main)
# Tests spend their time in the compiler, and the code under test is optimised in its own library.
target_compile_options(test_support PUBLIC -O0)

if(GAUGER_SANITIZE)
  # Half of a test's time in clang goes on these headers. Only programs with the same flags can share them.
  target_precompile_headers(test_support PRIVATE <gmock/gmock.h> <chrono> <filesystem> <future> <random> <ranges>)
  target_compile_options(test_support PUBLIC -fPIE -fno-sanitize=fuzzer-no-link)
  target_compile_definitions(test_support PUBLIC GAUGER_SANITIZED)
endif()

add_custom_target(unit_tests)

# Each folder of unit/ is one program, which tests the library of the same name.
file(GLOB suites CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(suite IN LISTS suites)
  if(GAUGER_CORE_ONLY AND NOT TARGET gauger_${suite})
    continue()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS unit/${suite}/*.cpp)
  add_executable(${suite}_test ${sources})
  target_link_libraries(${suite}_test PRIVATE gauger_${suite} test_support)
  if(GAUGER_SANITIZE)
    target_precompile_headers(${suite}_test REUSE_FROM test_support)
  endif()
  add_test(NAME ${suite} COMMAND ${suite}_test --gtest_brief=1)
  add_dependencies(unit_tests ${suite}_test)
  include(${CMAKE_CURRENT_SOURCE_DIR}/unit/${suite}/extra.cmake OPTIONAL)
endforeach()

add_subdirectory(fuzz)
