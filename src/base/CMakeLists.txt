gauger_layer(base)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS GAUGER_VERSION="${PROJECT_VERSION}")
