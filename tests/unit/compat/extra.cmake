target_compile_definitions(compat_test PRIVATE GAUGER_DOCS="${PROJECT_SOURCE_DIR}/docs")
