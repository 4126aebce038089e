gauger_layer(views USES health profile wire)
target_include_directories(gauger_views SYSTEM PRIVATE ${MUSTACHE_HEADERS})
# A page is filled in once, and optimising that would only slow the build.
set_source_files_properties(html.cpp PROPERTIES COMPILE_OPTIONS -O0)
