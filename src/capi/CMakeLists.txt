gauger_layer(capi USES health sampler)
target_include_directories(gauger_capi PUBLIC ${PROJECT_SOURCE_DIR}/include)

# The system's library, which gives the core all three modes. Threads that are stuck in a driver may outlive a dlclose.
add_library(libgauger SHARED system/open_feed.cpp)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(libgauger PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,gauger_capi> gauger_modes)
target_link_options(libgauger PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete LINKER:--as-needed)
set_target_properties(libgauger PROPERTIES OUTPUT_NAME gauger SOVERSION 1 LINK_DEPENDS ${exports}
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(libgauger gauger)
