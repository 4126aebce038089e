gauger_layer(capi USES health sampler)
target_include_directories(gauger_capi PUBLIC ${PROJECT_SOURCE_DIR}/include)

# gauger_library(TARGET TYPE SOURCE...) is this layer as a libgauger. Threads that are stuck in a driver may outlive a
# dlclose.
function(gauger_library target)
  add_library(${target} ${ARGN})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_libraries(${target} PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,gauger_capi>)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete LINKER:--as-needed
                                        LINKER:--no-undefined)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME gauger LINK_DEPENDS ${exports})
endfunction()

# The Python package's, which is the core and the package's private calls.
file(GLOB python_sources CONFIGURE_DEPENDS python/*.cpp)
gauger_library(libgauger_python MODULE ${python_sources})
set_target_properties(libgauger_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python/gauger)

# The system's, which gives the core all three modes.
if(NOT SKBUILD AND NOT GAUGER_CORE_ONLY)
  gauger_library(libgauger SHARED system/open_feed.cpp)
  target_link_libraries(libgauger PRIVATE gauger_modes)
  set_target_properties(libgauger PROPERTIES SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  add_dependencies(libgauger gauger)
endif()
