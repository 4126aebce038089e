cmake_minimum_required(VERSION 3.25)
project(gauger VERSION 0.1.0 DESCRIPTION "Who holds each GPU and NPU, what they do with it, and what it costs"
        LANGUAGES CXX)

option(GAUGER_WERROR "Treat warnings as errors" OFF)
option(GAUGER_SANITIZE "Build with ASan, UBSan and libFuzzer's coverage, which needs clang" OFF)
option(GAUGER_UNITY "Compile each library's files as one: faster from nothing, slower after an edit" ON)
option(GAUGER_CORE_ONLY "Build only the core, the stand-in drivers and their unit tests" OFF)
option(GAUGER_TESTS "Build the tests and benchmarks" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

# Designated initialisers leave out the members that keep their defaults.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${GAUGER_WERROR}>:-Werror>)
if(GAUGER_SANITIZE)
  # One build serves the unit tests and the fuzzers.
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
  # A driver and its stand-in each declare the vendor's structs, and this check would compare their C++ names.
  add_compile_options(-fno-sanitize=function)
  # libstdc++ 12's stable_sort calls a function that it has deprecated itself, and clang tells of that.
  add_compile_options(-Wno-deprecated-declarations)
endif()

find_package(Threads REQUIRED)
include(cmake/Layers.cmake)

# pip builds the core alone, which needs nothing but the compiler.
if(SKBUILD)
  # Conda's Python, or a cluster's modules, often bring a libstdc++ that is older than the compiler's.
  include(CheckLinkerFlag)
  check_linker_flag(CXX -static-libstdc++ HAS_STATIC_LIBSTDCXX)
  add_link_options($<$<BOOL:${HAS_STATIC_LIBSTDCXX}>:-static-libstdc++>)
  foreach(layer IN LISTS GAUGER_CORE_LAYERS)
    add_subdirectory(src/${layer})
  endforeach()
  add_subdirectory(python)
  return()
endif()

if(GAUGER_CORE_ONLY)
  include(cmake/CoreOnly.cmake)
  return()
endif()

include(cmake/Libraries.cmake)
add_subdirectory(web)
foreach(layer IN LISTS GAUGER_LAYERS)
  add_subdirectory(src/${layer})
endforeach()
add_subdirectory(sim)
add_subdirectory(python)
include(cmake/Install.cmake)

if(GAUGER_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
