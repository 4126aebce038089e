gauger_layer(views USES gang health profile wire)
target_include_directories(gauger_views SYSTEM PRIVATE ${MUSTACHE_HEADERS})
# A page is filled in once, so this builds faster. Not -O0: the linker would give the whole program its std::string.
set_source_files_properties(html.cpp PROPERTIES COMPILE_OPTIONS -O1)
