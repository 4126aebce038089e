gauger_layer(base)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS GAUGER_VERSION="${PROJECT_VERSION}")
# libgauger has its own log_line, so the linker must be able to leave this one out.
set_source_files_properties(log.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
